// Prints what a run measured, and its checks.

const MOST_EXAMPLES = 5;

/** @typedef {{passed: boolean, detail: string}} Check */

/**
 * @param {string[]} problems
 * @returns {Check}
 */
export function noneOf(problems) {
  const examples = [...new Set(problems)].slice(0, MOST_EXAMPLES).map((problem) => `\n       ${problem.slice(0, 300)}`);
  return { passed: problems.length === 0, detail: `${problems.length} found${examples.join("")}` };
}

/**
 * @param {import("./tally.js").Tally} tally
 * @param {{requests: number, failed: number}} outside
 * @param {Record<string, Check>} checks
 */
export function printReport({ calls, jobs, cutByRestart }, outside, checks) {
  const rows = Array.from(calls, ([name, { times, errors }]) => {
    const sorted = times.toSorted((a, b) => a - b);
    const at = (/** @type {number} */ share) => Math.round(sorted[Math.floor((sorted.length - 1) * share)]);
    return [
      name,
      { calls: times.length, "tool errors": errors, "median ms": at(0.5), "p99 ms": at(0.99), "max ms": at(1) },
    ];
  });
  console.table(Object.fromEntries(rows));
  console.log(`Outside requests: ${outside.requests}, of which ${outside.failed} were made to fail`);
  console.log(`Calls cut by the restart: ${cutByRestart}`);
  console.log(`Jobs: ${Array.from(jobs, ([status, count]) => `${count} ${status}`).join(", ") || "none"}\n`);
  for (const [name, { passed, detail }] of Object.entries(checks)) {
    console.log(`${passed ? "ok  " : "FAIL"} ${name}: ${detail}`);
  }
}
