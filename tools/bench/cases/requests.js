// What each tool takes of the free plan's outside requests, KV writes and Durable Objects.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { addTopic, startWorker, use } from "../../../tests/support/index.js";
import { mapLimited } from "../stats.js";
import { connectHttp } from "../worker.js";
import { objectUse } from "./objects.js";

/** Cache writes follow the reply. */
const WRITE_MS = 500;

/** @typedef {import("../../../tests/support/index.js").Worker & {kv(): Promise<{cache: unknown[]}>}} ProbedWorker */
/** @typedef {(topic: {request: string, urls: string[]}) => Record<string, unknown>} ValuesOf */
/** @typedef {[tool: string, note: string, values: ValuesOf]} Call */

/** @type {Call[]} */
const CALLS = [
  ["quick_search", "", ({ request }) => ({ query: request })],
  ["read_url", "", ({ urls }) => ({ url: urls[0] })],
  ["web_search", ", 5 results", ({ request }) => ({ query: request, maxResults: 5, mode: "passages" })],
  ["web_search", ", 10 results", ({ request }) => ({ query: request, mode: "passages" })],
  ["web_search", ", 20 results and a summary", ({ request }) => ({ query: request, maxResults: 20, mode: "summary" })],
  ["research", ", a broad topic", ({ request }) => ({ topic: request })],
];

/** @type {import("./index.js").Case} */
export const requests = async (bench) => {
  const web = await bench.web({ recording: true });
  const key = randomUUID();
  // The tests' launcher, whose probe marks each request with its invocation and lists KV.
  const worker = /** @type {ProbedWorker} */ (
    await startWorker(web, { ...use.searxng, ...use.llm, ACCESS_KEYS: `bench:${key}` })
  );
  bench.own({ close: worker.stop });
  const ibid = bench.own(await connectHttp(worker.origin, key));
  const stored = async () => (await worker.kv()).cache.length;

  /** @type {(tool: string, values: Record<string, unknown>) => Promise<number[]>} */
  const count = async (tool, values) => {
    const [sent, written] = [web.requests().length, await stored()];
    await ibid.text(tool, values);
    await sleep(WRITE_MS);
    const made = web.requests().slice(sent);
    const invocations = Map.groupBy(made, ({ headers }) => headers["x-invocation"]);
    const most = Math.max(0, ...Array.from(invocations.values(), ({ length }) => length));
    return [made.length, most, (await stored()) - written];
  };

  const rows = await mapLimited([...CALLS.entries()], async ([index, [tool, note, valuesOf]]) => {
    const values = valuesOf(addTopic(web, `Canal${index}x`));
    const first = await count(tool, values);
    const [again, , rewritten] = await count(tool, values);
    return [`\`${tool}\`${note}`, ...first, again, rewritten];
  });
  return {
    tables: [
      {
        caption:
          "With an access key set. Each search finds 18 pages, and none redirects. Writes are counted as new keys.",
        head: ["Call", "Outside requests", "Most in one invocation", "KV writes", "Repeated: requests", "KV writes"],
        rows,
      },
      await objectUse(bench, CALLS),
    ],
  };
};
