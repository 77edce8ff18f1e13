// What a call takes of the free plan's allowances for Durable Objects.

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { distFolder, readManifest } from "../../../lib/manifest.js";
import { addTopic, startWorker, use } from "../../../tests/support/index.js";
import { mapLimited } from "../stats.js";
import { connectHttp } from "../worker.js";
import { PACE, slowDown } from "../worlds/pace.js";

const DAILY_ROWS = 100_000;
const DAILY_GB_SECONDS = 13_000;
/** An object is billed for this much memory, whatever it uses. */
const OBJECT_GB = 0.128;
/** Cache writes, and their count in the ledger, follow the reply. */
const SETTLE_MS = 1500;

/** @typedef {{object: string, from: number, to: number}} Busy */
/** @typedef {{rows?: number, busy?: Busy}} Use */

/** The time in which each object had at least one request or alarm open, summed. @param {Busy[]} spans */
function objectSeconds(spans) {
  /** @type {Map<string, number>} */
  const countedTo = new Map();
  let ms = 0;
  for (const { object, from, to } of spans.toSorted((a, b) => a.from - b.from)) {
    const start = Math.max(from, countedTo.get(object) ?? 0);
    ms += Math.max(0, to - start);
    countedTo.set(object, Math.max(start, to));
  }
  return ms / 1000;
}

function meteredModules() {
  const contents = readFileSync(join(import.meta.dirname, "../object-meter.js"), "utf8");
  return [
    { type: "ESModule", path: join(distFolder, "bench/object-meter.js"), contents },
    { type: "ESModule", path: join(distFolder, "worker.js") },
    { type: "CompiledWasm", path: join(distFolder, readManifest().wasm) },
  ];
}

/**
 * @param {Parameters<import("./index.js").Case>[0]} bench
 * @param {import("./requests.js").Call[]} calls
 * @returns {Promise<import("../format.js").Table>}
 */
export async function objectUse(bench, calls) {
  const web = await bench.web({ recording: true });
  slowDown(web);
  const key = randomUUID();
  const settings = { ...use.searxng, ...use.llm, ACCESS_KEYS: `bench:${key}` };
  const worker = await startWorker(web, settings, { probe: false, modules: meteredModules() });
  bench.own({ close: worker.stop });
  const ibid = bench.own(await connectHttp(worker.origin, key));
  // The first call also creates the accounts' tables.
  await ibid.text("quick_search", { query: addTopic(web, "Warm").request });
  await sleep(SETTLE_MS);

  const rows = await mapLimited([...calls.entries()], async ([index, [tool, note, valuesOf]]) => {
    const logged = worker.logs.length;
    await ibid.text(tool, valuesOf(addTopic(web, `Lock${index}x`)));
    await sleep(SETTLE_MS);
    const lines = worker.logs.slice(logged).filter((line) => line.startsWith('{"objectUse"'));
    const uses = lines.map((line) => /** @type {Use} */ (JSON.parse(line).objectUse));
    const written = uses.reduce((sum, { rows = 0 }) => sum + rows, 0);
    const seconds = objectSeconds(uses.flatMap(({ busy }) => busy ?? []));
    const daily = [DAILY_ROWS / written, DAILY_GB_SECONDS / (seconds * OBJECT_GB)];
    return [`\`${tool}\`${note}`, written, seconds, Math.floor(Math.min(...daily))];
  });
  return {
    caption: `Durable Objects, with an access key set and nothing cached. ${PACE} Rows include changes of an alarm. An object's seconds are those in which it has a request or an alarm open.`,
    head: ["Call", "Rows written", "Object-seconds", "Calls in a day's free rows and GB-s"],
    rows,
  };
}
