// Samples the Worker's isolate through the inspector.

import { openInspector } from "../../tests/support/index.js";
import { median, sum } from "./stats.js";

const INTERVAL_MICROSECONDS = 250;
const NOT_THE_WORKER = ["(root)", "(program)", "(idle)"];

/** @typedef {import("node:inspector").Profiler.Profile} Profile */
/** @typedef {{name: string, self: number, total: number}} Frame Milliseconds in a function, and under it. */

/** @param {Profile} profile */
function framesOf({ nodes, samples = [], timeDeltas = [] }) {
  // A long gap between two samples is time that the isolate did not run, so each counts for the usual gap.
  const sampleMs = median(timeDeltas) / 1000;
  const names = new Map(nodes.map(({ id, callFrame }) => [id, callFrame.functionName || "(anonymous)"]));
  const parents = new Map(nodes.flatMap(({ id, children = [] }) => children.map((child) => [child, id])));
  /** @type {Map<string, Frame>} */
  const frames = new Map();
  for (const [leaf, hits] of Map.groupBy(samples, (id) => id)) {
    const stack = new Set();
    for (let id = leaf; id; id = parents.get(id) ?? 0) stack.add(names.get(id));
    for (const name of stack) {
      const frame = frames.get(name) ?? { name, self: 0, total: 0 };
      frame.total += hits.length * sampleMs;
      if (name === names.get(leaf)) frame.self += hits.length * sampleMs;
      frames.set(name, frame);
    }
  }
  return [...frames.values()].filter(({ name }) => !NOT_THE_WORKER.includes(name));
}

/**
 * @param {import("./worker.js").Worker} worker
 * @param {() => Promise<unknown>} work
 */
export async function profile(worker, work) {
  const inspector = await openInspector(await worker.inspectorUrl());
  try {
    await inspector.send("Profiler.enable");
    await inspector.send("Profiler.setSamplingInterval", { interval: INTERVAL_MICROSECONDS });
    await inspector.send("Profiler.start");
    await work();
    /** @type {{profile: Profile}} */
    const { profile: raw } = await inspector.send("Profiler.stop");
    const frames = framesOf(raw);
    return { raw, frames, cpu: sum(frames.map(({ self }) => self)) };
  } finally {
    inspector.close();
  }
}
