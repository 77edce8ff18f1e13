// Watches the wasm memory of the Worker's two instances.

import { setTimeout as sleep } from "node:timers/promises";

const MIB = 1 << 20;
/** Of the isolate's 128 MiB; JavaScript needs the rest. */
const MOST_MIB = 96;
/** Wasm memory never shrinks, so a busier moment late in the run may still lift it a little. */
const LEVEL = { factor: 1.25, slackMib: 4 };

/** @typedef {{at: number, mib: number}} Sample */

/**
 * @param {string} origin
 * @param {number} endsAt
 */
export async function watchMemory(origin, endsAt) {
  /** @type {Sample[]} */
  const samples = [];
  while (performance.now() < endsAt) {
    try {
      const response = await fetch(`${origin}/health`, { signal: AbortSignal.timeout(30_000) });
      const { memory } = /** @type {{memory: {main: number, sandbox: number}}} */ (await response.json());
      samples.push({ at: performance.now(), mib: (memory.main + memory.sandbox) / MIB });
    } catch {
      // The runtime is being restarted.
    }
    await sleep(1000);
  }
  return samples;
}

/**
 * Compares the halves of the runtime's last life, since a restart would hide a leak.
 *
 * @param {Sample[]} samples
 * @param {number} startedAt
 */
export function judgeMemory(samples, startedAt) {
  const peakOf = (/** @type {Sample[]} */ part) => Math.max(0, ...part.map(({ mib }) => mib));
  const life = samples.filter(({ at }) => at >= startedAt);
  const [halfway, end, peak] = [life.slice(0, Math.ceil(life.length / 2)), life, samples].map(peakOf);
  return {
    passed: life.length >= 2 && peak <= MOST_MIB && end <= halfway * LEVEL.factor + LEVEL.slackMib,
    detail: `${halfway.toFixed(1)} MiB halfway, ${end.toFixed(1)} at the end, ${peak.toFixed(1)} at most`,
  };
}
