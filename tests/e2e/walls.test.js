// Bot checks, login walls and JavaScript shells: recognised, then read through a browser if one is configured.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, assertLacks } from "../support/assertions.js";
import { suite } from "../support/suite.js";
import { paragraphs } from "../support/topics.js";
import { WALLS } from "../support/walls.js";
import { use } from "../support/web/addresses.js";
import { answer } from "../support/web/faults.js";

const { web, serve } = await suite();
const plain = await serve({});
const extracting = await serve({ ...use.tavily, ALLOW_PRIVATE_HOSTS: "127.0.0.1" });
const rendering = await serve({ ...use.renderer, ...use.tavily, ALLOW_PRIVATE_HOSTS: "127.0.0.1" });

const add = (page) => web.page(`https://walled.example/${crypto.randomUUID()}`, page);
const sent = (service, containing) => web.requests({ service, containing });

for (const [name, wall] of Object.entries(WALLS)) {
  test(`${name} is an error that names the settings, and is not cached`, async () => {
    const url = add(wall);
    assertHas(await plain.error("read_url", { url }), "RENDER_URL", "TAVILY_API_KEY");
    assert.deepEqual(sent("tavily", url), []);
    web.page(url, { title: "Open", paragraphs: ["The wall is gone."] });
    assertHas(await plain.text("read_url", { url }), "The wall is gone.");
  });
}

test("a long article about CAPTCHAs is content", async () => {
  const opening = "Verify you are human, the CAPTCHA says, and asks you to enable JavaScript and cookies to continue.";
  const url = add({ title: "Just a moment: a history of the CAPTCHA", paragraphs: [opening, ...paragraphs(12)] });
  assertHas(await plain.text("read_url", { url }), opening);
});

test("the renderer runs a shell's script, and goes before Tavily", async () => {
  const [text] = paragraphs(1);
  const script = `document.getElementById("root").innerHTML = "<h1>Built</h1><p>${text} <a href=/next>Read on</a></p>"`;
  web.page("https://walled.example/app.js", { body: script, headers: { "content-type": "text/javascript" } });
  const url = add(WALLS.shell);
  assertHas(await rendering.text("read_url", { url }), text, "https://walled.example/next");
  assert.equal((await rendering.json("read_url", { url })).cached, true);
  assert.deepEqual([sent("renderer", url).length, sent("tavily", url).length], [1, 0]);
});

test("a wall that stands in the renderer too is an error", async () => {
  const url = add(WALLS.login);
  assertLacks(await rendering.error("read_url", { url }), "Forgot");
  assert.equal(sent("renderer", url).length, 1);
});

test("with no renderer, Tavily extracts the page or says that it could not", async () => {
  const url = add({ ...WALLS.botCheck, extracted: "# Tides\n\nHigh water is at noon." });
  assertHas(await extracting.text("read_url", { url }), "High water is at noon.");
  assertHas(await extracting.error("read_url", { url: add(WALLS.botCheck) }), "Tavily");
});

test("a private host is sent to neither", async () => {
  const url = web.page("/private-shell", WALLS.shell);
  for (const ibid of [rendering, extracting]) assert.match(await ibid.error("read_url", { url }), /private/);
  assert.deepEqual([...sent("renderer", url), ...sent("tavily", url)], []);
});

test("each route of an app is a page of its own", async () => {
  const [text] = paragraphs(1);
  const script = `document.title = "At " + location.hash; document.getElementById("root").innerHTML = "<p>${text}</p>"`;
  web.page("https://routed.example/app.js", { body: script, headers: { "content-type": "text/javascript" } });
  const app = web.page("https://routed.example/", WALLS.shell);
  for (const cached of [false, true]) {
    for (const route of ["#/install", "", "#/api", "#tab=2"]) {
      const page = await rendering.json("read_url", { url: app + route });
      assert.deepEqual(
        [page.title, page.url, page.cached, page.warnings],
        [`At ${route}`.trim(), app + route, cached, []],
      );
    }
  }
});

test("while the renderer's free plan is at its limit, Tavily reads the page", async (t) => {
  web.renderer.isOnFreePlan = true;
  t.after(() => {
    web.renderer.isOnFreePlan = false;
  });
  await rendering.call("read_url", { url: add(WALLS.shell) });
  const url = add({ ...WALLS.shell, extracted: "# Tides\n\nLow water is at six." });
  assertHas(await rendering.text("read_url", { url }), "Low water is at six.");
  assert.deepEqual([sent("renderer", url).length, sent("tavily", url).length], [1, 1]);
});

test("with no Tavily, the renderer's limit is named, and not its address", async (t) => {
  const url = add(WALLS.shell);
  const spent = { success: false, errors: [{ code: 2001, message: "Browser time limit exceeded for today" }] };
  web.intercept({ service: "renderer", containing: url }, answer(429, spent, { "retry-after": "7200" }));
  const error = await (await serve(use.renderer, { t })).error("read_url", { url });
  assertHas(error, "10 minutes a day", "TAVILY_API_KEY");
  assertLacks(error, "RENDER_URL");
});

test("a rendered page of 9 MB stays out of the main instance", async (t) => {
  const url = add(WALLS.shell);
  const result = `<title>Ж</title>${`<p>${paragraphs(100).join("<p>")}`.repeat(180)}`;
  web.intercept({ service: "renderer", containing: url }, answer(200, { success: true, result }));
  const worker = await serve(use.renderer, { t });
  assert.ok((await worker.json("read_url", { url })).totalLength > 8e6);
  const { memory } = await (await fetch(`${worker.origin}/health`)).json();
  assert.ok(memory.main < 16 << 20, `${memory.main} bytes`);
});
