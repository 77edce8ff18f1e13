// Runs in workerd around the built Worker. Its Durable Objects log each row that they write, and when they are busy.

// @ts-expect-error The built Worker is at this path only in the runtime.
import * as ibid from "../worker.js";

/**
 * @typedef {{exec(...values: unknown[]): {rowsWritten: number}}} Sql
 * @typedef {{sql: Sql} & Record<"setAlarm" | "deleteAlarm", (...values: unknown[]) => unknown>} Storage
 * @typedef {{id: unknown, storage: Storage}} State
 * @typedef {Record<"fetch" | "alarm", (event: unknown) => Promise<unknown>>} Handlers
 */

/** @param {import("./cases/objects.js").Use} use */
const report = (use) => console.log(JSON.stringify({ objectUse: use }));

/** Cloudflare counts a change of the alarm as a row too. @param {Storage} storage */
function countRows(storage) {
  const { sql } = storage;
  const exec = sql.exec.bind(sql);
  sql.exec = (...values) => {
    const cursor = exec(...values);
    if (cursor.rowsWritten > 0) report({ rows: cursor.rowsWritten });
    return cursor;
  };
  for (const name of /** @type {const} */ (["setAlarm", "deleteAlarm"])) {
    const change = storage[name].bind(storage);
    storage[name] = (...values) => {
      report({ rows: 1 });
      return change(...values);
    };
  }
}

/** @param {new (state: State, env: unknown) => Handlers} Inner */
const metered = (Inner) =>
  class {
    /** @param {State} state @param {unknown} env */
    constructor(state, env) {
      countRows(state.storage);
      this.object = String(state.id);
      this.inner = new Inner(state, env);
    }

    /** @param {keyof Handlers} handler @param {unknown} event */
    async timed(handler, event) {
      const from = Date.now();
      try {
        return await this.inner[handler](event);
      } finally {
        // The clock stands still while code runs, and catches up at the next wait.
        await new Promise((resolve) => setTimeout(resolve, 0));
        report({ busy: { object: this.object, from, to: Date.now() } });
      }
    }

    /** @param {unknown} request */
    fetch(request) {
      return this.timed("fetch", request);
    }

    /** @param {unknown} info */
    alarm(info) {
      return this.timed("alarm", info);
    }
  };

export const Account = metered(ibid.Account);
export const Job = metered(ibid.Job);
export default ibid.default;
