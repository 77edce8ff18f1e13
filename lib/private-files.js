// Keeps jobs, reports and the runtime's secret from the machine's other users.

import { chmodSync, statSync } from "node:fs";
import { join } from "node:path";
import { Failure, messageOf } from "./failure.js";

const OTHERS = 0o077;

/**
 * Closes what this process and its children will create, and those of `names` that are in `folder` already.
 * The folder itself may hold the user's other files, so its mode stays.
 *
 * @param {string} folder
 * @param {string[]} names
 */
export function keepPrivate(folder, names) {
  if (process.platform === "win32") return;
  process.umask(OTHERS);
  for (const path of names.map((name) => join(folder, name))) {
    try {
      const { mode = 0 } = statSync(path, { throwIfNoEntry: false }) ?? {};
      if (mode & OTHERS) chmodSync(path, mode & 0o700);
    } catch (error) {
      throw new Failure(`cannot use the data folder ${folder}: ${messageOf(error)}. Choose one that you own.`);
    }
  }
}
