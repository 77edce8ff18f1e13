// The team's access keys. Cloudflare never gives a secret back, so the list is recorded in the checkout,
// and a second secret, whose name holds the list's hash, tells any clone whether its record is current.

import { createHash, randomBytes } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../../lib/failure.js";
import { root } from "./checkout.js";

/** @typedef {Map<string, string>} Keys Each name's key. */

export const keysFile = join(root, ".access-keys");
/** Written before an upload, which may succeed and still be reported as failed. */
const pendingFile = `${keysFile}.pending`;
const MARKER_PREFIX = "ACCESS_KEYS_HASH_";

/** @param {string} name */
function checkName(name) {
  if (!/^[\p{L}\p{N}_.@-]+$/u.test(name)) throw new Failure("a key's name takes letters, digits and _ . @ - only");
}

/**
 * @param {string} list
 * @returns {Keys}
 */
export function parseKeys(list) {
  const keys = new Map();
  for (const entry of list.split(/[,\n]/).filter((entry) => entry.trim())) {
    const [, name, key] = /^\s*([^:]+?)\s*:\s*([!-~]{16,})\s*$/.exec(entry) ?? [];
    if (!name || keys.has(name)) {
      throw new Failure(
        "ACCESS_KEYS must be name:key,name:key, with distinct names and keys of 16 or more ASCII characters",
      );
    }
    keys.set(name, key);
  }
  return keys;
}

/** @param {Keys} keys */
const formatKeys = (keys) => Array.from(keys, ([name, key]) => `${name}:${key}`).join(",");

/** @param {Keys} keys */
function markerOf(keys) {
  return MARKER_PREFIX + createHash("sha256").update(formatKeys(keys)).digest("hex").slice(0, 12).toUpperCase();
}

/** @param {string} secretName */
export const isMarker = (secretName) => secretName.startsWith(MARKER_PREFIX);

/** @returns {Keys[]} */
export function recordedKeys() {
  return [keysFile, pendingFile]
    .filter((path) => existsSync(path))
    .map((path) => parseKeys(readFileSync(path, "utf8")));
}

/**
 * @param {string[]} secretNames Those of the deployed Worker.
 * @returns {Keys | undefined} The deployed keys, if this checkout knows them.
 */
export function deployedKeys(secretNames) {
  return recordedKeys().find((keys) => secretNames.includes(markerOf(keys)));
}

/**
 * @param {Keys} keys
 * @param {string} name
 * @returns {Keys}
 */
export function withKey(keys, name) {
  checkName(name);
  if (keys.has(name)) throw new Failure(`${name} already has a key; it is in ${keysFile}`);
  return new Map([...keys, [name, randomBytes(24).toString("base64url")]]);
}

/**
 * @param {Keys} keys
 * @param {string} name
 * @returns {Keys}
 */
export function withoutKey(keys, name) {
  if (!keys.has(name)) throw new Failure(`no key is named ${name}; the names are ${[...keys.keys()].join(", ")}`);
  if (keys.size === 1) throw new Failure(`${name} has the only key; add another before removing it`);
  return new Map([...keys].filter(([other]) => other !== name));
}

/**
 * @param {Keys} keys
 * @param {(secrets: Record<string, string>) => void} upload Sends the secrets in one request.
 */
export function publishKeys(keys, upload) {
  const list = formatKeys(keys);
  writeFileSync(pendingFile, `${list.replaceAll(",", "\n")}\n`, { mode: 0o600 });
  upload({ ACCESS_KEYS: list, [markerOf(keys)]: "1" });
  renameSync(pendingFile, keysFile);
}

/** Keeps an earlier upload's record from being overwritten by the next one. @param {string[]} secretNames */
export function settlePendingKeys(secretNames) {
  const pending = existsSync(pendingFile) ? recordedKeys().at(-1) : undefined;
  if (pending && secretNames.includes(markerOf(pending))) renameSync(pendingFile, keysFile);
}
