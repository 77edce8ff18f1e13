// Turns build/ and the entry module into dist/, which Miniflare runs with neither Rust nor wrangler.

import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { unstable_getMiniflareWorkerOptions } from "wrangler";
import { instantiateAlone } from "../../src/platform/instance.js";

const staging = join(".wrangler", `dist-${process.pid}`);
const retired = `${staging}-old`;

/** The names of the settings and the tools' schemas, from the compiled crate. */
function describeCrate() {
  const module = new WebAssembly.Module(readFileSync("build/index_bg.wasm"));
  const { memory, sandbox_manifest } = instantiateAlone(module);
  const start = sandbox_manifest();
  const bytes = new Uint8Array(memory.buffer, start);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0))));
}

const { main, define, workerOptions } = unstable_getMiniflareWorkerOptions("wrangler.toml");
const { compatibilityDate, compatibilityFlags, kvNamespaces, durableObjects, ratelimits } = workerOptions;

mkdirSync(staging, { recursive: true });
try {
  const { metafile } = await build({
    entryPoints: [String(main)],
    outfile: join(staging, "worker.js"),
    bundle: true,
    define,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*"],
    loader: { ".wasm": "copy" },
    metafile: true,
  });
  const manifest = {
    wasm: Object.keys(metafile.outputs)
      .map((path) => basename(path))
      .find((name) => name.endsWith(".wasm")),
    ...describeCrate(),
    worker: { compatibilityDate, compatibilityFlags, kvNamespaces, durableObjects, ratelimits },
  };
  writeFileSync(join(staging, "manifest.json"), `${JSON.stringify(manifest, null, 2)}\n`);

  // Renamed into place whole, so that a runtime starting now never reads a half-written file.
  if (existsSync("dist")) renameSync("dist", retired);
  renameSync(staging, "dist");
} finally {
  for (const folder of [staging, retired]) rmSync(folder, { recursive: true, force: true });
}
