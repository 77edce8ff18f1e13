// An image's own address gives the image.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { assertHas, assertLacks } from "../support/assertions.js";
import { CLIENTS, connect } from "../support/clients.js";
import { newUser, run } from "../support/programs/process.js";
import { connectStdio, ibid as program } from "../support/programs/stdio.js";
import { suite } from "../support/suite.js";
import { use } from "../support/web/addresses.js";
import { memoryOf } from "../support/worker/memory.js";

const MIB = 1 << 20;
/** How each format begins for an image of 3 by 2 pixels. */
const OPENINGS = {
  png: "89504e470d0a1a0a0000000d49484452000000030000000208060000009d74661a",
  jpeg: "ffd8ffe000104a46494600010100000100010000ffc0000b080002000301011100",
  gif: "47494638396103000200800000000000ffffff",
  webp: "524946461a000000574542505650384c0d0000002f024000000710",
};

const { web, serve } = await suite();
const ibid = await serve(use.searxng);

function image(format, size = 200) {
  const opening = Buffer.from(OPENINGS[format], "hex");
  return Buffer.concat([opening, randomBytes(size - opening.length)]);
}
const add = (body, more) => web.page(`https://images.example/${crypto.randomUUID()}`, { body, ...more });
const block = (format, bytes) => ({ type: "image", mimeType: `image/${format}`, data: bytes.toString("base64") });

for (const kind of Object.keys(CLIENTS)) {
  test(`each format is known by its content, whatever its type is said to be (${kind})`, async (t) => {
    const client = await connect(ibid.endpoint, { kind });
    t.after(() => client.close());
    for (const format of Object.keys(OPENINGS)) {
      const bytes = image(format);
      const { content } = await client.callTool({ name: "read_url", arguments: { url: add(bytes) } });
      assertHas(content[0].text, "image of 3 × 2 pixels and 200 bytes");
      assert.deepEqual(content.slice(1), [block(format, bytes)]);
    }
  });
}

test("an image of just 1 MiB comes whole, and JSON describes it", async () => {
  const bytes = image("png", MIB);
  const { content, structuredContent } = await ibid.call("read_url", { url: add(bytes), format: "json" });
  assert.deepEqual(structuredContent.image, { mimeType: "image/png", width: 3, height: 2, bytes: MIB });
  assert.ok(content[1].data === bytes.toString("base64") && content[0].text.length < 400);
});

test("a larger one is refused before it has arrived", async () => {
  const stalling = (size, headers) => ({
    handler: (_request, response) => response.writeHead(200, headers).write(image("jpeg", size)),
  });
  for (const page of [stalling(200_000, { "content-length": 5 * MIB }), stalling(MIB + 200_000, {})]) {
    assertHas(await ibid.error("read_url", { url: add("", page) }), "JPEG image is larger than the limit of 1 MiB");
  }
});

test("a text about GIFs is text, and a broken image is an error", async () => {
  assertHas(await ibid.text("read_url", { url: add("GIF89a is the second version.") }), "second version");
  assertHas(await ibid.error("read_url", { url: add(image("png").subarray(0, 14)) }), "damaged");
});

test("a search leaves an image unread", async () => {
  add(image("gif"), { keyword: "Mossbank", title: "Mossbank", snippet: "A map of Mossbank." });
  const { content, structuredContent } = await ibid.call("web_search", { query: "Mossbank", format: "json" });
  assert.equal(content.length, 1);
  assertHas(structuredContent.unread[0].reason, "GIF image, not text");
});

test("many at once stay within the memory budget", async (t) => {
  const worker = await serve({}, { t, inspectorPort: 0 });
  const [memory, url] = [await memoryOf(worker), add(image("webp", MIB))];
  let [isOver, peak] = [false, 0];
  const calls = Promise.all(Array.from({ length: 40 }, () => worker.call("read_url", { url }))).finally(() => {
    isOver = true;
  });
  while (!isOver) peak = Math.max(peak, (await memory.sample()).total);
  memory.close();
  for (const { content, text } of await calls) assert.equal(content[1]?.type, "image", text);
  assert.ok(peak <= 100, `${peak} MiB`);
  t.diagnostic(`peak: ${peak.toFixed(0)} MiB`);
});

test("the stdio bridge passes it on, and a terminal is told about it", async (t) => {
  const [bytes, env] = [image("png", MIB), { ...newUser(), ...web.loopbackSettings }];
  const url = web.page("/map.png", { body: bytes });
  const { content } = await (await connectStdio(t, env)).call("read_url", { url });
  assert.ok(content[1].data === bytes.toString("base64"));
  const { status, output } = await run(t, [...program, "read", url], { env });
  assert.equal(status, 0);
  assertHas(output, "PNG image of 3 × 2 pixels", "cannot show the image");
  assertLacks(output, "iVBOR");
});
