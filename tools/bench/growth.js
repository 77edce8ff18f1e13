// The table that sets a cost at the usual size beside the cost at ten times that size.

import { times, verdict } from "./format.js";
import { mapLimited } from "./stats.js";

export const SCALES = [1, 10];
/** Room for noise, and for the logarithm of a sort. */
const TOLERANCE = 1.5;

/** @typedef {{size: string, cpu: number}} Point */

/**
 * Measures the larger size first, so that warming up cannot swell the smaller cost and hide growth.
 * @type {<T>(measure: (scale: number) => Promise<T>) => Promise<T[]>}
 */
export const atEachScale = async (measure) => (await mapLimited(SCALES.toReversed(), measure)).reverse();

/**
 * @param {string} name
 * @param {Point[]} points One for each scale.
 * @param {number} work How many times more work the larger one is.
 */
export function growthRow(name, [small, large], work = 10) {
  const growth = large.cpu / small.cpu;
  return [
    name,
    small.size,
    small.cpu,
    large.size,
    large.cpu,
    times(growth),
    verdict(times(work), growth <= work * TOLERANCE),
  ];
}

/** @type {(caption: string, rows: import("./format.js").Cell[][]) => import("./format.js").Table} */
export const growthTable = (caption, rows) => ({
  caption: `${caption} Growth may pass the work's by a factor of ${TOLERANCE}, for noise.`,
  head: ["Work", "Size", "CPU, ms", "Larger size", "CPU, ms", "Growth", "The work grows"],
  rows,
});
