// web_search: its three modes, the filter, the checked summary, and pages that cannot be read.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertHas, assertLacks, assertWarns, characters, citationsIn, urlsOf } from "../support/assertions.js";
import { suite } from "../support/suite.js";
import { assertFits } from "../support/tokens.js";
import { addArticles, addTopic, paragraphs } from "../support/topics.js";
import { until } from "../support/until.js";
import { use } from "../support/web/addresses.js";
import { answer, delay, faults, gate } from "../support/web/faults.js";
import { numbered } from "../support/web/prompts.js";

const { web, serve } = await suite();
const ibid = await serve({ ...use.searxng, ...use.llm });
const filtering = await serve({ ...use.searxng, ...use.llm, FILTER_LLM_ENABLED: "true" });
const modelless = await serve(use.searxng);

const contentOf = ({ results }) => results.map(({ content }) => content).join("");

/** Three pages of `length` paragraphs, with `fact` in the middle of the second. */
function addHaystack(name, fact, length, language = "en") {
  const filler = (seed) => paragraphs(length, { name, language, seed });
  return addArticles(web, name, [filler(1), filler(2).toSpliced(length / 2, 0, fact), filler(3)]);
}

describe("modes", () => {
  test("short pages come whole, without their menus or a model", async () => {
    const texts = [1, 2].map((seed) => paragraphs(3, { name: "Whole", seed }));
    const urls = addArticles(web, "Whole", texts);
    const found = await ibid.json("web_search", { query: "Whole canal", terms: ["lock"] });
    assert.deepEqual([found.mode, urlsOf(found.results), found.unread], ["pages", urls, []]);
    assertHas(contentOf(found), ...texts.flat());
    assertLacks(contentOf(found), "Subscribe now", "Privacy policy");
    assert.deepEqual([found.usage.searches, found.usage.pagesRead, found.usage.llmCalls], [1, 2, 0]);
  });

  const needles = [
    ["en", "Needle", "When do herons nest on the Needle canal?", "Grey herons nest beside the weir in early March."],
    ["zh", "针尖", "针尖运河的苍鹭什么时候筑巢？", "苍鹭每年三月初在堰边筑巢。"],
    ["ru", "Игла", "Когда гнездится цапля на канале Игла?", "Серые цапли гнездятся у плотины в начале марта."],
  ];
  for (const [language, name, query, fact] of needles) {
    test(`longer pages give the passage that answers, in ${language}`, async () => {
      addHaystack(name, fact, 20, language);
      const found = await ibid.json("web_search", { query, maxLength: 1000 });
      assert.deepEqual([found.mode, found.usage.llmCalls], ["passages", 1], "one call, for terms");
      assertHas(found.results.find(({ url }) => url.includes("-1.")).content, fact);
      assert.ok(characters(contentOf(found)) <= 1000);
    });

    test(`a summary cites the page that answers, in ${language}`, async () => {
      const found = await ibid.json("web_search", { query, mode: "summary" });
      assert.deepEqual([found.mode, found.usage.llmCalls, found.warnings], ["summary", 2, []]);
      assertHas(found.summary, fact.slice(0, -1));
      assertHas(found.results[citationsIn(found.summary)[0] - 1].content, fact);
    });
  }

  test("past MAX_CONTENT_LENGTH a model summarises, and with no model passages remain", async () => {
    const fact = "Otters returned to the weir in 2019.";
    const urls = addHaystack("Vast", fact, 60);
    const query = "When did otters return to the Vast weir?";
    const found = await ibid.json("web_search", { query });
    assert.equal(found.mode, "summary");
    assert.ok(characters(found.summary + contentOf(found)) <= 10_000);
    assertHas(await ibid.text("web_search", { query }), found.summary, fact, urls[1]);
    for (const passages of [
      await modelless.json("web_search", { query }),
      await ibid.json("web_search", { query, mode: "passages" }),
    ]) {
      assert.deepEqual([passages.mode, passages.summary], ["passages", undefined]);
      assertHas(contentOf(passages), fact);
    }
    assertWarns(await modelless.json("web_search", { query, mode: "summary" }), /SUMMARY_API_KEY|OPENROUTER_API_KEY/);
  });

  test("maxLength is a hard cap in every mode", async () => {
    addTopic(web, "Capped");
    for (const mode of ["auto", "passages", "summary"]) {
      for (const maxLength of [100, 777, 5000]) {
        const found = await ibid.json("web_search", { query: "Capped canal locks", mode, maxLength });
        assert.ok(characters((found.summary ?? "") + contentOf(found)) <= maxLength, `${mode} ${maxLength}`);
      }
    }
  });

  test("long pages that barely match leave the room to a short one that answers", async () => {
    const keepers = ["Abel", "Bram", "Cora", "Dina", "Egon", "Fern"];
    const record = (keeper, index) =>
      `Keeper ${index + 1} of the Tomes canal was named ${keeper} Quimby, who was hired by the county in ${1801 + index * 9} and stayed at the post beside the upper gates for the rest of a long working life, raising a family there and writing a diary that the town museum still keeps.`;
    const long = [0, 1, 2, 3].map((seed) => paragraphs(900, { name: "Tomes", seed }));
    addArticles(web, "Tomes", [...long, keepers.map(record)]);
    const found = await ibid.json("web_search", { query: "keeper named Tomes canal", mode: "passages" });
    assert.deepEqual(found.unread, []);
    assertHas(contentOf(found), ...keepers.map(record));
  });

  test("very long addresses cost results, with a warning, and not the content", async () => {
    const path = encodeURI("Обзорканалаиегоисториивдевятнадцатомвеке_".repeat(4).slice(0, 150));
    for (let seed = 0; seed < 10; seed += 1) {
      web.page(`https://sprawling-${seed}.example/${path}`, {
        keyword: "Адрес",
        title: "Канал Адрес",
        paragraphs: paragraphs(3, { name: "Адрес", language: "ru", seed }),
        status: seed % 3 === 0 ? 200 : 403,
      });
    }
    const { text, structuredContent: found } = await ibid.call("web_search", { query: "канал Адрес", format: "json" });
    assertFits(text);
    assertWarns(found, new RegExp(`${10 - found.results.length} results with very long addresses`));
    assertLacks(found.warnings.join(), "Nothing in the pages");
    assertHas(contentOf(found), "о канале Адрес");
  });

  test("when nothing matches, it says so and gives the openings", async () => {
    const text = paragraphs(40);
    web.page("https://unrelated.example/", { keyword: "Zebras", title: "Locks", paragraphs: text });
    const found = await ibid.json("web_search", { query: "Zebras" });
    assertWarns(found, /match/i);
    assertHas(contentOf(found), text[0]);
  });

  test("a reprint is dropped, but not text with another number or a negation", async () => {
    const claim = (words) =>
      `The harbour council said on Monday that the Echo ferry ${words} across the strait this summer.`;
    const claims = ["will carry 300 cars", "will carry 300 cars", "will carry 450 cars", "will not carry 300 cars"];
    addArticles(web, "Echo", claims.map(claim));
    const content = contentOf(await ibid.json("web_search", { query: "Echo ferry cars", mode: "passages" }));
    for (const words of claims) assert.equal(content.split(words).length - 1, 1, words);
  });
});

describe("pages that cannot be read", () => {
  test("keep their snippets and are listed with the reason", async () => {
    const urls = addArticles(web, "Patchy", [
      "Patchy fog is due.",
      "Patchy rain is due.",
      "Patchy snow is due.",
      "Patchy hail is due.",
    ]);
    web.intercept({ containing: urls[1] }, answer(404, "Gone"));
    web.intercept({ containing: urls[3] }, faults.hangBeforeHeaders);
    const found = await ibid.json("web_search", { query: "Patchy" });
    assert.deepEqual(urlsOf(found.unread), [urls[1], urls[3]]);
    assertHas(found.unread[0].reason, "404");
    assertHas(contentOf(found), "fog", "rain", "snow", "hail");
    assertHas(await ibid.text("web_search", { query: "Patchy" }), "404", "Patchy rain");
  });

  test("name the queue if they were never asked for", async () => {
    addArticles(web, "Stalled", paragraphs(20));
    web.intercept({ service: "page", containing: "Stalled" }, faults.hangBeforeHeaders);
    const { unread } = await ibid.json("web_search", { query: "Stalled", maxResults: 20 });
    const untried = unread.filter(({ url }) => web.requests({ service: "page", containing: url }).length === 0);
    assert.ok(untried.length > 0);
    for (const { reason } of untried) assertHas(reason, "queued");
  });

  test("include a result at a private address", async () => {
    const url = web.page("/intranet", { keyword: "Intranet", title: "Intranet", paragraphs: ["Staff only."] });
    assertHas((await ibid.json("web_search", { query: "Intranet" })).unread[0].reason, "ALLOW_PRIVATE_HOSTS");
    assert.deepEqual(web.requests({ containing: url }), []);
  });

  test("include those that do not fit one invocation's requests", async () => {
    for (const url of addTopic(web, "Hops").urls) {
      web.page(`${url}/////`, { title: "Hops", paragraphs: [`Hops end at ${url}.`] });
      web.intercept({ containing: url, times: 5 }, (request, response) =>
        answer(302, "", { location: `${request.url}/` })(request, response),
      );
    }
    const found = await ibid.json("web_search", { query: "Hops", maxResults: 18 });
    assert.equal(found.results.length, 18);
    assert.match(found.unread.at(-1).reason, /requests/);
    assert.deepEqual([web.requests({ containing: "Hops" }).length, web.busiestInvocation], [50, 50]);
  });
});

test("pages are read in parallel, six waiting for headers at a time", async () => {
  addTopic(web, "Crowded");
  const filter = { service: "page", containing: "Crowded" };
  const held = gate();
  web.intercept(filter, held);
  const search = ibid.json("web_search", { query: "Crowded" });
  await until(() => web.requests(filter).length >= 6);
  await sleep(300);
  assert.equal(web.requests(filter).length, 6);
  held.open();
  assert.deepEqual((await search).unread, []);
});

describe("six pages that never answer", { concurrency: true }, () => {
  async function addHanging(name, maxResults, from) {
    addArticles(
      web,
      name,
      Array.from({ length: maxResults }, (_, seed) => paragraphs(3, { name, seed })),
    );
    const search = { query: `${name} canal`, maxResults };
    const hanging = urlsOf((await ibid.json("quick_search", search)).results).slice(from, from + 6);
    for (const url of hanging) web.intercept({ service: "page", containing: url }, faults.hangBeforeHeaders);
    return { search, hanging };
  }

  test("do not keep the pages behind them from being read", async () => {
    const { search, hanging } = await addHanging("Blocking", 10, 0);
    const found = await ibid.json("web_search", search);
    assert.deepEqual([urlsOf(found.unread), found.usage.pagesRead], [hanging, 4]);
  });

  test("do not keep the summary from being asked for", async () => {
    const { search, hanging } = await addHanging("Trailing", 20, 14);
    const found = await ibid.json("web_search", { ...search, mode: "summary" });
    assert.deepEqual([found.mode, urlsOf(found.unread)], ["summary", hanging]);
  });
});

test("pages that are all slow are not all given up for each other", async () => {
  addArticles(web, "Sluggish", paragraphs(10, { name: "Sluggish" }));
  web.intercept({ service: "page", containing: "Sluggish" }, delay(5000));
  const { usage } = await ibid.json("web_search", { query: "Sluggish canal" });
  assert.ok(usage.pagesRead >= 5, `${usage.pagesRead} pages read`);
});

describe("the summary is checked", () => {
  async function summarised(name, content) {
    addArticles(web, name, [`The ${name} dam holds 1,500,000 litres. It is run with \`sluice --open\` each morning.`]);
    web.model.script({ kind: "summary", containing: name }, () => content);
    return ibid.json("web_search", { query: `${name} dam`, mode: "summary" });
  }

  test("links, images and unknown sources never pass", async () => {
    const { summary } = await summarised(
      "Linked",
      "The dam holds water [1][9]. See [this](https://lure.example/a), www.lure.example and ![it](https://lure.example/b.png) [1].",
    );
    assertLacks(summary, "lure.example", "![");
    assert.deepEqual(new Set(citationsIn(summary)), new Set([1]));
  });

  test("a figure may be written another way", async () => {
    assert.doesNotMatch((await summarised("Reworded", "The dam holds 1.5 million litres [1].")).summary, /unverified/i);
  });

  const inventions = { Figure: "It holds 2,700,000 litres [1].", Code: "It is run with `sluice --force` [1]." };
  for (const [name, invention] of Object.entries(inventions)) {
    test(`an invented ${name.toLowerCase()} is marked`, async () => {
      const { summary } = await summarised(`Invented${name}`, `The dam is run each morning [1]. ${invention}`);
      assert.equal(summary.match(/unverified/gi)?.length, 1, summary);
    });
  }

  test("a figure must be in the sentence that is cited, and the reader is given the result's number", async () => {
    addArticles(web, "Pointed", [["The Pointed dam is 40 metres high.", "Its canal has 17 locks and 12 gates."]]);
    web.model.script({ kind: "summary", containing: "Pointed" }, ({ sources }) => {
      const [dam, canal] = ["40 metres", "17 locks"].map((it) =>
        numbered(sources).find(({ text }) => text.includes(it)),
      );
      return `The dam has 12 gates [${dam.number}]. The canal has 17 locks [${canal.number}][${dam.number}].`;
    });
    const { summary } = await ibid.json("web_search", { query: "Pointed dam canal", mode: "summary" });
    assert.equal(summary, "The dam has 12 gates [1] [unverified]. The canal has 17 locks [1].");
  });

  test("one that cites nothing gives way to passages", async () => {
    const found = await summarised("Uncited", "Dams are among the oldest structures that people have built.");
    assert.equal(found.mode, "passages");
    assertWarns(found, /summary/);
  });
});

describe("the filter", () => {
  function addMixed(name) {
    const [relevant] = addArticles(web, name, [`The ${name} kiln fires porcelain.`]);
    const stray = web.page(`https://stray.example/${name.length}`, {
      keyword: name,
      title: "Socks",
      paragraphs: ["Socks on sale."],
    });
    return [relevant, stray];
  }

  test("is off by default, and drops what is irrelevant when on", async () => {
    const urls = addMixed("Sorted");
    assert.deepEqual(urlsOf((await ibid.json("web_search", { query: "Sorted kiln" })).results), urls);
    assert.deepEqual(urlsOf((await filtering.json("web_search", { query: "Sorted kiln" })).results), [urls[0]]);
  });

  for (const [name, reply] of Object.entries({
    Rambling: "Well, it depends.",
    Overzealous: '{"topic":"news","keep":[]}',
  })) {
    test(`is ignored, with a warning, when ${name.toLowerCase()}`, async () => {
      const urls = addMixed(name);
      web.model.script({ kind: "filter", containing: name }, () => reply);
      const found = await filtering.json("web_search", { query: `${name} kiln` });
      assert.deepEqual(urlsOf(found.results), urls);
      assertWarns(found, /filter/);
    });
  }

  test("may be slow only if LLM_TIMEOUT_SECONDS allows it", async (t) => {
    const settings = { ...use.searxng, ...use.llm, FILTER_LLM_ENABLED: "true", LLM_TIMEOUT_SECONDS: "120" };
    const patient = await serve(settings, { t });
    const urls = addMixed("Ponderous");
    web.intercept({ kind: "filter", containing: "Ponderous" }, delay(11_000));
    const search = (worker) => worker.json("web_search", { query: "Ponderous kiln" });
    const [hurried, waited] = await Promise.all([filtering, patient].map(search));
    assert.deepEqual(urlsOf(hurried.results), urls);
    assertWarns(hurried, /LLM_TIMEOUT_SECONDS/);
    assert.deepEqual([urlsOf(waited.results), waited.warnings], [[urls[0]], []]);
  });

  test("picks the summary's template", async () => {
    const folder = join(import.meta.dirname, "../../prompts/summary");
    const topics = readdirSync(folder).flatMap((file) => (file === "frame.md" ? [] : file.replace(".md", "")));
    assert.equal(topics.length, 9);
    addMixed("Themed");
    for (const topic of topics) {
      const query = `Themed kiln ${topic}`;
      web.model.script({ kind: "filter", containing: query }, () => JSON.stringify({ topic, keep: [1] }));
      assert.equal((await filtering.json("web_search", { query, mode: "summary" })).topic, topic);
      const [{ prompt }] = web.requests({ kind: "summary", containing: query });
      assertHas(prompt.system, readFileSync(join(folder, `${topic}.md`), "utf8").trim());
    }
  });
});
