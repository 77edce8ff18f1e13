// No key or URL password reaches a reply, a log or the cache, even when a service quotes it back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, assertLacks } from "../support/assertions.js";
import { addQuestion, research } from "../support/research.js";
import { accessKeys, keys, suite } from "../support/suite.js";
import { until } from "../support/until.js";
import { WALLS } from "../support/walls.js";
import { secrets, use } from "../support/web/addresses.js";
import { answer, faults } from "../support/web/faults.js";
import { searxngBody } from "../support/web/searxng.js";

const HIDDEN = [...Object.values(secrets), ...Object.values(keys), btoa(`ibid:${secrets.searxng}`)];

const { web, serve } = await suite();
const services = { ...use.searxngWithLogin, ...use.tavily, ...use.openrouter, ...use.deepseek, ...use.renderer };
const ibid = await serve({ ...services, ACCESS_KEYS: accessKeys(), LOG_LEVEL: "debug" }, { key: keys.first });

const quoting = (status, body) => (request, response) =>
  answer(status, body(`Refused ${request.headers.authorization}`))(request, response);

const troubles = {
  Healthy: (_request, _response, proceed) => proceed(),
  Quoted: quoting(401, (message) => ({ error: { message } })),
  Inside: quoting(200, (message) => ({
    error: { message, code: 403 },
    ...searxngBody([{ url: "https://a.example/", title: "A" }], [["engine", message]]),
  })),
  Refused: faults.refused,
};

for (const [name, trouble] of Object.entries(troubles)) {
  test(`replies hold no secret (${name})`, async () => {
    const query = addQuestion(web, name);
    const url = web.page(`https://walled.example/${name}`, WALLS.shell);
    web.intercept(
      { service: "renderer", containing: name },
      name === "Healthy" ? answer(200, { success: true, result: "<p>Shown.</p>" }) : trouble,
    );
    web.intercept({ service: "model", containing: name }, trouble);
    for (const service of ["searxng", "tavily"]) web.intercept({ service, containing: `${name} search` }, trouble);
    const [job, ...replies] = await Promise.all([
      research(ibid, query),
      ibid.call("quick_search", { query: `${name} search` }),
      ibid.call("web_search", { query: `${name} search` }),
      ibid.call("web_search", { query, mode: "summary" }),
      ibid.call("read_url", { url }),
    ]);
    assertLacks(JSON.stringify([job, replies, await (await fetch(job.reportUrl)).text()]), ...HIDDEN);
  });
}

test("nor do the logs or KV", async () => {
  await until(async () => (await ibid.kv()).cache.length > 0);
  assertHas(ibid.logs.join(), "SearXNG", "Tavily", "renderer", "model");
  assertLacks(ibid.logs.join() + JSON.stringify(await ibid.kv()), ...HIDDEN);
});

test("each secret went to its own service alone", () => {
  const owners = { "searxng-login": HIDDEN.at(-1) };
  assert.ok(web.requests({ service: "page" }).length > 0);
  for (const { name, headers, text } of web.requests()) {
    const own = owners[name] ?? secrets[name];
    assertLacks(JSON.stringify(headers) + text, ...HIDDEN.filter((secret) => secret !== own));
  }
});
