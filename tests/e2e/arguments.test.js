// Arguments as models really send them, the limits on them, and the forms and size of replies.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { TABLE, tokenCosts } from "../../tools/tokens/costs.js";
import { everydayWords, LIST } from "../../tools/tokens/words.js";
import { assertHas, assertWarns, characters, urlsOf } from "../support/assertions.js";
import { startJob } from "../support/research.js";
import { messagesOf, modernRequest, post } from "../support/rpc.js";
import { suite } from "../support/suite.js";
import { assertFits } from "../support/tokens.js";
import { addTopic, paragraphs } from "../support/topics.js";
import { use } from "../support/web/addresses.js";

const { web, serve } = await suite();
const ibid = await serve({ ...use.searxng, ...use.llm });
const { urls } = addTopic(web, "Sloppy");
const search = (values) => ibid.json("quick_search", { query: "Sloppy", ...values });

describe("sloppy arguments", () => {
  for (const values of [{ max_results: 5 }, { maxResults: "5" }, { maxResults: "5.0" }]) {
    test(`${JSON.stringify(values)} means five results`, async () => {
      const { results, warnings } = await search(values);
      assert.deepEqual([results.length, warnings], [5, []]);
    });
  }

  test("5.0 on the wire means 5", async () => {
    const values = { query: "Sloppy", maxResults: "NUMBER", format: "json" };
    const { body, headers } = modernRequest("tools/call", { name: "quick_search", arguments: values });
    const response = await post(ibid.endpoint, JSON.stringify(body).replace('"NUMBER"', "5.0"), headers);
    assert.equal((await messagesOf(response))[0].result.structuredContent.results.length, 5);
  });

  test("null means absent", async () => {
    const { results, warnings } = await search({ maxResults: null, timeRange: null, includeDomains: null });
    assert.deepEqual([results.length, warnings], [10, []]);
  });

  test("an enum takes any letter case", async () => {
    const { structuredContent } = await ibid.call("quick_search", {
      query: "Sloppy",
      time_range: "WEEK",
      format: "Json",
    });
    assert.equal(structuredContent.query, "Sloppy");
    assert.equal(web.requests({ containing: "time_range=week" }).length, 1);
  });

  test("a list may be one comma-separated string", async () => {
    const { results } = await search({ include_domains: "sloppy-1.example, sloppy-2.example" });
    assert.deepEqual(urlsOf(results), urls.slice(1, 3));
  });

  test('a URL may lack its scheme and have spaces around it, and "true" is true', async () => {
    await ibid.json("read_url", { url: urls[0] });
    const page = await ibid.json("read_url", { url: "  sloppy-0.example/canal \n", fresh: "true" });
    assert.deepEqual([page.url, page.cached], [urls[0], false]);
  });

  test("a number out of range is clamped, with a warning", async () => {
    const [many, none] = [await search({ maxResults: 500 }), await search({ maxResults: -3 })];
    assert.deepEqual([many.results.length, none.results.length], [urls.length, 1]);
    assertWarns(many, /maxResults/);
    assertWarns(none, /maxResults/);
    const page = await ibid.json("read_url", { url: urls[0], maxLength: 1 });
    assert.ok(characters(page.content) > 1 && characters(page.content) <= 100);
    assertWarns(page, /maxLength/);
    const job = await startJob(ibid, "Clamped", { maxTurns: 99, words: 5, wait: -1 });
    for (const name of [/maxTurns/, /words/, /wait/]) assertWarns(job, name);
  });

  test("an unknown argument is ignored, with a warning in either format", async () => {
    assertWarns(await search({ flavour: "mint" }), /flavour/);
    assertHas(await ibid.text("quick_search", { query: "Sloppy", flavour: "mint" }), "flavour", urls[0]);
  });
});

describe("unusable arguments are errors that name them", () => {
  const cases = [
    ["web_search", {}, /query/],
    ["quick_search", { query: "   " }, /query/],
    ["quick_search", { query: "a", maxResults: "many" }, /maxResults/],
    ["quick_search", { query: "a", timeRange: "century" }, /timeRange.*week/s],
    ["web_search", { query: "a", mode: "poem" }, /mode.*passages/s],
    ["read_url", {}, /url/],
    ["read_url", { url: "http://" }, /url/],
    ["research", {}, /topic/],
    ["research", { topic: "a", continueFrom: "0".repeat(32) }, /continueFrom|research_result/],
    ["research_result", { id: "unknown" }, /\bid\b/],
    ["research_cancel", {}, /\bid\b/],
  ];
  for (const [tool, values, pattern] of cases) {
    test(`${tool} ${JSON.stringify(values)}`, async () => {
      const { isError, text, structuredContent } = await ibid.call(tool, { ...values, format: "json" });
      assert.deepEqual([isError, structuredContent], [true, undefined]);
      assert.match(text, pattern);
    });
  }
});

describe("limits", () => {
  test("a query may have 2,000 characters, not bytes", async () => {
    assert.deepEqual((await search({ query: "𠀀".repeat(2000) })).results, []);
    assert.match(await ibid.error("web_search", { query: "я".repeat(2001) }), /query.*2,?000/s);
  });

  test("a topic may have 10,000 characters", async () => {
    assert.ok((await startJob(ibid, "я".repeat(10_000))).id);
    assert.match(await ibid.error("research", { topic: "я".repeat(10_001) }), /topic.*10,?000/s);
  });

  test("a body may have 1 MiB", async () => {
    const padded = (size) => JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }).padEnd(size);
    assert.equal((await post(ibid.endpoint, padded(1 << 20))).status, 200);
    const response = await post(ibid.endpoint, padded((1 << 20) + 1));
    assert.equal(response.status, 413);
    assert.match(await response.text(), /1 MiB/);
  });
});

describe("formats", () => {
  const calls = {
    quick_search: { query: "Sloppy" },
    web_search: { query: "Sloppy" },
    read_url: { url: urls[0] },
    research_result: {},
  };
  for (const [tool, values] of Object.entries(calls)) {
    test(`${tool} gives one text block, or the same object twice`, async () => {
      const markdown = await ibid.call(tool, values);
      assert.deepEqual([markdown.content.length, markdown.structuredContent], [1, undefined]);
      const json = await ibid.call(tool, { ...values, format: "json" });
      assert.deepEqual(JSON.parse(json.text), json.structuredContent);
      assert.deepEqual(json.structuredContent.warnings, []);
    });
  }
});

describe("no default reply passes 10,000 tokens", () => {
  async function assertBothFit(tool, values) {
    for (const format of ["markdown", "json"]) assertFits(await ibid.text(tool, { ...values, format }));
  }

  for (const [language, name] of Object.entries({ en: "Bulky", zh: "浩繁", ru: "Громада" })) {
    test(`in ${language}`, async () => {
      const { request } = addTopic(web, name, { language, length: language === "zh" ? 25 : 8 });
      const url = web.page(`https://long.example/${language}`, {
        title: name,
        paragraphs: paragraphs(400, { name, language }),
      });
      await assertBothFit("read_url", { url });
      await assertBothFit("read_url", { url, query: request });
      await assertBothFit("web_search", { query: request });
      await assertBothFit("web_search", { query: request, mode: "summary" });
      await assertBothFit("research", { topic: request, words: 10_000 });
    });
  }

  test("with rare characters and the longest titles, addresses and snippets", async () => {
    const rare = (length, seed) =>
      Array.from({ length }, (_, index) =>
        index % 20 === 19 ? "。" : String.fromCodePoint(0x4e00 + ((seed + index * 7919) % 20_000)),
      ).join("");
    const pages = Array.from({ length: 10 }, (_, seed) =>
      web.page(`https://rare-${seed}.example/${rare(90, seed)}`, {
        keyword: "Rarest",
        title: rare(400, seed),
        snippet: rare(2000, seed),
        paragraphs: Array.from({ length: 40 }, (_, index) => `Rarest ${rare(300, seed * 100 + index)}`),
      }),
    );
    await assertBothFit("quick_search", { query: "Rarest" });
    await assertBothFit("web_search", { query: "Rarest", mode: "passages" });
    await assertBothFit("read_url", { url: pages[0] });
  });

  const scripts = {
    Devanagari: [0x900, 0x80],
    Thai: [0xe01, 0x5a],
    Arabic: [0x621, 0xd0],
    Greek: [0x391, 0x3d],
    Hangul: [0xac00, 11_172],
    "rare Han": [0x9200, 0xd00],
    "extended Han": [0x20000, 0xa000],
    symbols: [0x2190, 0x630],
    emoji: [0x1f300, 0x700],
  };
  for (const [script, [first, count]] of Object.entries(scripts)) {
    test(`with ${script} that forms no words`, async () => {
      let state = first;
      const next = () => {
        state = (state * 48_271) % 0x7fffffff;
        return state % 7 === 0 ? " " : String.fromCodePoint(first + ((state >> 3) % count));
      };
      const noise = (length) => Array.from({ length }, next).join("");
      const keyword = `Noise${first}x`;
      const urls = Array.from({ length: 20 }, (_, index) =>
        web.page(`https://noise-${first}-${index}.example/`, {
          keyword,
          title: noise(200),
          snippet: noise(500),
          paragraphs: Array.from({ length: index ? 2 : 60 }, () => `${keyword} ${noise(300)}`),
        }),
      );
      await assertBothFit("quick_search", { query: keyword, maxResults: 20 });
      await assertBothFit("web_search", { query: keyword, maxResults: 20 });
      await assertBothFit("read_url", { url: urls[0] });
      await assertBothFit("read_url", { url: urls[0], query: keyword });
    });
  }

  test("nor does an error, whatever a site or the caller puts in it", async () => {
    const long = "z9".repeat(60_000);
    for (const location of [`${long}:x`, `https://${long}.example/`, `https://far.example/${long}`]) {
      const url = web.page(`https://lure.example/${location.length}`, { status: 302, body: "", headers: { location } });
      assertFits(await ibid.error("read_url", { url }), 200);
    }
    assertFits(JSON.stringify(await ibid.request("resources/read", { uri: long.slice(0, 10_000) })), 500);
  });

  test("the estimator's table is the vocabulary's", () => {
    assert.ok(readFileSync(TABLE).equals(tokenCosts()), "run node tools/tokens/costs.js");
    assert.ok(readFileSync(LIST, "utf8") === everydayWords(), "run node tools/tokens/words.js");
  });
});
