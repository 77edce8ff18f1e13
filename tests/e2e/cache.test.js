// What is cached, for how long, and what survives a restart.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, assertLacks } from "../support/assertions.js";
import { addQuestion, research, startJob } from "../support/research.js";
import { accessKeys, keys, suite } from "../support/suite.js";
import { addArticles, addTopic, paragraphs } from "../support/topics.js";
import { until } from "../support/until.js";
import { use } from "../support/web/addresses.js";
import { faults } from "../support/web/faults.js";
import { startKillableWorker } from "../support/worker/start.js";

const { web, serve } = await suite();
const ibid = await serve(use.searxng);

const count = (service, containing) => web.requests({ service, containing }).length;
const addPage = (name) => addArticles(web, name, [`The ${name} mill grinds rye.`])[0];
const stored = async (worker) => (await worker.kv()).cache;

test("a page is fetched once for all tools, until fresh is asked for", async () => {
  const url = addPage("Once");
  await ibid.json("web_search", { query: "Once" });
  const cached = await ibid.json("read_url", { url: `${url}#top` });
  assert.deepEqual([cached.cached, count("page", url)], [true, 1]);
  web.page(url, { title: "Once", paragraphs: ["The mill grinds oats now."] });
  assert.equal((await ibid.json("read_url", { url, fresh: true })).cached, false);
  assertHas(await ibid.text("read_url", { url }), "oats");
  assert.equal(count("page", url), 2);
});

test("a search is repeated only when its filters differ", async () => {
  addPage("Repeated");
  await ibid.json("quick_search", { query: "Repeated" });
  await ibid.json("quick_search", { query: "Repeated" });
  assert.equal((await ibid.json("web_search", { query: "Repeated" })).usage.searches, 0);
  assert.equal(count("searxng", "Repeated"), 1);
  await ibid.json("quick_search", { query: "Repeated", timeRange: "day" });
  assert.equal(count("searxng", "Repeated"), 2);
});

test("a job's usage counts the search and the pages that came from the cache", async (t) => {
  const worker = await serve({ ...use.searxng, ...use.llm }, { t });
  const query = addQuestion(web, "Reused");
  await worker.json("web_search", { query });
  const { usage } = await research(worker, query);
  assert.deepEqual([usage.searches, usage.pagesRead], [1, 2]);
  assert.deepEqual([count("searxng", "Reused"), count("page", "Reused")], [1, 2]);
});

test("a failure is not cached", async () => {
  const url = addPage("Flaky");
  const mend = web.intercept({ containing: url }, faults.serverError);
  assert.equal((await ibid.json("web_search", { query: "Flaky" })).unread.length, 1);
  mend();
  assert.deepEqual((await ibid.json("web_search", { query: "Flaky" })).unread, []);
});

test("KV keeps pages for an hour and searches for ten minutes, across a restart", async (t) => {
  const ibid = await serve(use.searxng, { t, start: startKillableWorker });
  const url = addPage("Lasting");
  const minutesLeft = ({ expiration }) => Math.ceil((expiration - Date.now() / 1000) / 600) * 10;
  await ibid.json("quick_search", { query: "Lasting" });
  await ibid.json("read_url", { url });
  await until(async () => (await stored(ibid)).length === 2);
  assert.deepEqual((await stored(ibid)).map(minutesLeft).toSorted(), [10, 60]);
  await ibid.restart();
  await ibid.json("quick_search", { query: "Lasting" });
  assert.equal((await ibid.json("read_url", { url })).cached, true);
  assert.deepEqual([count("searxng", "Lasting"), count("page", url)], [1, 1]);
});

test("a domain that is blocked later is not served from the cache", async (t) => {
  const ibid = await serve(use.searxng, { t, start: startKillableWorker });
  const url = addPage("Revoked");
  await ibid.json("web_search", { query: "Revoked" });
  await until(async () => (await stored(ibid)).length >= 2);
  await ibid.restart({ ...use.searxng, BLOCKED_DOMAINS: new URL(url).host });
  assertHas(await ibid.error("read_url", { url }), "BLOCKED_DOMAINS");
  assert.deepEqual((await ibid.json("web_search", { query: "Revoked" })).results, []);
});

test("CACHE_TTL_SECONDS of 0 turns the cache off", async (t) => {
  const worker = await serve({ ...use.searxng, CACHE_TTL_SECONDS: "0" }, { t });
  const url = addPage("Uncached");
  await worker.json("web_search", { query: "Uncached" });
  await worker.json("web_search", { query: "Uncached" });
  assert.deepEqual([count("searxng", "Uncached"), count("page", url), (await worker.kv()).cache], [2, 2, []]);
});

test("a lifetime below KV's shortest is kept to", async (t) => {
  const worker = await serve({ CACHE_TTL_SECONDS: "1" }, { t });
  const url = addPage("Brief");
  await worker.json("read_url", { url });
  await until(async () => !(await worker.json("read_url", { url })).cached, 30_000);
  assert.equal(count("page", url), 2);
});

test("cache writes stop at their allowance, which leaves KV to sign-in", async (t) => {
  const worker = await serve({ ACCESS_KEYS: accessKeys(), DAILY_CACHE_WRITES: "3" }, { t, key: keys.first });
  await Promise.all(addTopic(web, "Rationed").urls.map((url) => worker.json("read_url", { url })));
  await until(async () => worker.logs.join().includes("DAILY_CACHE_WRITES") && (await worker.kv()).cache.length >= 3);
  assert.equal((await worker.kv()).cache.length, 3);
});

test("each key's name has a cache of its own, for pages, searches and jobs", async (t) => {
  const worker = await serve({ ...use.searxng, ACCESS_KEYS: accessKeys() }, { t, key: keys.first });
  const [url, query] = [addPage("Secluded"), "Secluded"];
  await worker.json("web_search", { query });
  await research(worker, query);
  assert.deepEqual([count("searxng", "Secluded"), count("page", url)], [1, 1]);

  web.page(url, { keyword: "Secluded", title: "Expired", status: 403, body: "" });
  const other = worker.as(keys.second);
  assertHas(await other.error("read_url", { url }), "403");
  assert.equal((await other.json("web_search", { query })).unread.length, 1);
  assertHas(await other.error("research_result", { id: (await startJob(other, query)).id }), "failed");
  assert.equal((await worker.json("read_url", { url })).cached, true);
});

test("nothing of a no-store page reaches KV, whatever its length, and its reader can still page", async (t) => {
  const worker = await serve(use.searxng, { t });
  const headers = { "cache-control": "private, No-Store, max-age=0" };
  for (const length of [30, 300, 3000]) {
    const page = { keyword: "Unstored", title: "Payslip", paragraphs: paragraphs(length), headers };
    const url = web.page(`https://pay.example/${length}?token=1`, page);
    const { nextOffset } = await worker.json("read_url", { url });
    assert.equal((await worker.json("read_url", { url, offset: nextOffset })).cached, true);
  }
  await worker.json("web_search", { query: "Unstored granite" });
  await until(async () => (await stored(worker)).length > 0);
  assert.deepEqual(
    (await stored(worker)).map(({ name }) => name.split(":")[0]),
    ["search"],
  );
});

test("KV holds no query string in clear, from an address, a redirect, a link or a result", async (t) => {
  const worker = await serve(use.searxng, { t });
  const markup = '<p>The sluice is described in <a href="#below">the part below</a>, at some length.</p>';
  const location = web.page("https://files.example/b?sig=second-secret", { title: "Signed", markup });
  const redirect = { keyword: "Sealed", title: "Sealed", status: 302, body: "", headers: { location } };
  const url = web.page("https://files.example/a?token=first-secret", redirect);
  assertHas(await worker.text("read_url", { url }), "second-secret#below");
  await worker.json("web_search", { query: "Sealed" });
  await until(async () => (await stored(worker)).length === 3);
  for (const { name, value } of await stored(worker)) assertLacks(name + value + atob(value), "-secret");
});
