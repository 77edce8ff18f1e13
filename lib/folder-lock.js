// Two runtimes on one data folder would both run every job's alarms.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Failure, messageOf } from "./failure.js";

const SQLITE_BUSY = 5;

/** A lock would end if its connection were collected as garbage. @type {Set<DatabaseSync>} */
const held = new Set();

/**
 * SQLite is Node's only way to an operating-system lock, which ends with its process however that
 * dies, and so never goes stale.
 *
 * @param {string} folder Created if it is missing.
 * @returns {(() => void) | undefined} What releases the lock; nothing when another process has it.
 */
export function tryLockFolder(folder) {
  /** @type {DatabaseSync | undefined} */
  let database;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    database = new DatabaseSync(join(folder, "runtime.lock"));
    database.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
  } catch (error) {
    database?.close();
    if (error instanceof Error && "errcode" in error && error.errcode === SQLITE_BUSY) return undefined;
    throw new Failure(`cannot use the data folder ${folder}: ${messageOf(error)}`);
  }
  const lock = database;
  held.add(lock);
  return () => {
    if (held.delete(lock)) lock.close();
  };
}
