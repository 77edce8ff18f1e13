// Checks that several test files share.

import assert from "node:assert/strict";

export const characters = (text) => [...text].length;
export const urlsOf = (items) => items.map(({ url }) => url);
export const citationsIn = (text) => Array.from(text.matchAll(/\[(\d+)\]/g), (match) => Number(match[1]));

export function assertHas(text, ...parts) {
  for (const part of parts) assert.ok(text.includes(part), `"${part}" is missing from: ${text.slice(0, 3000)}`);
}

export function assertLacks(text, ...parts) {
  for (const part of parts) {
    const at = text.indexOf(part);
    assert.ok(at < 0, `"${part}" is in: ${text.slice(Math.max(0, at - 300), at + 300)}`);
  }
}

export function assertWarns({ warnings }, pattern) {
  assert.match(warnings.join("\n"), pattern);
}

export function assertSameSet(actual, expected) {
  assert.deepEqual(actual.toSorted(), expected.toSorted());
}
