// A user's jobs may lie in several folders, each with a runtime of its own. This finds the one for a job.

import { fetchFrom } from "./connection.js";
import { foldersWithJobs } from "./data-folder.js";
import { Failure, messageOf } from "./failure.js";
import { SharedRuntime } from "./shared-runtime.js";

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

  /** Those of the other folders that hold jobs. None starts until it is asked something. */
  async others() {
    // Only then is it settled which folder is this client's.
    await this.own.address();
    const folders = foldersWithJobs(this.#dataFolder).filter((folder) => folder !== this.own.folder);
    return folders.map((folder) => {
      const runtime = this.#visited.get(folder) ?? new SharedRuntime(folder, this.#settings, { isVisit: true });
      this.#visited.set(folder, runtime);
      return runtime;
    });
  }

  /**
   * For an id that none has, this client's own, which will say so.
   * @param {string} id
   */
  async holderOf(id) {
    const others = await this.others();
    if (others.length === 0) return this.own;
    let trouble;
    for (const runtime of [this.own, ...others]) {
      try {
        const { ok, status } = await fetchFrom(runtime, `reports/${id}.md`, { method: "HEAD" });
        if (ok) return runtime;
        if (status !== 404) throw new Error(`its runtime answered ${status}`);
      } catch (error) {
        trouble = new Failure(`the job may be in ${runtime.folder}, which cannot be read: ${messageOf(error)}`);
      }
    }
    if (trouble) throw trouble;
    return this.own;
  }

  async stop() {
    await Promise.all([this.own, ...this.#visited.values()].map((runtime) => runtime.stop()));
  }
}
