import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

/** Polls until `probe` gives something truthy, and returns that. The limit only keeps a failure from hanging. */
export async function until(probe, limitMs = 60_000) {
  const deadline = Date.now() + limitMs;
  for (;;) {
    const value = await probe();
    if (value) return value;
    assert.ok(Date.now() < deadline, `never came true: ${probe}`);
    await sleep(25);
  }
}
