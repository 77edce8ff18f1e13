// Miniflare on the built Worker, with the stand-in web as its only network.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { distFolder, readManifest } from "../../../lib/manifest.js";
import { miniflareOptions } from "../../../lib/runtime.js";

const source = (name) => readFileSync(join(import.meta.dirname, name), "utf8");

function probedModules({ wasm, worker }) {
  return {
    compatibilityFlags: [...worker.compatibilityFlags, "nodejs_als"],
    modules: [
      { type: "ESModule", path: join(distFolder, "probe.js"), contents: source("probe.js") },
      { type: "ESModule", path: join(distFolder, "instances.js"), contents: source("instances.js") },
      { type: "ESModule", path: join(distFolder, "worker.js") },
      { type: "CompiledWasm", path: join(distFolder, wasm) },
    ],
  };
}

/** With `probe: false` the Worker runs bare, as a benchmark wants: no count of requests, and no KV faults. */
export async function startRuntime({ webPort, probe = true, ...options }, log) {
  const manifest = readManifest();
  const ibid = miniflareOptions({
    ...(probe && probedModules(manifest)),
    serviceBindings: {},
    outboundService: "relay",
    handleStructuredLogs: ({ message }) => log(message),
    ...options,
  });
  const relay = convertV4MiniflareOptions({
    name: "relay",
    modules: true,
    script: source("relay.js"),
    compatibilityDate: manifest.worker.compatibilityDate,
    serviceBindings: { STAND_IN: { external: { address: `127.0.0.1:${webPort}`, http: {} } } },
  });
  const runtime = new Miniflare({ ...ibid, workers: [...ibid.workers, ...relay.workers] });
  try {
    const { origin } = await runtime.ready;
    const inspector = "inspectorPort" in options ? new URL("/core:user:ibid", await runtime.getInspectorURL()) : "";
    return { origin, inspector: String(inspector), stop: () => runtime.dispose() };
  } catch (error) {
    await runtime.dispose().catch(() => {});
    throw error;
  }
}
