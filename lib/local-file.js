// Lets `ibid read` take a file. The Worker reads only web addresses, so the command starts a runtime of its own, whose
// whole web is that one file. The runtime that serves MCP has no such route, and never sees the file.

import { randomBytes } from "node:crypto";
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Failure, messageOf } from "./failure.js";
import { startHost } from "./start-host.js";

/** The most that the Worker reads of any format. */
const LARGEST_MIB = 20;
const PLAINLY_A_PATH = /^(\.{1,2}[\\/]|~[\\/]|\/(?!\/)|\\|[a-z]:[\\/])/i;
/** No host's name ends so. */
const FILE_ENDING = /\.(pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|epub|ipynb|[ct]sv|txt|html?|xml|json)(#.*)?$/i;
/** A download may have left a file or folder of such a name, and the site is still what is meant. */
const SITE = /^(localhost|[^/\\]*\.(com|org|net|edu|gov|info|io|dev|app|ai|co|ru|рф|cn|de|uk|fr|jp|eu))([/#?]|$)/i;

/** @param {string} path */
function exists(path) {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * The `file:` address that the argument of `ibid read` means, or nothing if it means a web address.
 * @param {string} given
 */
export function fileNamedBy(given) {
  if (/^file:/i.test(given)) return URL.parse(given) ?? undefined;
  // A fragment, such as `#page=5`, unless it is part of the name.
  const [, path, fragment = ""] = (!exists(given) && /^(.+?)(#[^/\\]*)$/s.exec(given)) || [given, given];
  const [first] = path.split(/[\\/]/);
  const namesHost = first.includes(":") || first === "" || (first !== path && first.includes("."));
  const isFile =
    PLAINLY_A_PATH.test(path) || (!SITE.test(path) && (exists(path) || (!namesHost && FILE_ENDING.test(path))));
  if (!isFile) return undefined;
  return new URL(fragment, pathToFileURL(resolve(path.replace(/^~(?=[\\/])/, homedir()))));
}

/** @param {URL} address */
function readablePath(address) {
  let path = address.href;
  try {
    path = fileURLToPath(address);
    const about = statSync(path, { throwIfNoEntry: false });
    if (!about) throw new Error("there is no such file. For a web address, begin with https://");
    if (!about.isFile()) throw new Error(about.isDirectory() ? "it is a folder" : "it is not a regular file");
    if (about.size > LARGEST_MIB << 20) throw new Error(`it is larger than the limit of ${LARGEST_MIB} MiB`);
    accessSync(path, constants.R_OK);
    return path;
  } catch (error) {
    throw new Failure(`cannot read ${path}: ${messageOf(error)}`);
  }
}

/**
 * Starts the runtime. It has no data folder, no cache and none of the user's services.
 * @param {URL} address
 */
export function openLocalFile(address) {
  const path = readablePath(address);
  // Both are secrets: other users of the machine can reach the runtime's ports.
  const [secret, origin] = [randomBytes(32).toString("hex"), `https://${randomBytes(16).toString("hex")}.invalid`];
  const url = origin + address.pathname;
  process.umask(0o077);
  const settings = { CACHE_TTL_SECONDS: "0", LOG_LEVEL: "off" };
  const host = startHost({ settings, secret, onlyFile: { url, path } });
  return {
    url: url + address.hash,
    runtime: { address: async () => ({ url: await host.url, secret, fingerprint: "" }) },
    /** Puts the file's own address where a reply has the one that stood in for it. @param {string} text */
    restore: (text) => text.replaceAll(origin, "file://").replaceAll(new URL(origin).host, "The file"),
    stop() {
      host.stop();
      return host.ended;
    },
  };
}
