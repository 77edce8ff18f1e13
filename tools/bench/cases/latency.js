// `web_search` on a web with stragglers, and the same call again.

import { setTimeout as sleep } from "node:timers/promises";
import { paragraphs } from "../../../tests/support/index.js";
import { verdict } from "../format.js";
import { label, mcpSearxng, searchWithPeer } from "../peers/programs.js";
import { mapLimited, range, timed } from "../stats.js";
import { pageDelay, slowDown } from "../worlds/pace.js";

const RESULTS = 10;
const BATCH = 5;
/** mcp-searxng's default, which the plain reader gets too. */
const PAGE_LIMIT_MS = 10_000;
/** @type {Record<string, Record<number, number>>} Delays by rank from 0, besides the usual ones. */
const SEARCHES = {
  Stragglers: { 4: 8000, 7: Number.POSITIVE_INFINITY },
  Leader: { 0: 3000 },
  Healthy: {},
  Warmup: {},
};

/** @param {import("../bench.js").Bench} bench */
async function slowWeb(bench) {
  const web = await bench.web({ recording: true });
  slowDown(web, (url) => {
    const [, name, rank] = url.pathname.split("/");
    return SEARCHES[name][Number(rank)] ?? pageDelay(url);
  });
  for (const name of Object.keys(SEARCHES)) {
    for (const seed of range(RESULTS)) {
      const page = {
        keyword: name,
        title: `${name} ${"I".repeat(seed + 1)}`,
        paragraphs: paragraphs(20, { name, seed }),
      };
      web.page(`/${name}/${seed}`, page);
    }
  }
  return web;
}

/** @param {import("../bench.js").Bench} bench */
async function withIbid(bench) {
  const web = await slowWeb(bench);
  const ibid = await bench.ibid(web);
  const search = async (/** @type {string} */ query) => {
    const earlier = web.requests().length;
    const { ms, value } = await timed(() => ibid.json("web_search", { query, mode: "passages" }));
    return { ms, read: RESULTS - value.unread.length, requests: web.requests().length - earlier };
  };
  await search("Warmup");
  const healthy = [await search("Healthy"), await search("Healthy")];
  const leader = await search("Leader");
  const first = await search("Stragglers");
  const atOnce = await search("Stragglers");
  await sleep(PAGE_LIMIT_MS);
  return { healthy, leader, first, atOnce, later: await search("Stragglers") };
}

/**
 * @param {import("../bench.js").Bench} bench
 * @param {(peer: import("../client.js").Connection, urls: string[]) => Promise<boolean[]>} readAll
 */
async function withPeer(bench, readAll) {
  const web = await slowWeb(bench);
  const peer = await bench.peer(await mcpSearxng(web));
  const search = (/** @type {string} */ query) =>
    timed(async () => readAll(peer, (await searchWithPeer(peer, query, RESULTS)).urls));
  await search("Warmup");
  const { ms, value } = await search("Stragglers");
  return { ms, read: value.filter(Boolean).length };
}

/** @param {string} url */
const download = (url) =>
  fetch(url, { signal: AbortSignal.timeout(PAGE_LIMIT_MS) })
    .then((response) => response.text())
    .then(Boolean, () => false);

/** @type {import("./index.js").Case} */
export const latency = async (bench) => {
  const { healthy, leader, first, atOnce, later } = await withIbid(bench);
  const [batches, parallel] = await Promise.all([
    withPeer(bench, async (_, urls) => {
      const parts = range(RESULTS / BATCH).map((part) => urls.slice(part * BATCH, (part + 1) * BATCH));
      return (await mapLimited(parts, (part) => Promise.all(part.map(download)))).flat();
    }),
    withPeer(bench, (peer, urls) =>
      Promise.all(urls.map(async (url) => !(await peer.call("web_url_read", { url })).failed)),
    ),
  ]);
  /** @type {(name: string, call: typeof first) => import("../format.js").Cell[]} */
  const again = (name, { ms, requests }) => [name, ms, requests, verdict("None", requests === 0)];
  return {
    tables: [
      {
        caption: `The search takes 1 s and its ${RESULTS} pages 0.2 to 1 s, but the fifth takes 8 s and the eighth never answers.`,
        head: ["Reader", "Wall time, ms", "Pages read", "Target"],
        rows: [
          ["Ibid", first.ms, first.read, ""],
          [`${BATCH} at a time, waiting up to ${PAGE_LIMIT_MS / 1000} s for each`, batches.ms, batches.read, ""],
          [`${label("mcp-searxng")}, all at once`, parallel.ms, parallel.read, ""],
          [
            "Ibid, when only the top page is slow (3 s)",
            leader.ms,
            leader.read,
            verdict("All", leader.read === RESULTS),
          ],
        ],
      },
      {
        caption: "The same `web_search` again.",
        head: ["Call", "Wall time, ms", "Outside requests", "Target"],
        rows: [
          ["Every page answers: the first call", healthy[0].ms, healthy[0].requests, ""],
          again("Every page answers: again", healthy[1]),
          again("With the stragglers: again at once", atOnce),
          again(`With the stragglers: again after ${PAGE_LIMIT_MS / 1000} s`, later),
        ],
      },
    ],
    gains: [
      { label: `Search with stragglers, beside reading ${BATCH} at a time`, times: batches.ms / first.ms, target: 4 },
      { label: "Search with stragglers, beside mcp-searxng in parallel", times: parallel.ms / first.ms, target: 2 },
      { label: "A repeated search, beside its first run", times: healthy[0].ms / healthy[1].ms, target: 10 },
      { label: "A repeated search with stragglers, beside its first run", times: first.ms / later.ms, target: 10 },
    ],
  };
};
