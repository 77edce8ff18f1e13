// The memory that counts against the budget: both wasm instances, and JavaScript's buffers whether live or not.

import { setTimeout as sleep } from "node:timers/promises";
import { openInspector } from "./inspector.js";

const MIB = 1 << 20;

/** For a Worker that was started with an `inspectorPort`. A sample is in MiB, and takes 20 ms at least. */
export async function memoryOf(worker) {
  const inspector = await openInspector(await worker.inspectorUrl());
  return {
    close: async () => inspector.close(),
    async sample() {
      const health = fetch(`${worker.origin}/health`).then((response) => response.json());
      const [{ memory }, heap] = await Promise.all([health, inspector.send("Runtime.getHeapUsage"), sleep(20)]);
      const [main, sandbox, buffers] = [memory.main, memory.sandbox, heap.backingStorageSize].map((n) => n / MIB);
      return { main, sandbox, buffers, heap: heap.usedSize / MIB, total: main + sandbox + buffers };
    },
  };
}
