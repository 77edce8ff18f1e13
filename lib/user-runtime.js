// The runtime for this user: their settings and their data folder.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { ENTRIES } from "./data-folder.js";
import { keepPrivate } from "./private-files.js";
import { Runtimes } from "./runtimes.js";
import { pickSettings, readEnvFile, warnOfUnknownNames } from "./settings.js";

const folders = envPaths("ibid", { suffix: "" });

export const defaultEnvFile = join(folders.config, ".env");
export const defaultDataFolder = folders.data;

/**
 * The current folder's `.env` is never read: a cloned project could send a key to its own address.
 * @param {string | undefined} namedFile
 */
function readSettings(namedFile) {
  const file = namedFile ?? (existsSync(defaultEnvFile) ? defaultEnvFile : undefined);
  const fromFile = file === undefined ? {} : readEnvFile(file);
  warnOfUnknownNames(fromFile);
  // Access keys guard a shared server; this one serves one user, and has a secret of its own.
  const { ACCESS_KEYS: _, ...settings } = { ...pickSettings(fromFile), ...pickSettings(process.env) };
  return settings;
}

/**
 * @param {{envFile?: string, dataDir: string}} options
 * @param {import("./settings.js").Settings} defaults
 */
export function openUserRuntime({ envFile, dataDir }, defaults) {
  keepPrivate(resolve(dataDir), ENTRIES);
  return {
    runtimes: new Runtimes(resolve(dataDir), { ...defaults, ...readSettings(envFile) }),
    dataFolder: resolve(dataDir),
    reportFolder: resolve(dataDir, "reports"),
  };
}
