// Terms, whole units, literal queries and views, through the official client.

import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { assertHas, assertLacks, assertWarns, urlsOf } from "../support/assertions.js";
import { connect } from "../support/clients.js";
import { suite } from "../support/suite.js";
import { addArticles, paragraphs } from "../support/topics.js";
import { until } from "../support/until.js";
import { use } from "../support/web/addresses.js";
import { faults, gate } from "../support/web/faults.js";

const { web, serve } = await suite();
const [modelless, modelled] = [await serve(use.searxng), await serve({ ...use.searxng, ...use.llm })];
const client = await connect(modelless.endpoint);
after(() => client.close());

const json = async (name, given) =>
  (await client.callTool({ name, arguments: { ...given, format: "json" } })).structuredContent;
const markdown = async (name, given) => (await client.callTool({ name, arguments: given })).content[0].text;

const ANSWER = "An automatic checkpoint makes an occasional commit slower.";
const TERMS = ["automatic checkpoint", "commit", "fsync"];
const filler = (name, seed, count = 60) => paragraphs(count, { name, seed });
const addHaystack = (name, count) =>
  addArticles(web, name, [filler(name, 1), filler(name, 2, count).toSpliced(40, 0, ANSWER)]);
const contentOf = ({ results }) => results.map(({ content }) => content).join("");

describe("terms", () => {
  const [, url] = addHaystack("Stalls");

  test("they find what the query's words do not, in whatever form a model sends them", async () => {
    for (const terms of [TERMS, TERMS.join(", "), JSON.stringify(TERMS), [...TERMS, 1000]]) {
      const found = await json("read_url", { url, query: "почему запись тормозит", terms, maxLength: 300 });
      assert.deepEqual([found.passages.map(({ text }) => text.includes(ANSWER)), found.warnings], [[true], []]);
    }
    assertHas((await json("read_url", { url, terms: TERMS, maxLength: 300 })).content, ANSWER);
    assertWarns(await json("read_url", { url, query: "почему запись тормозит" }), /another language/);
  });

  test("they reach no search engine, and a page with nothing to add is no result", async () => {
    const found = await json("web_search", { query: "Stalls spikes", terms: TERMS, maxLength: 150 });
    assertHas(contentOf(found), ANSWER);
    assert.deepEqual([urlsOf(found.results), found.unused.length], [[url], 1]);
    assertLacks(JSON.stringify(web.requests({ service: "searxng" }).map(({ url, body }) => [url, body])), "fsync");
  });

  test("they find it in a page too long to be kept whole", async () => {
    addHaystack("Lengthy", 4000);
    assertHas(contentOf(await json("web_search", { query: "Lengthy spikes", terms: TERMS })), ANSWER);
  });

  const ask = (query, more) => modelled.json("web_search", { query, mode: "passages", maxLength: 300, ...more });

  test("a model supplies them only when the caller gives none", async (t) => {
    addHaystack("Guessed");
    t.after(web.model.script({ kind: "terms", containing: "Guessed" }, () => JSON.stringify({ terms: TERMS })));
    const held = gate();
    t.after(web.intercept({ service: "searxng", containing: "Guessed" }, held));
    const asking = ask("Guessed spikes");
    await until(() => web.requests({ kind: "terms", containing: "Guessed" }).length === 1);
    held.open();
    assertHas(contentOf(await asking), ANSWER);
    assert.equal((await ask("Guessed jumps", { terms: TERMS })).usage.llmCalls, 0);
  });

  test("a model that fails or never answers changes nothing", async (t) => {
    for (const [name, handler] of [
      ["Failing", faults.serverError],
      ["Silent", faults.hangBeforeHeaders],
    ]) {
      addHaystack(name);
      t.after(web.intercept({ kind: "terms", containing: name }, handler));
      const given = { query: `${name} checkpoint`, mode: "passages", maxLength: 300 };
      const [found, plain] = [await modelled.json("web_search", given), await json("web_search", given)];
      assert.deepEqual([found.results, found.warnings], [plain.results, plain.warnings]);
    }
  });
});

describe("one page", () => {
  const steps = [
    "Shut the sluice",
    "Unbolt the impeller",
    "Brush the shaft",
    "Fit the new impeller",
    "Open the sluice",
  ];
  const markup = `<h2>Repairs</h2><p>Work in this order:</p>
    <ol>${steps.map((step) => `<li>${step}, and write the time in the station's log.</li>`).join("")}</ol>
    <dl><dt><code>SOLE</code></dt><dd><p>Conflicts with all other modes.</p></dd><dt><code>IDLE</code></dt><dd>Waits.</dd></dl>
    <p>Call <a href="/os"><code>os.fork()</code></a> <b>before</b> you use <code>#&gt;&gt;</code> on a path.</p>
    <script type="application/ld+json">{"@type":"Article","author":{"name":"Pump Desk"},"dateModified":"2026-03-04"}</script>`;
  const url = web.page("https://pumps.example/", { title: "Pumps", paragraphs: filler("Pumps", 3), markup });

  test("a procedure comes whole, or its missing steps can be read at the offset that the reply gives", async () => {
    assertHas((await json("read_url", { url, query: "impeller" })).content, ...steps);
    const { content } = await json("read_url", { url, query: "impeller", maxLength: 290 });
    const [, offset] = content.match(/\(steps 1, 3, 5 missing: see offset (\d+)\)/);
    assertHas((await json("read_url", { url, offset: Number(offset) })).content, ...steps);
  });

  test("a definition comes with its term", async () => {
    assertHas(await markdown("read_url", { url, query: "conflicts", maxLength: 100 }), "`SOLE`", "all other modes");
  });

  test("quoted text is counted across markup", async () => {
    for (const quote of ["Call os.fork() before you use #>> on", "#>>"]) {
      const found = await json("read_url", { url, query: `"${quote}"` });
      assert.deepEqual([found.matches, found.warnings], [1, []]);
    }
    const absent = await json("read_url", { url, query: '"use a spoon"' });
    assert.deepEqual([absent.matches, absent.passages], [0, []]);
    assertWarns(absent, /Nothing on the page matches/);
  });

  test("what the main content lacks is sought in the full view, whose offsets the reply then gives", async () => {
    for (const query of ["privacy", 'impeller "Privacy policy"']) {
      const found = await json("read_url", { url, query });
      assertWarns(found, /view=full/);
      const { offset, text } = found.passages.at(-1);
      const there = await json("read_url", { url, view: "full", offset, version: found.version });
      assertHas(text, "Privacy policy");
      assertHas(there.content, "Privacy policy");
    }
  });

  test("facts stand under the title, and the views differ as they say", async () => {
    assert.match(await markdown("read_url", { url }), /# Pumps\n\nauthor: Pump Desk · updated: 2026-03-04\n\n/);
    const [main, text, full, links] = await Promise.all(
      ["main", "text", "full", "links"].map((view) => json("read_url", { url, view, maxLength: 100000 })),
    );
    assert.ok(main.omitted > 0 && full.omitted === undefined);
    assertHas(main.content, "/os)");
    assertLacks(text.content, "/os)", "Subscribe now");
    assertHas(full.content, "Subscribe now", steps[0]);
    assertHas(links.content, "[Privacy policy](", "/os)");
  });
});
