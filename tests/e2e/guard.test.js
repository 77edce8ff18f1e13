// Which addresses a page read may reach. Every private one here is a spelling of the stand-in's own.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, assertLacks, urlsOf } from "../support/assertions.js";
import { research } from "../support/research.js";
import { suite } from "../support/suite.js";
import { use } from "../support/web/addresses.js";

const { web, serve } = await suite();
const ibid = await serve({ BLOCKED_DOMAINS: "banned.example, mixed.example/private" });
const allowing = await serve({ ALLOW_PRIVATE_HOSTS: "127.0.0.1" });

const article = { title: "Inside", paragraphs: ["For staff only."] };
const redirect = (location) =>
  web.page(`https://hop.example/${crypto.randomUUID()}`, { status: 302, body: "", headers: { location } });
const refresh = (target) =>
  web.page(`https://hop.example/${crypto.randomUUID()}`, {
    body: `<meta http-equiv="refresh" content="0; url=${target}">`,
  });

const SPELLINGS =
  "127.0.0.1 127.1 2130706433 0x7f.0.0.1 0177.0.0.1 127.0.0.1. ①②⑦.0.0.1 %31%32%37.0.0.1 [::ffff:127.0.0.1] localhost LOCALHOST. app.localhost";

for (const host of SPELLINGS.split(" ")) {
  test(`${host} is refused, also behind a redirect or a refresh`, async () => {
    const url = `http://${host}:${web.port}/refused`;
    for (const way of [url, redirect(new URL(url).href), refresh(new URL(url).href)]) {
      assertHas(await ibid.error("read_url", { url: way }), "ALLOW_PRIVATE_HOSTS");
    }
    assert.deepEqual(web.requests({ containing: "/refused" }), []);
  });
}

test("a refresh to a public page is followed", async () => {
  const url = web.page("https://moved.example/", article);
  assert.equal((await ibid.json("read_url", { url: refresh(url) })).url, url);
});

test("ALLOW_PRIVATE_HOSTS opens the listed host and no other", async () => {
  const url = web.page("/allowed", article);
  assertHas(await allowing.text("read_url", { url }), "For staff only.");
  assertHas(await allowing.text("read_url", { url: url.replace("http://", "") }), "For staff only.");
  assertHas(await allowing.error("read_url", { url: url.replace("127.0.0.1", "localhost") }), "ALLOW_PRIVATE_HOSTS");
});

test("only http and https are read", async () => {
  for (const url of ["ftp://files.example/a", `file://${import.meta.filename}`, "data:text/html,hello"]) {
    assert.match(await ibid.error("read_url", { url }), /https?\b/);
    assert.match(await ibid.error("read_url", { url: redirect(url) }), /https?\b/);
  }
});

test("BLOCKED_DOMAINS are never read", async () => {
  for (const address of [
    "https://banned.example/",
    "https://www.banned.example./",
    "https://mixed.example/private/a",
  ]) {
    const url = web.page(address, article);
    assertHas(await ibid.error("read_url", { url }), "BLOCKED_DOMAINS");
    assertHas(await ibid.error("read_url", { url: redirect(url) }), "BLOCKED_DOMAINS");
    assert.deepEqual(web.requests({ containing: url }), []);
  }
  assertHas(await ibid.text("read_url", { url: web.page("https://mixed.example/public", article) }), "For staff only.");
});

test("a password in an address is not repeated", async () => {
  const { text } = await ibid.call("read_url", { url: "https://reader:open-sesame@login.example/" });
  assertLacks(text + ibid.logs.join(), "open-sesame");
});

test("BLOCKED_DOMAINS holds for the address that a GitHub file is really read from", async (t) => {
  const worker = await serve({ BLOCKED_DOMAINS: "raw.githubusercontent.com" }, { t });
  const raw = web.page("https://raw.githubusercontent.com/owner/repo/main/a.md", article);
  const url = "https://github.com/owner/repo/blob/main/a.md";
  for (const way of [url, redirect(url)]) assertHas(await worker.error("read_url", { url: way }), "BLOCKED_DOMAINS");
  assert.deepEqual(web.requests({ containing: raw }), []);
});

test("includeDomains holds after a redirect, in a search and in a job", async (t) => {
  const worker = await serve(use.searxng, { t });
  const say = (text) => ({ title: "Strayed", paragraphs: [`The Strayed weir is ${text}.`] });
  const moved = (url, location) =>
    web.page(url, { keyword: "Strayed", title: "Strayed", status: 302, body: "", headers: { location } });
  const away = moved(
    "https://trusted.example/a",
    web.page("https://elsewhere.example/", { ...say("unsafe"), keyword: "-" }),
  );
  moved("https://trusted.example/b", web.page("https://docs.trusted.example/", { ...say("sound"), keyword: "-" }));
  const includeDomains = ["trusted.example"];
  const found = await worker.json("web_search", { query: "Strayed weir", includeDomains });
  assert.deepEqual(urlsOf(found.unread), [away]);
  assertHas(found.unread[0].reason, "elsewhere.example", "includeDomains");
  for (const reply of [found, await research(worker, "Strayed weir", { includeDomains })]) {
    assertHas(JSON.stringify(reply), "weir is sound");
    assertLacks(JSON.stringify(reply), "unsafe");
  }
});

test("a host that does not exist is called that, and not an outage", async (t) => {
  const error = await ibid.error("read_url", { url: "https://mistyped.invalid/" });
  assertHas(error, "mistyped.invalid was not found");
  assertLacks(error, "later");
  const worker = await serve({ SEARXNG_BASE_URL: "https://searx.invalid" }, { t });
  assertHas(await worker.error("quick_search", { query: "weir" }), "was not found", "SEARXNG_BASE_URL");
});
