// A user's jobs may lie in several folders, each with a runtime of its own. This finds the one for a job.

import { fetchFrom } from "./connection.js";
import { foldersWithJobs } from "./data-folder.js";
import { Failure, messageOf } from "./failure.js";
import { SharedRuntime } from "./shared-runtime.js";

/** The Worker holds its jobs while a setting is malformed. With this one, it also takes none from the queue. */
const HOLDING_JOBS = { RESEARCH_MAX_RUNNING: "none", LOG_LEVEL: "off" };

/**
 * Asks the runtime that holds `folder`, or else one that runs no job and ends with the answer.
 * @template T
 * @param {string} folder
 * @param {(runtime: SharedRuntime) => Promise<T>} ask
 */
export function lookInto(folder, ask) {
  const runtime = new SharedRuntime(folder, HOLDING_JOBS, { isVisit: true, isBrief: true });
  return ask(runtime).finally(() => runtime.stop());
}

export class Runtimes {
  #dataFolder;
  #settings;
  /** @type {Map<string, SharedRuntime>} */
  #visited = new Map();

  /**
   * @param {string} dataFolder
   * @param {import("./settings.js").Settings} settings
   */
  constructor(dataFolder, settings) {
    this.#dataFolder = dataFolder;
    this.#settings = settings;
    /** Where this client's searches and new jobs go. */
    this.own = new SharedRuntime(dataFolder, settings);
  }

  /** Those that hold jobs. */
  async otherFolders() {
    // Only then is it settled which folder is this client's.
    await this.own.address();
    return foldersWithJobs(this.#dataFolder).filter((folder) => folder !== this.own.folder);
  }

  /**
   * For an id that none has, this client's own, which will say so.
   * @param {string} id
   */
  async holderOf(id) {
    const others = await this.otherFolders();
    if (others.length === 0) return this.own;
    let trouble;
    for (const folder of [this.own.folder, ...others]) {
      try {
        const { ok, status } = await lookInto(folder, (runtime) =>
          fetchFrom(runtime, `reports/${id}.md`, { method: "HEAD" }),
        );
        if (ok) return folder === this.own.folder ? this.own : this.#visit(folder);
        if (status !== 404) throw new Error(`its runtime answered ${status}`);
      } catch (error) {
        trouble = new Failure(`the job may be in ${folder}, which cannot be read: ${messageOf(error)}`);
      }
    }
    if (trouble) throw trouble;
    return this.own;
  }

  /** @param {string} folder */
  #visit(folder) {
    const runtime = this.#visited.get(folder) ?? new SharedRuntime(folder, this.#settings, { isVisit: true });
    this.#visited.set(folder, runtime);
    return runtime;
  }

  async stop() {
    await Promise.all([this.own, ...this.#visited.values()].map((runtime) => runtime.stop()));
  }
}
