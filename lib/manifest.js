// What the build wrote down about the Worker in dist/.

import { readFileSync } from "node:fs";
import { join } from "node:path";

export const distFolder = join(import.meta.dirname, "..", "dist");

/** @typedef {{type: string, description?: string, enum?: string[], minimum?: number, maximum?: number}} Property */

/**
 * @typedef {object} Manifest
 * @property {string} wasm The wasm module's file name.
 * @property {string[]} settings The name of every setting.
 * @property {Record<string, {properties: Record<string, Property>, required?: string[]}>} tools Their schemas.
 * @property {Partial<import("miniflare").V4WorkerOptions>} worker The bindings of wrangler.toml.
 */

/** @returns {Manifest} */
export function readManifest() {
  return JSON.parse(readFileSync(join(distFolder, "manifest.json"), "utf8"));
}
