// A trap in the sandbox ends one page. One in the main instance ends the open calls at once, and no job.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas } from "../support/assertions.js";
import { addQuestion, finished, holdAt, startJob } from "../support/research.js";
import { messagesOf, modernRequest, post } from "../support/rpc.js";
import { accessKeys, keys, suite } from "../support/suite.js";
import { addArticles } from "../support/topics.js";
import { until } from "../support/until.js";
import { use } from "../support/web/addresses.js";
import { gate } from "../support/web/faults.js";

const { web, serve } = await suite();
const ibid = await serve({ ...use.searxng, ...use.llm, ACCESS_KEYS: accessKeys() }, { key: keys.first });
const other = ibid.as(keys.second);

const large = web.page("https://files.example/large.txt", {
  body: "Плотина держит воду. ".repeat(150_000),
  headers: { "content-type": "text/plain; charset=utf-8" },
});

/** Starts a job of the other key's, and holds it at its model call. */
async function heldJob(name) {
  const writing = holdAt(web, "notes", name);
  const { id } = await startJob(other, addQuestion(web, name));
  await writing.reached();
  return { id, open: writing.open };
}

/** Adds a page that does not answer until it is opened. */
function heldPage(name) {
  const [url] = addArticles(web, name, [`The ${name} lock lifts boats by eleven metres.`]);
  const loading = gate();
  web.intercept({ service: "page", containing: url }, loading);
  return { url, open: loading.open, asked: () => until(() => web.requests({ service: "page", containing: url })[0]) };
}

test("a trap in the sandbox fails its own page alone", async () => {
  const job = await heldJob("Halden");
  const page = heldPage("Osprey");
  const concurrent = other.text("read_url", { url: page.url });
  await page.asked();

  await ibid.exhaust("sandboxes");
  assertHas(await ibid.error("read_url", { url: large }), "crashed");

  page.open();
  job.open();
  assertHas(await concurrent, "eleven metres");
  assert.equal((await finished(other, job.id)).status, "done");
  assertHas(await ibid.text("read_url", { url: large }), "Плотина");
});

test("a page is not failed for what earlier ones left in the sandbox", async (t) => {
  const worker = await serve({}, { t });
  await worker.text("read_url", { url: addArticles(web, "Earlier", ["A short page."])[0] });
  await worker.exhaust("sandbox");
  assertHas(await worker.text("read_url", { url: large }), "Плотина");
});

for (const name of ["Tern", "Skua"]) {
  test(`a trap in the main instance fails the open calls, and the ${name} job goes on`, async () => {
    const job = await heldJob(name);
    const [streamed, plain] = [heldPage(`${name}1x`), heldPage(`${name}2x`)];
    const streams = await Promise.all([
      other.open("tools/call", { name: "read_url", arguments: { url: streamed.url } }),
      other.open("tools/call", { name: "research_result", arguments: { id: job.id, wait: 600 } }),
    ]);
    const { body, headers } = modernRequest("tools/call", { name: "read_url", arguments: { url: plain.url } });
    const authorization = `Bearer ${keys.second}`;
    const unstreamed = post(ibid.endpoint, body, { ...headers, authorization, accept: "application/json" });
    await Promise.all([streamed.asked(), plain.asked()]);

    await ibid.exhaust("main");
    const trapping = ibid.open("tools/call", { name: "read_url", arguments: { url: large, maxLength: 1_000_000 } });

    // Nothing that they wait for has been opened, and a deadline would have given a result, not an error.
    for (const response of [...streams, await unstreamed, await trapping]) {
      assertHas((await messagesOf(response)).at(-1).error.message, "crashed", "Try again");
    }
    job.open();
    streamed.open();
    assert.equal((await finished(other, job.id)).status, "done");
    assertHas(await other.text("read_url", { url: streamed.url }), "eleven metres");
  });
}
