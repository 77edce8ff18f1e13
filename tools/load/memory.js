// Watches the Worker's memory through the inspector: both wasm instances, and JavaScript's buffers.

import { setTimeout as sleep } from "node:timers/promises";
import { memoryOf } from "../../tests/support/index.js";

/** Of the isolate's 128 MB; JavaScript's own heap needs the rest. */
const BUDGET_MIB = 100;
/** Wasm memory never shrinks, so a busier moment late in the run may still lift it a little. */
const LEVEL = { factor: 1.25, slackMib: 4 };
const INTERVAL_MS = 100;

/** @typedef {import("../../tests/support/index.js").MemorySample & {at: number}} Sample */

/**
 * @param {import("../../tests/support/index.js").Worker} worker
 * @param {number} endsAt
 */
export async function watchMemory(worker, endsAt) {
  /** @type {Sample[]} */
  const samples = [];
  while (performance.now() < endsAt) {
    const memory = await memoryOf(worker).catch(() => undefined);
    try {
      while (memory && performance.now() < endsAt) {
        samples.push({ ...(await memory.sample()), at: performance.now() });
        await sleep(INTERVAL_MS);
      }
    } catch {
      // The runtime is being restarted.
    }
    memory?.close();
    await sleep(INTERVAL_MS);
  }
  return samples;
}

/** @param {Sample[]} samples */
export function judgeBudget(samples) {
  const [peak] = samples.toSorted((a, b) => b.total - a.total);
  if (!peak) return { passed: false, detail: "never measured" };
  const [total, main, sandbox, buffers] = [peak.total, peak.main, peak.sandbox, peak.buffers].map((n) => n.toFixed(1));
  return {
    passed: peak.total <= BUDGET_MIB,
    detail: `at most ${total} of ${BUDGET_MIB} MiB: main ${main}, sandbox ${sandbox}, buffers ${buffers}`,
  };
}

/**
 * Compares the halves of the runtime's last life, since a restart would hide a leak.
 *
 * @param {Sample[]} samples
 * @param {number} startedAt
 */
export function judgeLevel(samples, startedAt) {
  const peakOf = (/** @type {Sample[]} */ part) => Math.max(0, ...part.map(({ main }) => main));
  const life = samples.filter(({ at }) => at >= startedAt);
  const [halfway, end] = [life.slice(0, Math.ceil(life.length / 2)), life].map(peakOf);
  return {
    passed: life.length >= 2 && end <= halfway * LEVEL.factor + LEVEL.slackMib,
    detail: `${halfway.toFixed(1)} MiB halfway, ${end.toFixed(1)} at the end`,
  };
}
