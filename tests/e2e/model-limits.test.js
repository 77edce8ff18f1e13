// Models that run out of output tokens, and models with a small context.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertHas, assertLacks, assertWarns } from "../support/assertions.js";
import { addQuestion, assertGrounded, bodyOf, research } from "../support/research.js";
import { suite } from "../support/suite.js";
import { addArticles, addTopic, paragraphs } from "../support/topics.js";
import { use, useModelAt } from "../support/web/addresses.js";
import { answer } from "../support/web/faults.js";
import { countWords, roughTokens } from "../support/web/words.js";

const { web, serve } = await suite();

const start = (t, settings) => serve({ ...use.searxng, ...use.llm, ...settings }, { t });
const calls = (containing, kind) => web.requests({ service: "model", kind, containing });
const summarise = (ibid, query) => ibid.json("web_search", { query, mode: "summary" });
const sizeOf = ({ prompt }) => roughTokens(prompt.system + prompt.user);

async function check(ibid, name) {
  const response = await fetch(`${ibid.origin}/check`, { method: "POST", headers: { accept: "application/json" } });
  return (await response.json()).checks.find((entry) => entry.name === name);
}

for (const provider of ["gemini", "claude", "openai", "groq"]) {
  describe(`a model that reasons out of sight, at ${provider}`, () => {
    test("passes the service check", async (t) => {
      assert.equal((await check(await start(t, useModelAt(provider)), "Research model")).status, "ok");
    });

    test("writes a whole summary", async (t) => {
      const name = `Brief${provider}`;
      web.model.script({ containing: name }, (_, content) => ({ reasoning: "Hmm ".repeat(1390), content }));
      const { summary, warnings } = await summarise(await start(t, useModelAt(provider)), addQuestion(web, name));
      assert.deepEqual(warnings, []);
      assertHas(summary, "412 metres", "1931");
    });

    test("writes a whole report, and is given room from then on", async (t) => {
      const name = `Quiet${provider}`;
      const job = await research(await start(t, useModelAt(provider)), addTopic(web, name).request);
      assert.deepEqual([job.status, job.warnings], ["done", []]);
      assert.ok(countWords(bodyOf(job.report)) >= 2000);
      assert.equal(calls(name, "overview").length, 1);
      const billed = calls(name).reduce((sum, { usage }) => sum + (usage?.total_tokens ?? 0), 0);
      assert.deepEqual(
        [job.usage.llmCalls, job.usage.inputTokens + job.usage.outputTokens],
        [calls(name).length, billed],
      );
    });
  });
}

describe("a reply that is cut off", () => {
  const halting = (_, capable) => ({ content: capable.slice(0, -8), finishReason: "length" });

  for (const kind of ["plan", "notes", "review", "outline", "section", "overview"]) {
    test(`every time makes the report partial (${kind})`, async (t) => {
      web.model.script({ kind, containing: `Halt${kind}` }, halting);
      const job = await research(await start(t), addTopic(web, `Halt${kind}`).request);
      assert.equal(job.status, "partial");
      assert.match(job.report, /cut off.*LLM_MODEL/);
      assertGrounded(web, job);
    });
  }

  test("every time is named in a summary, with advice that helps, and drops no result", async (t) => {
    web.model.script({ containing: "Stutter" }, halting);
    const found = await summarise(await start(t, { FILTER_LLM_ENABLED: "true" }), addQuestion(web, "Stutter"));
    assertWarns(found, /unfiltered.*cut off/);
    assertWarns(found, /summary is incomplete.*cut off.*LLM_MODEL/);
    assertLacks(found.warnings.join(), "maxLength");
    assert.equal(found.results.length, 2);
  });

  test("by long reasoning gets still more room", async (t) => {
    web.model.script({ containing: "Deep" }, (_, content) => ({ reasoning: "Hmm ".repeat(12_000), content }));
    const found = await summarise(await start(t, useModelAt("claude")), addQuestion(web, "Deep"));
    assert.deepEqual([found.mode, found.warnings], ["summary", []]);
  });

  test("by its own length gets twice the limit, for that call alone", async (t) => {
    const ibid = await start(t);
    web.model.script({ containing: "Wordy" }, (_, capable) => `${capable}\n`.repeat(1800 / roughTokens(capable)));
    await summarise(ibid, addQuestion(web, "Wordy"));
    await summarise(ibid, addQuestion(web, "Terse"));
    assert.deepEqual(
      [...calls("Wordy", "summary"), ...calls("Terse", "summary")].map(({ json }) => json.max_tokens),
      [1400, 2800, 1400],
    );
  });

  test("gets as much room as the server allows", async (t) => {
    const refusal = answer(400, { error: { message: "max_tokens is too large: this model supports at most 4096." } });
    web.intercept({ service: "model", containing: "Capped" }, (request, response, proceed) =>
      request.json.max_tokens > 4096 ? refusal(request, response) : proceed(),
    );
    const job = await research(await start(t, useModelAt("claude")), addQuestion(web, "Capped"));
    assert.deepEqual([job.status, job.warnings], ["done", []]);
  });
});

describe("a small context", () => {
  test("that truncates a prompt is noticed, fitted and named", async (t) => {
    const ibid = await start(t, useModelAt("ollama"));
    const { request } = addTopic(web, "羊驼", { language: "zh", length: 12 });
    const [found, job] = [await summarise(ibid, request), await research(ibid, request)];
    assert.deepEqual([found.mode, job.status], ["summary", "done"]);
    for (const reply of [found, job]) assertWarns(reply, /2050 tokens.*OLLAMA_CONTEXT_LENGTH.*LLM_CONTEXT_TOKENS/);
    assertGrounded(web, job);
    assert.equal(calls("羊驼").filter((call) => sizeOf(call) > 2050).length, 1);
  });

  test("that truncates a long topic is noticed in a job", async (t) => {
    const { request } = addTopic(web, "长题", { language: "zh" });
    const topic = [request, ...paragraphs(40, { name: "长题", language: "zh" })].join("\n");
    // The capable answer repeats the topic until it is cut off, which would be asked again too.
    const plan = { scope: "narrow", questions: [{ question: request, search: request }] };
    web.model.script({ kind: "plan", containing: "长题" }, () => JSON.stringify(plan));
    const job = await research(await start(t, useModelAt("ollama")), topic);
    assertWarns(job, /OLLAMA_CONTEXT_LENGTH/);
    assert.deepEqual([job.status, calls("长题", "plan").map((call) => sizeOf(call) > 4096)], ["done", [true, false]]);
  });

  const counts = {
    Thrifty: (tokens) => ({ prompt_tokens: Math.round(tokens * 0.55) }),
    Cached: (tokens) => ({ prompt_tokens: Math.max(1, tokens - 1200) }),
    Declared: () => ({ prompt_tokens: 1100, cache_read_input_tokens: 2000 }),
  };
  for (const [name, count] of Object.entries(counts)) {
    test(`is not assumed from a low count (${name})`, async (t) => {
      web.model.script({ containing: name }, (prompt, content) => ({
        content,
        usage: { ...count(sizeOf({ prompt })), completion_tokens: 50 },
      }));
      const ibid = await start(t);
      const { request } = addTopic(web, name);
      for (const query of [request, `${request} again`]) assert.deepEqual((await summarise(ibid, query)).warnings, []);
      assert.equal(calls(`${request} again`, "summary").length, 1);
    });
  }

  for (const [language, name] of Object.entries({ en: "Snug", zh: "狭小", ru: "Тесный" })) {
    test(`that is set holds every prompt, and the user is told, in ${language}`, async (t) => {
      const ibid = await start(t, { LLM_CONTEXT_TOKENS: "1200", FILTER_LLM_ENABLED: "true" });
      const { request } = addTopic(web, name, { language });
      const job = await research(ibid, request);
      assert.equal(job.status, "done");
      assertGrounded(web, job);
      await research(ibid, `${request}\n${paragraphs(12, { name, language }).join("\n")}`, { continueFrom: job.id });
      const found = await summarise(ibid, request);
      assert.deepEqual([found.mode, found.results.length + found.unused.length], ["summary", 10]);
      for (const reply of [job, found]) assertWarns(reply, /left out.*LLM_CONTEXT_TOKENS/);
      for (const call of calls(name)) {
        assert.ok(sizeOf(call) <= 1200 && call.prompt.kind !== "other", `${call.prompt.kind}: ${sizeOf(call)}`);
      }
    });
  }

  test("keeps the sentence that answers", async (t) => {
    const filler = paragraphs(30, { name: "Needle" });
    addArticles(web, "Needle", [[...filler, "Herons nest by the Needle canal in early March."]]);
    const ibid = await start(t, { LLM_CONTEXT_TOKENS: "1000" });
    const topic = "When do herons nest by the Needle canal?";
    assertHas(bodyOf((await research(ibid, topic)).report), "early March");
    assertHas((await summarise(ibid, topic)).summary, "early March");
  });

  test("that refuses a prompt has the setting named", async (t) => {
    const error = { message: "the request exceeds the available context size, try increasing it" };
    web.intercept({ service: "model", containing: "Overfull" }, answer(400, { error }));
    assertWarns(await summarise(await start(t), addQuestion(web, "Overfull")), /LLM_CONTEXT_TOKENS/);
  });
});

test("the service check fails a search that finds nothing", async (t) => {
  const ibid = await start(t, use.tavily);
  const statuses = () => Promise.all(["SearXNG", "Tavily"].map(async (name) => (await check(ibid, name)).status));
  assert.deepEqual(await statuses(), ["ok", "ok"]);
  web.intercept({ containing: "wikipedia" }, answer(200, { results: [] }));
  assert.deepEqual(await statuses(), ["failed", "failed"]);
});
