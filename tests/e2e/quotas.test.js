// The three daily quotas of a key.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, assertWarns } from "../support/assertions.js";
import { addQuestion, finished, holdAt, research, startJob } from "../support/research.js";
import { accessKeys, keys, suite } from "../support/suite.js";
import { addTopic } from "../support/topics.js";
import { until } from "../support/until.js";
import { WALLS } from "../support/walls.js";
import { use } from "../support/web/addresses.js";
import { answer, faults } from "../support/web/faults.js";

const { web, serve } = await suite();

const limited = (t, settings) => serve({ ...use.llm, ACCESS_KEYS: accessKeys(), ...settings }, { t, key: keys.first });
const today = async (ibid) => (await ibid.json("research_result")).today;
const atOnce = (length, call) => Promise.all(Array.from({ length }, (_, index) => call(index)));
const tokensBilled = (containing) =>
  web.requests({ service: "model", containing }).reduce((sum, { usage }) => sum + usage.total_tokens, 0);

async function assertExact(ibid, name, limit, setting) {
  const results = await atOnce(limit * 3, (index) => ibid.call("quick_search", { query: `${name} ${index}` }));
  const refused = results.filter(({ isError }) => isError);
  assert.deepEqual([refused.length, web.requests({ containing: name }).length], [limit * 2, limit]);
  for (const { text } of refused) assert.match(text, new RegExp(`(?=.*${setting})(?=.*00:00)`, "s"));
}

test("calls are exact under concurrency, for each key", async (t) => {
  const ibid = await limited(t, { ...use.searxng, DAILY_CALLS_PER_KEY: "12" });
  await assertExact(ibid, "Calls", 12, "DAILY_CALLS_PER_KEY");
  const { used, limits, resetsAt } = await today(ibid);
  assert.deepEqual(
    [used, limits],
    [
      { calls: 12, searches: 0, tokens: 0 },
      { calls: 12, searches: 300, tokens: 5_000_000 },
    ],
  );
  assert.equal(Date.parse(resetsAt), new Date().setUTCHours(24, 0, 0, 0));
  await ibid.as(keys.second).json("quick_search", { query: "Another key" });
});

test("waiting for, reading and cancelling a job are free", async (t) => {
  const ibid = await limited(t, { ...use.searxng, DAILY_CALLS_PER_KEY: "1" });
  const hold = holdAt(web, "review", "Gratis");
  const { id } = await startJob(ibid, addQuestion(web, "Gratis"));
  await hold.reached();
  assertHas(await ibid.error("research", { topic: "One too many" }), "DAILY_CALLS_PER_KEY");
  assert.equal((await ibid.json("research_result", { id, wait: 1 })).status, "running");
  assert.equal((await ibid.json("research_cancel", { id })).status, "cancelled");
  assertHas((await finished(ibid, id)).report, "412 metres");
  assert.equal((await today(ibid)).used.calls, 1);
});

test("paid searches are exact under concurrency, extracts and research included", async (t) => {
  const ibid = await limited(t, { ...use.tavily, DAILY_SEARCHES_PER_KEY: "5" });
  await assertExact(ibid, "Paid", 5, "DAILY_SEARCHES_PER_KEY");

  const second = ibid.as(keys.second);
  await second.json("read_url", {
    url: web.page("https://walled.example/", { ...WALLS.shell, extracted: "Extracted." }),
  });
  const job = await research(second, addTopic(web, "Metered").request);
  assert.equal(job.status, "partial");
  assertHas(job.report, "DAILY_SEARCHES_PER_KEY");
  assert.deepEqual(
    [web.requests({ service: "tavily", containing: "Metered" }).length, (await today(second)).used.searches],
    [4, 5],
  );
});

test("each attempt that Tavily served is a paid search, and no other", async (t) => {
  const ibid = await limited(t, { ...use.tavily, DAILY_SEARCHES_PER_KEY: "2" });
  for (const [fault, paid] of Object.entries({ refused: 0, serverError: 0, cutBody: 2 })) {
    web.intercept({ service: "tavily", containing: fault }, faults[fault]);
    await ibid.error("quick_search", { query: fault });
    assert.equal((await today(ibid)).used.searches, paid, fault);
  }
  assert.equal(web.requests({ containing: "cutBody" }).length, 2);
});

test("a render is a paid search", async (t) => {
  const ibid = await limited(t, { ...use.renderer, DAILY_SEARCHES_PER_KEY: "1" });
  const rendered = { success: true, result: "<h1>Tides</h1><p>High water is at noon.</p>" };
  web.intercept({ service: "renderer" }, answer(200, rendered));
  const [first, second] = [1, 2].map((index) => web.page(`https://shell.example/${index}`, WALLS.shell));
  assertHas(await ibid.text("read_url", { url: first }), "High water");
  assertHas(await ibid.error("read_url", { url: second }), "DAILY_SEARCHES_PER_KEY");
  assert.deepEqual([web.requests({ service: "renderer" }).length, (await today(ibid)).used.searches], [1, 1]);
});

test("a model that was never reached costs no tokens", async (t) => {
  const ibid = await limited(t, use.searxng);
  web.intercept({ service: "model", containing: "Unreached" }, faults.refused);
  const found = await ibid.json("web_search", { query: addQuestion(web, "Unreached"), mode: "summary" });
  assertWarns(found, /could not be reached/);
  assert.equal((await today(ibid)).used.tokens, 0);
});

test("tokens are reserved, so parallel calls cannot pass the quota, and then settled", async (t) => {
  const ibid = await limited(t, { ...use.searxng, DAILY_TOKENS_PER_KEY: "6000" });
  const query = addQuestion(web, "Reserved");
  const hold = holdAt(web, "summary", "Reserved");
  const refused = [];
  const searches = atOnce(10, async (index) => {
    const found = await ibid.json("web_search", { query: `${query} ${index}`, mode: "summary" });
    if (found.mode === "passages") refused.push(found);
  });
  const asked = () => web.requests({ kind: "summary", containing: "Reserved" });
  await until(() => refused.length + asked().length === 10);
  assert.ok(asked().length > 0 && asked().reduce((sum, { json }) => sum + json.max_tokens, 0) <= 6000);
  hold.open();
  await searches;
  for (const found of refused) assertWarns(found, /DAILY_TOKENS_PER_KEY/);
  await until(async () => (await today(ibid)).used.tokens === tokensBilled("Reserved"), 10_000);

  const second = ibid.as(keys.second);
  await research(second, addQuestion(web, "Charged"));
  assert.equal((await today(second)).used.tokens, tokensBilled("Charged"));
});
