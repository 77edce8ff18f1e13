// Cookies last for one read's redirects, and go only where they belong.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas } from "../support/assertions.js";
import { suite } from "../support/suite.js";
import { paragraphs } from "../support/topics.js";
import { send } from "../support/web/http.js";
import { articleHtml } from "../support/web/pages.js";

const { web, serve } = await suite();
const ibid = await serve({});

const article = articleHtml({ title: "On eels", paragraphs: ["Eels spawn in the Sargasso Sea.", ...paragraphs(4)] });
const hop = (url, location, cookies = []) =>
  web.page(url, { status: 302, body: "", headers: { location, "set-cookie": cookies } });
const cookiesSentTo = (url) =>
  web
    .requests()
    .filter((request) => request.url.href === url)
    .map((request) => request.headers.cookie);

test("a journal that sends its reader through another host and back is read, and then forgotten", async () => {
  const url = "https://www.journal.example/articles/eels";
  const identity = hop("https://idp.journal.example/authorize", "https://tracker.example/hop", [
    "pass=granted; Domain=journal.example; Path=/; Secure; HttpOnly",
    "own=idp; Path=/",
  ]);
  const stranger = hop("https://tracker.example/hop", url, ["pass=forged; Domain=journal.example; Path=/"]);
  const cookies = ["visit=1; Expires=Wed, 21 Oct 2099 07:28:00 GMT; Path=/", "other=2; Path=/account"];
  web.page(url, {
    handler: (request, response) =>
      request.headers.cookie
        ? send(response, 200, article)
        : send(response, 303, "", { location: identity, "set-cookie": cookies }),
  });

  for (const _ of [1, 2]) assertHas(await ibid.text("read_url", { url, fresh: true }), "Sargasso");
  const once = [undefined, "visit=1; pass=granted"];
  assert.deepEqual(cookiesSentTo(url), [...once, ...once]);
  assert.deepEqual([...cookiesSentTo(identity), ...cookiesSentTo(stranger)], Array(4).fill(undefined));
});

test("a page may set a cookie and redirect to itself", async () => {
  const url = "https://self.example/paper";
  web.page(url, {
    handler: (request, response) =>
      request.headers.cookie === "seen=yes"
        ? send(response, 200, article)
        : send(response, 302, "", { location: url, "set-cookie": "seen=yes" }),
  });
  assertHas(await ibid.text("read_url", { url }), "Sargasso");
});

test("a secure cookie stays off plain http, and a flood of cookies stays small", async () => {
  const end = web.page("http://flood.example/end", { body: article });
  const flood = Array.from({ length: 30 }, (_, number) => `c${number}=${"x".repeat(900)}`);
  const url = hop("https://flood.example/start", end, [...flood, "secret=1; Secure", "last=1"]);
  assertHas(await ibid.text("read_url", { url }), "Sargasso");
  const [sent] = cookiesSentTo(end);
  assert.ok(sent.length <= 8000 && sent.endsWith("last=1") && !sent.includes("secret"), sent);
});
