// The chart of docs/performance.md: one bar for each comparison, on a logarithmic scale from parity.

import { times } from "./format.js";

const WIDTH = 860;
const PLOT = { left: 420, right: 790, top: 56 };
const ROW = 26;
const COLOURS = { ahead: "#2a78b5", short: "#c9771a", ink: "#1f2328", rule: "#d0d7de" };

/** @param {import("./format.js").Gain[]} gains */
export function chartOf(gains) {
  const powers = gains.flatMap((gain) => [gain.times, gain.target ?? 1]).map(Math.log10);
  const [low, high] = [Math.floor(Math.min(0, ...powers)), Math.ceil(Math.max(1, ...powers))];
  const x = (/** @type {number} */ value) =>
    Math.round(PLOT.left + ((Math.log10(value) - low) / (high - low)) * (PLOT.right - PLOT.left));
  const bottom = PLOT.top + gains.length * ROW;

  const rules = Array.from({ length: high - low + 1 }, (_, step) => {
    const value = 10 ** (low + step);
    return `<path d="M${x(value)} ${PLOT.top}V${bottom}" stroke="${value === 1 ? COLOURS.ink : COLOURS.rule}"/>
<text x="${x(value)}" y="${bottom + 18}" text-anchor="middle">${times(value)}</text>`;
  });
  const bars = gains.map(({ label, times: gain, target }, index) => {
    const y = PLOT.top + index * ROW;
    const [from, to] = [x(Math.min(1, gain)), x(Math.max(1, gain))];
    const colour = gain >= (target ?? 1) ? COLOURS.ahead : COLOURS.short;
    const mark = target ? `<path d="M${x(target)} ${y + 2}v22" stroke="${COLOURS.ink}" stroke-width="2"/>` : "";
    return `<text x="${PLOT.left - 12}" y="${y + 17}" text-anchor="end">${label}</text>
<rect x="${from}" y="${y + 6}" width="${to - from}" height="14" fill="${colour}"/>${mark}
<text x="${WIDTH - 12}" y="${y + 17}" text-anchor="end" font-weight="600">${times(gain)}</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 32}" font-family="sans-serif" font-size="13" fill="${COLOURS.ink}">
<title>How many times better Ibid is than each peer</title>
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="22" font-size="15" font-weight="600">How many times better Ibid is</text>
<text x="12" y="42">A tick marks the target. Orange falls short of it, or of the peer.</text>
${[...rules, ...bars].join("\n")}
</svg>
`;
}
