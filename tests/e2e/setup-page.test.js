// The set-up page, in Chromium.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertHas, assertLacks } from "../support/assertions.js";
import { assertFitsPhone, assertLockedDown, launchBrowser, submit, visit } from "../support/browser.js";
import { addQuestion, research } from "../support/research.js";
import { accessKeys, keys, suite } from "../support/suite.js";
import { secrets, use } from "../support/web/addresses.js";

const CLIENT_NAMES = ["Claude Code", "Claude Desktop", "claude.ai", "ChatGPT", "Cursor", "VS Code", "Codex"];
const CHECK = 'form[action^="/check"] button';

const { web, serve } = await suite();
const settings = { ...use.searxngWithLogin, ...use.llm, ...use.renderer, TAVILY_API_KEY: "tvly-mistyped-key" };
const local = await serve(settings);
const shared = await serve({ ...settings, ACCESS_KEYS: accessKeys() }, { key: keys.first });
const browser = await launchBrowser();
after(() => browser.close());

const deleteButton = (page) => page.locator("button", { hasText: /delete/i }).first();

async function signIn(page, key) {
  await page.fill("[name=key]", key);
  await submit(page, page.locator("form:has([name=key]) button"));
  return page.content();
}

test("anyone gets the set-up for each client, with this server's address", async (t) => {
  const { page, response, complaints } = await visit(t, browser, shared.origin);
  assertHas(await page.textContent("body"), ...CLIENT_NAMES, shared.endpoint);
  const objects = (await page.locator("pre").allTextContents()).filter((text) => text.trim().startsWith("{"));
  assert.ok(objects.length >= 2);
  for (const text of objects) assertHas(JSON.stringify(JSON.parse(text)), "ibid");
  assertLacks(await page.content(), "llm.example", "proxy.example");
  assertLockedDown(response);
  assert.deepEqual(complaints, []);
  await assertFitsPhone(page);
});

test("a local user checks each service, only on request, and is told the fix", async (t) => {
  const { page } = await visit(t, browser, local.origin);
  assertHas(await page.innerText("body"), "SearXNG", "Tavily", "scripted");
  assert.deepEqual(web.requests(), []);
  await submit(page, page.locator(CHECK));
  assert.deepEqual(
    new Set(web.requests().map(({ service }) => service)),
    new Set(["searxng", "tavily", "model", "renderer"]),
  );
  assert.match(await page.innerText("body"), /401.*TAVILY_API_KEY/);
  assertLacks(await page.content(), ...Object.values(secrets), settings.TAVILY_API_KEY);
});

test("checks need a sign-in, and cannot be set off by another site", async () => {
  const before = web.requests().length;
  const check = (worker, origin) =>
    fetch(`${worker.origin}/check`, { method: "POST", headers: { origin }, redirect: "manual" });
  assert.equal((await check(shared, shared.origin)).ok, false);
  assert.equal((await check(local, "https://other.example")).status, 403);
  assert.equal(web.requests().length, before);
});

test("signing in shows one's own use and reports, and keeps the key from scripts", async (t) => {
  const own = await research(shared, addQuestion(web, "Mine"));
  const others = await research(shared.as(keys.second), addQuestion(web, "Theirs"));
  const { page } = await visit(t, browser, shared.origin);
  assertLacks(await signIn(page, "wrong-key-0123456789"), own.id);
  const html = await signIn(page, keys.first);
  assertHas(html, own.id, own.topic);
  assertLacks(html + page.url(), others.id, keys.first);
  assert.match(await page.innerText("body"), /\b1\b\D+2,?000/);
  const cookies = await page.context().cookies();
  assert.ok(cookies.length > 0 && cookies.every(({ httpOnly, sameSite }) => httpOnly && sameSite !== "None"));
  assertLacks(JSON.stringify(cookies), keys.first);
});

test("a report is deleted by its owner alone", async (t) => {
  const { id, reportUrl, topic } = await research(shared, addQuestion(web, "Doomed"));
  const [{ page: owner }, { page: other }] = [
    await visit(t, browser, shared.origin),
    await visit(t, browser, shared.origin),
  ];
  await signIn(owner, keys.first);
  await signIn(other, keys.second);
  const form = await deleteButton(owner).evaluate((button) => button.form.outerHTML);
  assertHas(form, id);
  await other.$eval("body", (body, html) => body.insertAdjacentHTML("afterbegin", html), form);
  await submit(other, deleteButton(other));
  assert.equal((await fetch(reportUrl)).status, 200);

  await owner
    .locator("summary", { hasText: /delete/i })
    .first()
    .click();
  await submit(owner, deleteButton(owner));
  assertLacks(await owner.content(), id);
  assert.equal((await fetch(reportUrl)).status, 404);
  await shared.error("research_result", { id });
  assert.notEqual((await research(shared, topic)).id, id);
});
