// The Miniflare options that run the built Worker.

import { join } from "node:path";
import { convertV4MiniflareOptions } from "miniflare";
import { distFolder, readManifest } from "./manifest.js";

/** Checks the address that a name resolves to, which the Worker cannot see. */
export const publicNetwork = { network: { allow: ["public"], tlsOptions: { trustBrowserCas: true } } };

/**
 * Options for `new Miniflare(...)`. Any other flat Miniflare option (`port`, `outboundService`,
 * `serviceBindings`, `handleStructuredLogs`) replaces the default. Page reads use the `PUBLIC_NETWORK`
 * binding, so they reach an `outboundService` only with `serviceBindings: {}`.
 *
 * @param {{settings?: Record<string, string>, dataFolder?: string} & Record<string, unknown>} options
 *   Without a `dataFolder`, nothing outlives the runtime.
 */
export function miniflareOptions({ settings = {}, dataFolder, ...overrides } = {}) {
  const { wasm, worker } = readManifest();
  return convertV4MiniflareOptions({
    ...worker,
    name: "ibid",
    modulesRoot: distFolder,
    modules: [
      { type: "ESModule", path: join(distFolder, "worker.js") },
      { type: "CompiledWasm", path: join(distFolder, wasm) },
    ],
    bindings: settings,
    serviceBindings: { PUBLIC_NETWORK: publicNetwork },
    resourcePersistencePath: dataFolder,
    host: "127.0.0.1",
    port: 0,
    cf: false,
    logRequests: false,
    ...overrides,
  });
}
