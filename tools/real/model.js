// The real chat model, behind a relay that makes up for its speed on a CPU.
//
// A reply can take longer than Ibid waits, and a test would then see only the timeout. So the relay lets the
// model finish, remembers the reply, and has the call made again.

import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { capture, launch, serve } from "./loopback.js";

/** The model rambles to any limit that it is given. */
const MOST_TOKENS = 200;
const MOST_ROUNDS = 6;

/**
 * @param {import("./loopback.js").Stops} stops
 * @param {string} program The `transformers` command.
 * @param {string} name
 */
export async function startModel(stops, program, name) {
  const origin = await launch(stops, "/health", (port) => ({
    command: program,
    // The weights' own bfloat16 is very slow on processors that lack it.
    args: ["serve", name, "--host", "127.0.0.1", "--port", String(port), "--device", "cpu", "--dtype", "float32"],
    env: { HF_HUB_OFFLINE: "1", OMP_NUM_THREADS: process.env.OMP_NUM_THREADS ?? "1" },
  }));

  /** @type {Map<string, ReturnType<typeof capture>>} */
  const replies = new Map();
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve();
  let wasLate = false;

  const relay = await serve(stops, async (request, response) => {
    response.on("close", () => {
      wasLate ||= !response.writableEnded;
    });
    const asked = /** @type {{max_tokens: number}} */ (await json(request));
    const body = JSON.stringify({ ...asked, max_tokens: Math.min(asked.max_tokens, MOST_TOKENS) });
    const init = { method: "POST", headers: { "content-type": "application/json" }, body };
    const reply = replies.get(body) ?? queue.then(() => capture(origin + request.url, init));
    replies.set(body, reply);
    queue = Promise.allSettled([queue, reply]);
    return (await reply)(response);
  });

  /**
   * Repeats `call` until none of the model's replies came too late for it.
   * @template T
   * @param {() => Promise<T>} call
   */
  async function patiently(call) {
    for (let round = 0; round < MOST_ROUNDS; round += 1) {
      wasLate = false;
      const result = await call();
      await queue;
      if (!wasLate) return result;
    }
    return assert.fail(`the model was still too slow after ${MOST_ROUNDS} rounds`);
  }

  return { settings: { LLM_BASE_URL: `${relay}/v1`, LLM_MODEL: name }, patiently };
}
