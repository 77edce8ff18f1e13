// Starts the built Worker against a stand-in web.

import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startRuntime } from "./runtime.js";

function handle(origin, logs, inspectorUrl) {
  const control = async (init) => (await fetch(`${origin}/probe/kv`, init)).json();
  return {
    origin,
    endpoint: `${origin}/mcp`,
    logs,
    inspectorUrl,
    /** `{cache, oauth}`, each a list of `{name, value, expiration}`, and how many calls were `faulted`. */
    kv: () => control(),
    /** Takes a fault named in probe.js; `null` mends it. */
    breakKv: (fault) => control({ method: "POST", body: JSON.stringify({ fault, faulted: 0 }) }),
    deleteFromKv: (prefix) => control({ method: "POST", body: JSON.stringify({ deleted: prefix }) }),
    /** Makes an instance's next large allocation trap; see instances.js. */
    exhaust: (instance) => control({ method: "POST", body: JSON.stringify({ exhausted: instance }) }),
  };
}

/** `options` go to Miniflare, besides `probe` (see runtime.js). */
export async function startWorker(web, settings = {}, options = {}) {
  const logs = [];
  const { origin, inspector, stop } = await startRuntime({ webPort: web.port, settings, ...options }, (line) =>
    logs.push(line),
  );
  return { ...handle(origin, logs, () => inspector), stop };
}

/** A Worker whose data outlives it: `kill()` is a SIGKILL, and `restart(settings?)` comes back on the same port. */
export async function startKillableWorker(web, settings = {}, options = {}) {
  const folder = mkdtempSync(join(tmpdir(), "ibid-test-"));
  const logs = [];
  let child;
  let inspector;

  function launch(values, port) {
    const runtime = { webPort: web.port, settings: values, dataFolder: join(folder, "data"), port, ...options };
    // In a group of its own, so that one signal takes workerd too. What a kill leaves behind stays in `folder`.
    child = fork(join(import.meta.dirname, "child.js"), [JSON.stringify(runtime)], {
      detached: true,
      execArgv: [],
      env: { ...process.env, TMPDIR: folder },
    });
    return new Promise((resolve, reject) => {
      child.on("message", (message) => {
        if (!message.origin) return logs.push(message.log);
        inspector = message.inspector;
        return resolve(message.origin);
      });
      child.once("exit", () => reject(new Error(`The runtime did not start.\n${logs.join("\n")}`)));
    });
  }

  async function kill() {
    if (child.exitCode !== null || child.signalCode !== null) return;
    process.kill(-child.pid, "SIGKILL");
    await once(child, "exit");
  }

  const origin = await launch(settings, 0);
  return {
    ...handle(origin, logs, () => inspector),
    kill,
    async restart(values = settings) {
      await kill();
      await launch(values, Number(new URL(origin).port));
    },
    async stop() {
      await kill();
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
