// The flags of scripts/load. Each has an upper bound, and none names a server: the run starts its own.

import { parseArgs } from "node:util";

const FLAGS = {
  seconds: { normal: 300, least: 10, most: 1800, meaning: "how long the clients call" },
  clients: { normal: 200, least: 1, most: 500, meaning: "clients, each with one call open at all times" },
  jobs: { normal: 20, least: 0, most: 50, meaning: "research jobs kept running" },
  failures: { normal: 10, least: 0, most: 50, meaning: "percent of outside requests that fail" },
  kills: { normal: 1, least: 0, most: 1, meaning: "SIGKILLs of the runtime, a third of the way in" },
};

/** @typedef {Record<keyof typeof FLAGS, number>} Options */

export const usage = [
  "Usage: scripts/load [flags]",
  ...Object.entries(FLAGS).map(
    ([name, { normal, least, most, meaning }]) =>
      `  --${name.padEnd(9)}${meaning} (${least} to ${most}, default ${normal})`,
  ),
].join("\n");

/**
 * @param {string[]} args
 * @returns {Options}
 */
export function readOptions(args) {
  const text = /** @type {const} */ ({ type: "string" });
  const { values } = parseArgs({ args, options: Object.fromEntries(Object.keys(FLAGS).map((name) => [name, text])) });
  const numbers = Object.entries(FLAGS).map(([name, { normal, least, most }]) => {
    const value = Number(values[name] ?? normal);
    if (Number.isInteger(value) && value >= least && value <= most) return [name, value];
    throw new Error(`--${name} must be a whole number from ${least} to ${most}.`);
  });
  return Object.fromEntries(numbers);
}
