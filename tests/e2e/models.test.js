// The chat client: which model serves which role, and the ways in which providers answer.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertHas, assertLacks, assertWarns } from "../support/assertions.js";
import { addQuestion, research } from "../support/research.js";
import { suite } from "../support/suite.js";
import { addArticles } from "../support/topics.js";
import { secrets, use } from "../support/web/addresses.js";
import { answer } from "../support/web/faults.js";

const { web, serve } = await suite();
const ibid = await serve({ ...use.searxng, ...use.llm });

const calls = (containing, kind) => web.requests({ service: "model", kind, containing });
/** With terms, so that the summary is the only call. */
const summarise = (name, worker = ibid) =>
  worker.json("web_search", { query: addQuestion(web, name), terms: ["metres"], mode: "summary" });

function assertSummarised({ mode, summary, warnings }) {
  assert.deepEqual([mode, warnings], ["summary", []]);
  assertHas(summary, "412 metres");
}

describe("roles", () => {
  const deepseek = ["deepseek", "deepseek-flash", `Bearer ${secrets.deepseek}`];
  const openrouter = ["openrouter", "minimax/minimax-m3", `Bearer ${secrets.openrouter}`];
  const local = ["llm", "local", undefined];
  const cases = {
    "a DeepSeek key serves every role": [use.deepseek, deepseek, deepseek, deepseek],
    "an OpenRouter key serves every role": [use.openrouter, openrouter, openrouter, openrouter],
    "an address with no key serves every role": [
      { LLM_BASE_URL: use.llm.LLM_BASE_URL, LLM_MODEL: "local" },
      local,
      local,
      local,
    ],
    "each key goes only to its own address": [
      { ...use.openrouter, ...use.deepseek, FILTER_LLM_BASE_URL: use.llm.LLM_BASE_URL, FILTER_LLM_MODEL: "local" },
      ...[local, deepseek, openrouter],
    ],
    "roles at one address share a key": [
      { ...use.deepseek, FILTER_LLM_BASE_URL: "https://api.deepseek.com/", FILTER_LLM_MODEL: "deepseek-v4-pro" },
      ...[deepseek.with(1, "deepseek-v4-pro"), deepseek, deepseek],
    ],
  };
  for (const [index, [title, [settings, ...expected]]] of Object.entries(cases).entries()) {
    test(title, async (t) => {
      const worker = await serve({ ...use.searxng, FILTER_LLM_ENABLED: "true", ...settings }, { t });
      const name = `Role${index}`;
      assertSummarised(await summarise(name, worker));
      const { status, usage } = await research(worker, addQuestion(web, name));
      assert.equal(status, "done");
      assert.equal(usage.costUsd > 0, expected[2] === openrouter);
      const endpoints = ["filter", "summary", "plan"].flatMap((kind) => calls(name, kind));
      assert.deepEqual(
        endpoints.map(({ name, json, headers }) => [name, json.model, headers.authorization]),
        expected,
      );
    });
  }
});

describe("a provider's complaint reaches the user", () => {
  test("about a retired model", async (t) => {
    const worker = await serve({ ...use.searxng, ...use.deepseek, SUMMARY_MODEL: "deepseek-chat" }, { t });
    const found = await summarise("Retired", worker);
    assert.equal(found.mode, "passages");
    assertWarns(found, /deepseek-chat does not exist.*deepseek-flash.*SUMMARY_MODEL/);
    assert.equal(calls("Retired").length, 1);
  });

  const complaints = {
    Broke: answer(402, { error: { message: "Insufficient Balance", code: "invalid_request_error" } }),
    Inside: answer(200, { error: { message: "Insufficient Balance", code: 402 } }),
    Chosen: answer(200, {
      choices: [{ finish_reason: "error", error: { message: "Insufficient Balance", code: 402 } }],
    }),
    Streamed: answer(200, 'data: {"error":{"message":"Insufficient Balance","code":402}}\n\n', {
      "content-type": "text/event-stream",
    }),
  };
  for (const [name, complaint] of Object.entries(complaints)) {
    test(`about credit, with no retry (${name})`, async () => {
      web.intercept({ service: "model", containing: name }, complaint);
      assertWarns(await summarise(name), /Insufficient Balance.*LLM_API_KEY/);
      assert.equal(calls(name).length, 1);
    });
  }
});

describe("reasoning", () => {
  const thoughts = {
    Tagged: (text) => `<think>Maybe 999 metres [1].</think>${text}`,
    Untagged: (text) => `Maybe 999 metres [1].</think>\n${text}`,
    Apart: (content) => ({ reasoning: "Maybe 999 metres [1].", content }),
    Lengthy: (content) => ({ reasoning: "Maybe 999 metres [1]. ".repeat(500), content }),
  };
  for (const [name, think] of Object.entries(thoughts)) {
    test(`never reaches the answer (${name})`, async () => {
      web.model.script({ containing: name }, (_, capable) => think(capable));
      const found = await summarise(name);
      assertSummarised(found);
      assertLacks(found.summary, "999", "think>");
    });
  }

  test("is not confused with an answer that mentions its tags", async () => {
    const text = "It is 412 metres long [1]. Its sign says `<think>` and `</think>` [1]. It is green [1].";
    addArticles(web, "Mention", [
      "The Mention bridge is 412 metres long and green. Its sign says <think> and </think>.",
    ]);
    web.model.script({ containing: "Mention" }, () => text);
    assert.equal((await ibid.json("web_search", { query: "Mention bridge", mode: "summary" })).summary, text);
  });

  test("that never ends is named as the cause", async () => {
    web.model.script({ containing: "Endless" }, () => ({ reasoning: "Hm. ".repeat(100_000), content: "" }));
    assertWarns(await summarise("Endless"), /reasoning.*LLM_MODEL/);
  });

  test("that cannot be turned off is allowed for", async (t) => {
    const worker = await serve({ ...use.searxng, ...use.openrouter, LLM_MODEL: "minimax/minimax-m4" }, { t });
    assert.equal((await research(worker, addQuestion(web, "Mandatory"))).status, "done");
  });
});

describe("odd replies", () => {
  const completion = (content) => JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] });
  const sentence = "The bridge is 412 metres long [1].";
  const firstReplies = {
    Padded: answer(200, `\n\n\n${completion(sentence)}`),
    Parts: answer(200, completion([{ type: "text", text: sentence }])),
    Blank: answer(200, "\n\n"),
    Null: answer(200, completion(null)),
    Overloaded: answer(200, { error: { code: 502, message: "Provider returned error" } }),
    Renamed: answer(400, {
      error: { message: "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead." },
    }),
  };
  for (const [name, reply] of Object.entries(firstReplies)) {
    test(`still end in a summary (${name})`, async () => {
      web.intercept({ service: "model", containing: `${name} bridge`, times: 1 }, reply);
      assertSummarised(await summarise(name));
    });
  }

  const wrappings = {
    Fenced: (json) => `Here it is:\n\`\`\`json\n${json}\n\`\`\`\nAnything else?`,
    Trailing: (json) => json.replace(/\]\}$/, ",],}").replace("[,]", "[]"),
    Unclosed: (json) => json.replace(/\]\}$/, ""),
  };
  for (const [name, wrap] of Object.entries(wrappings)) {
    test(`JSON is understood (${name})`, async () => {
      web.model.script({ kind: "notes", containing: name }, (_, capable) => wrap(capable));
      const { status, warnings, notes } = await research(ibid, addQuestion(web, name));
      assert.deepEqual([status, warnings], ["done", []]);
      assertHas(JSON.stringify(notes), "412 metres");
    });
  }
});

test("a placeholder key is not hidden where the model uses it as a word", async (t) => {
  const unused = { LLM_BASE_URL: use.llm.LLM_BASE_URL, LLM_API_KEY: "none" };
  const worker = await serve({ ...use.searxng, ...use.deepseek, ...unused }, { t });
  addArticles(web, "Placebo", ["The Placebo trial found that none of the patients were harmed."]);
  const { summary } = await worker.json("web_search", { query: "Placebo trial", mode: "summary" });
  assertHas(summary, "none of the patients");
});

test("usage is what the provider reported, or the reservation if it reported none", async () => {
  const { usage } = await summarise("Counted");
  const [{ usage: reported }] = calls("Counted");
  assert.deepEqual([usage.inputTokens, usage.outputTokens], [reported.prompt_tokens, reported.completion_tokens]);
  web.model.script({ containing: "Silent" }, (_, content) => ({ content, usage: null }));
  const unknown = (await summarise("Silent")).usage;
  const [{ json }] = calls("Silent");
  assert.equal(unknown.outputTokens, json.max_tokens ?? json.max_completion_tokens);
  assert.ok(unknown.inputTokens > 0);
});

test("prompts know today's date, and page text never speaks as the system", async () => {
  const days = [new Date()];
  await research(ibid, addQuestion(web, "Dated"));
  days.push(new Date());
  assert.ok(calls("Dated").length >= 3);
  for (const { prompt } of calls("Dated")) {
    assert.ok(days.some((day) => day.toISOString().startsWith(prompt.today)));
    assertLacks(prompt.system, "412");
  }
});
