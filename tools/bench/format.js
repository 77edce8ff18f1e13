// What a case reports, and how it reads as Markdown.

/**
 * @typedef {string | number} Cell
 * @typedef {{caption: string, head: string[], rows: Cell[][]}} Table
 * @typedef {{label: string, times: number, target?: number}} Gain How many times better than a peer Ibid is.
 * @typedef {{tables: Table[], gains?: Gain[]}} Result
 */

/** Three significant digits, or the whole number. @param {number} value */
export const figure = (value) =>
  value.toLocaleString("en", Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });

/** @param {number} value */
export const times = (value) => `${figure(value)}x`;

/** @param {boolean[]} outcomes */
export const share = (outcomes) => outcomes.filter(Boolean).length / outcomes.length;

/** @param {boolean[]} outcomes */
export const percent = (outcomes) => `${(100 * share(outcomes)).toFixed(1)}%`;

/** @type {(target: string, met: boolean) => string} */
export const verdict = (target, met) => `${target}: ${met ? "met" : "**missed**"}`;

/** @param {Cell[]} cells */
const line = (cells) => `| ${cells.map((cell) => (typeof cell === "number" ? figure(cell) : cell)).join(" | ")} |`;

/** @param {Table[]} tables */
export const markdown = (tables) =>
  tables
    .map(({ caption, head, rows }) => [caption, "", ...[head, head.map(() => "---"), ...rows].map(line)].join("\n"))
    .join("\n\n");

/**
 * @param {Gain[]} gains
 * @returns {Table}
 */
export const gainTable = (gains) => ({
  caption: "How many times better Ibid is. Below 1x, the other side wins.",
  head: ["Measure", "Ibid", "Target"],
  rows: gains.map(({ label, times: gain, target }) => [
    label,
    times(gain),
    target ? verdict(times(target), gain >= target) : "",
  ]),
});
