// Makes calls and keeps count of how they went.

import { setTimeout as sleep } from "node:timers/promises";

/** Above every deadline of the Worker's, so a call that reaches it has hung. */
const CALL_LIMIT_MS = 120_000;

/** Pages and topics carry their reader's mark, so an answer shows whose it is. */
const MARKS = /\b(?:Client\d+x|Owner-key\d+x)\b/gi;

export class Tally {
  /** @type {Map<string, {times: number[], errors: number}>} */
  calls = new Map();
  /** @type {Record<"broken" | "foreign" | "crowded" | "lost", string[]>} */
  problems = { broken: [], foreign: [], crowded: [], lost: [] };
  /** @type {Map<string, number>} How many jobs ended with each status. */
  jobs = new Map();
  cutByRestart = 0;
  #restart = { began: Number.POSITIVE_INFINITY, ended: Number.POSITIVE_INFINITY };

  /** @param {() => Promise<void>} restart Calls that overlap it are allowed to break. */
  async excuse(restart) {
    this.#restart.began = performance.now();
    await restart();
    this.#restart.ended = performance.now();
  }

  /**
   * The tool's result, or nothing if the call broke.
   *
   * @param {{ibid: import("../../tests/support/index.js").Caller, marks: string[]}} reader
   * @param {string} name
   * @param {Record<string, unknown>} values
   * @param {string} row Under which it is counted.
   */
  async call({ ibid, marks }, name, values, row = name) {
    const began = performance.now();
    const signal = AbortSignal.timeout(CALL_LIMIT_MS);
    try {
      const { status, result, error } = await ibid.request("tools/call", { name, arguments: values }, { signal });
      if (!result) throw new Error(`HTTP ${status} ${error?.message ?? "with no result"}`);
      const own = marks.map((mark) => mark.toLowerCase());
      const foreign = JSON.stringify(result)
        .match(MARKS)
        ?.find((mark) => !own.includes(mark.toLowerCase()));
      const crowded = JSON.stringify(result).match(/[\w ,']*memory/);
      if (row === name && crowded) this.problems.crowded.push(`${name}: ${crowded}`);
      if (foreign) this.problems.foreign.push(`${name} gave ${marks[0]} the answer of ${foreign}`);
      this.#count(row, performance.now() - began, result.isError);
      return result;
    } catch (error) {
      if (performance.now() >= this.#restart.began && began <= this.#restart.ended) this.cutByRestart += 1;
      else this.problems.broken.push(`${name}: ${error} ${error instanceof Error ? (error.cause ?? "") : ""}`);
      await sleep(500);
      return undefined;
    }
  }

  /**
   * @param {string} name
   * @param {number} ms
   */
  #count(name, ms, isError = false) {
    const calls = this.calls.get(name) ?? { times: [], errors: 0 };
    calls.times.push(ms);
    calls.errors += Number(isError);
    this.calls.set(name, calls);
  }
}
