// read_url: kinds of document, paging, passages and limits.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { assertHas, assertLacks, assertWarns, characters } from "../support/assertions.js";
import { pdf } from "../support/pdf.js";
import { suite } from "../support/suite.js";
import { paragraphs } from "../support/topics.js";
import { articleHtml } from "../support/web/pages.js";

const { web, serve } = await suite();
const ibid = await serve({});

const add = (page) => web.page(`https://reading.example/docs/${crypto.randomUUID()}`, page);
const file = (type, body, headers = {}) => add({ body, headers: { "content-type": type, ...headers } });
const read = (url, values) => ibid.json("read_url", { url, ...values });

describe("documents", () => {
  test("an article becomes Markdown, without its menus or hidden text", async () => {
    const markup = `<h2>Opening the gate</h2><p>First read <a href="../safety">the safety notes</a> with care.</p>
      <p style="display:none">Hidden words.</p><ul><li>Close the paddles<ul><li>Both of them</li></ul></li></ul>
      <pre><code class="language-python">if full:\n    open_gate()</code></pre>
      <table><tr><th>Lock</th><th>Rise</th></tr><tr><td>North</td><td>3 m</td></tr></table>`;
    const url = add({ title: "Working a lock", published: "2024-05-06", paragraphs: paragraphs(2), markup });
    const page = await read(url);
    assert.deepEqual([page.url, page.title, page.offset, page.nextOffset], [url, "Working a lock", 0, null]);
    assert.match(page.published, /^2024-05-06/);
    assert.equal(page.totalLength, characters(page.content));
    assert.ok(Date.parse(page.fetchedAt) > 0);
    assertHas(
      page.content,
      "## Opening the gate",
      "(https://reading.example/safety)",
      "```python\nif full:\n    open_gate()\n```",
    );
    assert.match(page.content, /\| *North *\| *3 m *\|/);
    assert.match(page.content, /^ +[-*] Both of them/m);
    assertLacks(page.content, "Hidden words", "Subscribe now", "Privacy policy");
    assertHas(await ibid.text("read_url", { url }), "Working a lock", url, "open_gate()");
  });

  const feed = "<rss><channel><title>Notices</title><item><title>Lock closed</title></item></channel></rss>";
  const html = articleHtml({ title: "Packed", paragraphs: ["The text was compressed."] });
  const kinds = {
    "plain text": [file("text/plain", "a <b> c\n  indented"), "a <b> c\n  indented"],
    Markdown: [file("text/markdown", "# Title\n\nSome *stress*."), "Some *stress*."],
    JSON: [file("application/json", '{"depth":"4 m"}'), "4 m"],
    CSV: [file("text/csv", "lock,rise\nNorth,3"), "North"],
    RSS: [file("application/rss+xml", feed), "Lock closed"],
    PDF: [file("application/pdf", pdf("The lock was rebuilt in stone.")), "rebuilt in stone"],
    "an unlabelled PDF": [file("application/octet-stream", pdf("The weir was rebuilt in oak.")), "rebuilt in oak"],
    "windows-1251": [file("text/html; charset=windows-1251", Buffer.from("3c703ecff0e8e2e5f2", "hex")), "Привет"],
    GBK: [file("text/html; charset=gbk", Buffer.from("3c703ec4e3bac3", "hex")), "你好"],
    gzip: [file("text/html", gzipSync(html), { "content-encoding": "gzip" }), "was compressed"],
    brotli: [file("text/html", brotliCompressSync(html), { "content-encoding": "br" }), "was compressed"],
  };
  for (const [kind, [url, expected]] of Object.entries(kinds)) {
    test(`${kind} is read`, async () => assertHas((await read(url)).content, expected));
  }

  test("Markdown is asked for, under an honest name", async () => {
    const url = file("text/plain", "Hello.");
    await read(url);
    const [{ headers }] = web.requests({ containing: url });
    assertHas(headers.accept, "text/markdown");
    assertHas(headers["user-agent"], "Ibid");
  });

  test("a GitHub file view gives the file", async () => {
    web.page("https://raw.githubusercontent.com/owner/repo/main/a.py", {
      body: "print(1)",
      headers: { "content-type": "text/plain" },
    });
    assertHas((await read("https://github.com/owner/repo/blob/main/a.py")).content, "print(1)");
  });

  test("an error status or a binary file is an error that says what was found", async () => {
    for (const status of [403, 404, 500]) {
      assertHas(
        await ibid.error("read_url", { url: add({ status, title: "Sorry", paragraphs: paragraphs(2) }) }),
        String(status),
      );
    }
    const image = file("image/png", Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"));
    assert.match(await ibid.error("read_url", { url: image }), /image|png/i);
  });
});

describe("paging", () => {
  for (const language of ["en", "zh", "ru"]) {
    test(`gives the whole text with no gap or overlap, in ${language}`, async () => {
      const url = add({ title: "Long 🚢", paragraphs: paragraphs(40, { language, name: "🚢𠀀" }) });
      const whole = await read(url, { maxLength: 1_000_000 });
      assert.deepEqual([whole.nextOffset, whole.totalLength], [null, characters(whole.content)]);
      let text = "";
      for (let offset = 0; offset !== null; ) {
        assert.equal(offset, characters(text));
        const page = await read(url, { offset, maxLength: 700, version: whole.version });
        assert.ok(page.content && characters(page.content) <= 700);
        text += page.content;
        offset = page.nextOffset;
      }
      assert.equal(text, whole.content);
      assert.equal(web.requests({ containing: url }).length, 1);
    });
  }

  const sections = ["Locks", "Bridges", "Tunnels"].flatMap((heading, seed) => [
    `## ${heading}`,
    ...paragraphs(30, { seed }),
  ]);
  const manual = add({
    title: "Manual",
    paragraphs: sections,
    markup: '<h2 id="tolls">Tolls</h2><p>Boats pay by length.</p>',
  });

  test("a first page says how to get the rest, and outlines it", async () => {
    const { nextOffset } = await read(manual);
    const text = await ibid.text("read_url", { url: manual });
    assert.match(text, new RegExp(`offset\\D{1,4}${nextOffset}`));
    assertHas(text, "Tunnels", "Tolls");
  });

  test("a fragment starts at its section", async () => {
    const page = await read(`${manual}#tolls`);
    assert.match(page.content, /^## Tolls\s+Boats pay/);
    assert.ok(page.offset > 0);
  });

  test("an offset past the end gives the length", async () => {
    const { totalLength } = await read(manual);
    assertHas((await ibid.call("read_url", { url: manual, offset: 9_000_000 })).text, String(totalLength));
  });

  test("an outdated version says that the page changed", async () => {
    const url = add({ title: "Changing", paragraphs: paragraphs(5) });
    const { version } = await read(url);
    assert.equal((await read(url, { fresh: true })).version, version);
    web.page(url, { title: "Changing", paragraphs: paragraphs(5, { seed: 1 }) });
    assert.notEqual((await read(url, { fresh: true })).version, version);
    assert.match((await ibid.call("read_url", { url, offset: 200, version })).text, /changed/);
  });
});

describe("with a query", () => {
  const rows = Array.from({ length: 200 }, (_, index) => `<tr><td>berth${index}</td><td>${index + 5} crowns</td></tr>`);
  const code = "def drain(basin):\n    basin.open()\n\n    return basin.level";
  const url = add({
    title: "Handbook",
    paragraphs: [
      ...paragraphs(60),
      "## Wildlife",
      "Kingfishers 🐦 hunt below the weir at dawn.",
      "## Upkeep",
      ...paragraphs(60, { seed: 1 }),
    ],
    markup: `<pre><code>${code}</code></pre><table><tr><th>Mooring</th><th>Fee</th></tr>${rows.join("")}</table>`,
  });

  test("passages come from the whole text, with their headings and true offsets", async () => {
    const whole = [...(await read(url, { maxLength: 1_000_000 })).content];
    const { content, passages } = await read(url, { query: "where does the kingfisher hunt", maxLength: 500 });
    assertHas(content, "Wildlife", "below the weir at dawn");
    assert.ok(characters(content) <= 500 && passages.length > 0);
    for (const { text, offset } of passages)
      assert.equal(whole.slice(offset, offset + characters(text)).join(""), text);
  });

  test("code stays whole and a row keeps its header", async () => {
    assertHas((await read(url, { query: "def drain", maxLength: 500 })).content, code);
    assertHas((await read(url, { query: "berth150", maxLength: 500 })).content, "Mooring", "155 crowns");
  });

  test("no match says so and gives the opening", async () => {
    const page = await read(url, { query: "zeppelin" });
    assertWarns(page, /match/i);
    assertHas(page.content, paragraphs(1)[0]);
  });
});

describe("limits", () => {
  test("a dozen of the largest texts can be read at once", { timeout: 120_000 }, async (t) => {
    const worker = await serve({}, { t });
    const prose = `${paragraphs(300).join("\n\n")}\n\n`;
    const body = Buffer.from(prose.repeat(9_900_000 / prose.length));
    const urls = Array.from({ length: 12 }, () => file("text/plain", body));
    const texts = await Promise.all(urls.map((url) => worker.text("read_url", { url })));
    for (const text of texts) assertHas(text, paragraphs(1)[0]);
  });

  const inflating = (type, opening, size) =>
    file(type, gzipSync(Buffer.alloc(size, "word ").fill(opening, 0, opening.length)), { "content-encoding": "gzip" });

  test("sizes count after decompression", async () => {
    assertHas(await ibid.error("read_url", { url: inflating("text/html", "<p>", 11 << 20) }), "10 MiB");
    assertHas(await ibid.error("read_url", { url: inflating("application/pdf", "%PDF-1.4\n", 21 << 20) }), "20 MiB");
    assert.ok((await read(inflating("text/plain", "Large ", 9 << 20))).totalLength > 9_000_000);
  });

  test("ten redirects are followed, and no more", async () => {
    const chain = [add({ title: "End", paragraphs: ["Arrived."] })];
    while (chain.length <= 11) chain.push(add({ status: 301, body: "", headers: { location: chain.at(-1) } }));
    assert.equal((await read(chain[10])).url, chain[0]);
    assert.match(await ibid.error("read_url", { url: chain[11] }), /redirect.*10/);
  });
});
