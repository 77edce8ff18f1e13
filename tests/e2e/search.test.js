// quick_search: the providers, the filters, fallback, and failures that explain themselves.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertHas, assertLacks, assertWarns, urlsOf } from "../support/assertions.js";
import { suite } from "../support/suite.js";
import { addArticles, addTopic } from "../support/topics.js";
import { use } from "../support/web/addresses.js";
import { answer, faults } from "../support/web/faults.js";
import { searxngBody } from "../support/web/searxng.js";

const { web, serve } = await suite();
const searxng = await serve({ ...use.searxngWithLogin, ...use.llm, BLOCKED_DOMAINS: "banned.example" });
const both = await serve({ ...use.searxng, ...use.tavily });
const keyless = await serve({});

const sent = (service, containing) => web.requests({ service, containing });

function listing(query, urls, unresponsive) {
  const hits = urls.map((url) => ({ url, title: `Result ${url}` }));
  return web.intercept({ service: "searxng", containing: query }, answer(200, searxngBody(hits, unresponsive)));
}

describe("results", () => {
  for (const [provider, ibid] of Object.entries({ searxng, tavily: both })) {
    test(`${provider} gives titles, addresses, snippets and dates, and nothing is read`, async () => {
      const query = `Dated-${provider}`;
      const page = { title: "Tide tables", snippet: "High water at noon.", published: "2025-03-11" };
      const url = web.page(`https://tides.example/${provider}`, { keyword: query, ...page });
      assert.deepEqual(await ibid.json("quick_search", { query }), {
        query,
        provider,
        results: [{ url, ...page }],
        warnings: [],
      });
      assertHas(await ibid.text("quick_search", { query }), url, ...Object.values(page));
      assert.deepEqual([...sent("page", url), ...sent("model", query)], []);
    });
  }

  test("Chinese and Russian queries arrive intact", async () => {
    for (const query of ["灯塔 & 潮汐", "маяк + прилив"]) {
      const urls = addArticles(web, query, [query]);
      assert.deepEqual(urlsOf((await searxng.json("quick_search", { query })).results), urls);
    }
  });

  test("no results is an answer, not an error", async () => {
    assert.match(await searxng.text("quick_search", { query: "Unheard" }), /no results|nothing/i);
  });

  test("duplicates, unusable entries and blocked domains are dropped", async () => {
    const kept = ["https://twice.example/a", "https://twice.example/a?page=2"];
    const same = [
      "https://twice.example/a#top",
      "https://twice.example/a?utm_source=feed",
      "http://www.twice.example/a/",
    ];
    listing("Twice", [kept[0], ...same, null, "javascript:void(0)", "https://news.banned.example/", kept[1]]);
    assert.deepEqual(urlsOf((await searxng.json("quick_search", { query: "Twice" })).results), kept);
  });
});

describe("filters", () => {
  const listed = [
    "https://code.example/owner/repo/issues/1",
    "https://code.example/owner/repository",
    "https://docs.code.example/guide",
    "https://barcode.example/",
  ];
  listing("Domains", listed);
  const cases = [
    ["a domain covers its subdomains", { includeDomains: ["code.example"] }, [0, 1, 2]],
    ["a path covers whole segments", { includeDomains: ["code.example/owner/repo"] }, [0]],
    ["a domain may be written as an address", { includeDomains: ["https://Docs.Code.example/"] }, [2]],
    ["an excluded domain takes its subdomains along", { excludeDomains: ["code.example"] }, [3]],
    ["exclusion wins", { includeDomains: ["code.example"], excludeDomains: ["code.example/owner"] }, [2]],
  ];
  for (const [name, filters, kept] of cases) {
    test(name, async () => {
      const { results } = await searxng.json("quick_search", { query: "Domains", ...filters });
      assert.deepEqual(
        urlsOf(results),
        kept.map((index) => listed[index]),
      );
    });
  }

  test("enough results remain after filtering", async () => {
    const { urls } = addTopic(web, "Plenty");
    const excludeDomains = urls.slice(0, 8).map((url) => `${new URL(url).host}/canal`);
    for (const ibid of [searxng, both]) {
      assert.deepEqual(
        urlsOf((await ibid.json("quick_search", { query: "Plenty", excludeDomains })).results),
        urls.slice(8),
      );
    }
  });

  test("language and time range reach each provider in a form that it takes", async () => {
    const filters = { query: "Recent", language: "zh-Hans", timeRange: "month" };
    await searxng.json("quick_search", filters);
    const { searchParams } = sent("searxng", "Recent")[0].url;
    assert.match(searchParams.get("language"), /^zh/);
    assert.equal(searchParams.get("time_range"), "month");
    assert.equal((await both.json("quick_search", filters)).provider, "tavily");
    assert.equal(sent("tavily", "Recent")[0].json.time_range, "month");
  });

  test("Tavily gets a region only with Chinese", async () => {
    for (const [language, code] of Object.entries({ zh: "zh-cn", "zh-Hant": "zh-tw", "en-GB": "en", ru: "ru" })) {
      const query = `Region ${language}.`;
      assert.equal((await both.json("quick_search", { query, language })).provider, "tavily");
      assert.equal(sent("tavily", query)[0].json.language, code);
    }
  });
});

describe("SearXNG", () => {
  test("is asked in Russian or Chinese for such a query, and otherwise in all languages", async () => {
    const languages = {
      "высота Эльбруса": "ru",
      泰山有多高: "zh",
      "Who founded 字节跳动?": "all",
      "висота Говерли в Україні": "all",
      東京のおすすめのラーメン屋はどこですか: "all",
    };
    for (const [query, language] of Object.entries(languages)) {
      await searxng.json("quick_search", { query });
      assert.equal(sent("searxng", query)[0].url.searchParams.get("language"), language, query);
    }
  });

  test("its infobox from Wikipedia is a result", async () => {
    const page = { title: "Ладога", snippet: "Озеро в Карелии." };
    const url = web.page("https://ru.wikipedia.org/wiki/Ladoga", { keyword: "Ладога", ...page });
    const others = addArticles(web, "Ладога", ["Рыбалка."]);
    const { results } = await searxng.json("quick_search", { query: "Ладога" });
    assert.deepEqual([results[0], urlsOf(results)], [{ url, ...page }, [url, ...others]]);
  });

  test("its answers with an address are results, listed once and filtered", async () => {
    const [listed, fresh] = ["https://listed.example/", "https://fresh.example/"];
    const answers = [listed, fresh, "https://banned.example/"].map((url) => ({ url, answer: "It is 42." }));
    const infoboxes = [{ infobox: "Unsafe", id: "javascript:void(0)", urls: [{ url: null }] }];
    const body = { ...searxngBody([{ url: listed, title: "Listed" }]), answers, infoboxes };
    web.intercept({ service: "searxng", containing: "Answered" }, answer(200, body));
    assert.deepEqual((await searxng.json("quick_search", { query: "Answered" })).results, [
      { url: fresh, title: "It is 42.", snippet: "It is 42." },
      { url: listed, title: "Listed", snippet: "It is 42." },
    ]);
  });

  test("a reply of more than 1 MiB is refused, and a long refusal keeps its status", async () => {
    const padding = "x".repeat(2 << 20);
    web.intercept({ containing: "Swollen" }, answer(200, { results: [], padding }));
    assertHas(await searxng.error("quick_search", { query: "Swollen" }), "1 MiB", "SEARXNG_BASE_URL");
    web.intercept({ containing: "Verbose" }, answer(403, padding));
    assertHas(await searxng.error("quick_search", { query: "Verbose" }), "search.formats");
  });

  test("its commands stay plain words", async () => {
    await searxng.json("quick_search", { query: "!!g Commands !important :hover <3" });
    const query = sent("searxng", "Commands")[0].url.searchParams.get("q");
    assertHas(query, "important", "hover");
    assert.doesNotMatch(query, /(^|\s)[!:<]/);
  });

  const refusals = [
    ["JSON switched off", answer(403, "<h1>Forbidden</h1>"), /search\.formats/],
    ["a login wanted", answer(401, "<h1>Unauthorized</h1>"), /SEARXNG_BASE_URL/],
    ["a redirect", answer(302, "", { location: "https://elsewhere.example/" }), /redirect/],
    ["the limiter", faults.tooManyRequests, /limiter/],
  ];
  for (const [name, refusal, pattern] of refusals) {
    test(`${name} is explained, and the query goes nowhere else`, async () => {
      web.intercept({ service: "searxng", containing: name }, refusal);
      assert.match(await searxng.error("quick_search", { query: name }), pattern);
      assert.deepEqual([...sent("tavily", name), ...sent("page", "elsewhere")], []);
    });
  }

  test("some blocked engines are named beside the results", async () => {
    listing("Partly", ["https://partly.example/"], [["brave", "too many requests"]]);
    const found = await searxng.json("quick_search", { query: "Partly" });
    assert.equal(found.results.length, 1);
    assertWarns(found, /brave/);
  });

  test("all engines blocked is an error, and is not cached", async () => {
    const urls = addArticles(web, "Wholly", ["Back again."]);
    const mend = listing("Wholly", [], Object.entries({ google: "Suspended: CAPTCHA", bing: "timeout" }));
    assertHas(await searxng.error("quick_search", { query: "Wholly" }), "google", "CAPTCHA", "bing");
    mend();
    assert.deepEqual(urlsOf((await searxng.json("quick_search", { query: "Wholly" })).results), urls);
  });
});

describe("Tavily", () => {
  test("is keyless when nothing is configured", async () => {
    const urls = addArticles(web, "Keyless", ["No account needed."]);
    assert.deepEqual(urlsOf((await keyless.json("quick_search", { query: "Keyless" })).results), urls);
    assert.equal(sent("tavily", "Keyless")[0].headers["x-tavily-access-mode"], "keyless");
  });

  test("the keyless cap names the settings and relays no sales talk", async () => {
    const error = { code: "hourly_cap_reached", message: "Cap reached", next_actions: ["Pay at https://pay.example"] };
    web.intercept({ containing: "Capped" }, answer(429, { error }));
    const text = await keyless.error("quick_search", { query: "Capped" });
    assertHas(text, "TAVILY_API_KEY", "SEARXNG_BASE_URL");
    assertLacks(text, "pay.example");
  });

  test("a query that is too long for it is shortened, with a warning", async () => {
    assertWarns(await keyless.json("quick_search", { query: "длинный запрос ".repeat(60) }), /400/);
  });

  for (const status of [401, 432, 433]) {
    test(`a ${status} names the key, is not retried, and SearXNG answers`, async () => {
      const query = `Refusal-${status}`;
      const urls = addArticles(web, query, ["Found anyway."]);
      web.intercept({ service: "tavily", containing: query }, answer(status, { detail: { error: "Refused" } }));
      const found = await both.json("quick_search", { query });
      assert.deepEqual([found.provider, urlsOf(found.results)], ["searxng", urls]);
      assertWarns(found, status === 401 ? /TAVILY_API_KEY/ : /credits.*TAVILY_API_KEY/);
      assert.equal(sent("tavily", query).length, 1);
    });
  }
});

describe("with both providers", () => {
  test("web_search asks SearXNG first, and Tavily when that fails", async () => {
    addArticles(web, "Order", ["Order is kept."]);
    assert.equal((await both.json("web_search", { query: "Order kept" })).provider, "searxng");
    web.intercept({ service: "searxng", containing: "Order lost" }, faults.wrongShape);
    const found = await both.json("web_search", { query: "Order lost" });
    assert.equal(found.provider, "tavily");
    assertWarns(found, /SearXNG/);
  });

  test("the error names both when both fail", async () => {
    web.intercept({ containing: "Neither" }, faults.wrongShape);
    assertHas(await both.error("quick_search", { query: "Neither" }), "SearXNG", "Tavily");
  });
});
