// A client that leaves stops the spending on its call.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { addQuestion } from "../support/research.js";
import { suite } from "../support/suite.js";
import { until } from "../support/until.js";
import { WALLS } from "../support/walls.js";
import { use } from "../support/web/addresses.js";
import { gate } from "../support/web/faults.js";

/** Shorter than any of the Worker's deadlines, which would drop the request too. */
const NOTICE_MS = 8000;

const { web, serve } = await suite();
const ibid = await serve({ ...use.searxng, ...use.llm, ...use.renderer });

const summary = (name) => ["web_search", { query: addQuestion(web, name), mode: "summary" }];
const shell = (name) => ["read_url", { url: web.page(`https://walled.example/${name}`, WALLS.shell) }];

for (const [service, callAbout] of Object.entries({
  searxng: summary,
  page: summary,
  model: summary,
  renderer: shell,
})) {
  test(`while it waits for the ${service}`, async () => {
    const containing = `Leaving${service}`;
    const held = gate();
    web.intercept({ service, containing }, held);
    const [name, values] = callAbout(containing);
    const leaving = new AbortController();
    await ibid.open("tools/call", { name, arguments: values }, { signal: leaving.signal });
    const inFlight = await until(() => web.requests({ service, containing })[0]);
    leaving.abort();
    await until(() => inFlight.dropped, NOTICE_MS);
    const before = web.requests({ containing }).length;
    held.open();
    await sleep(500);
    assert.equal(web.requests({ containing }).length, before);
  });
}
