// The network that `ibid` and `scripts/dev` read pages through trusts a company's own authority.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { test } from "node:test";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { publicNetwork } from "../../lib/runtime.js";
import { newFolder } from "../support/programs/process.js";

async function read(t, url, certificates) {
  process.env.NODE_EXTRA_CA_CERTS = certificates;
  const runtime = new Miniflare(
    convertV4MiniflareOptions({
      modules: true,
      script: `export default { fetch: (_, env) => env.NETWORK.fetch("${url}").catch(() => new Response("refused")) }`,
      // The page is on loopback, so only the network's reach is changed.
      serviceBindings: { NETWORK: { network: { ...publicNetwork().network, allow: ["local"] } } },
      cf: false,
      handleStructuredLogs() {},
    }),
  );
  t.after(() => runtime.dispose());
  return (await fetch(await runtime.ready)).text();
}

test("a page is read when NODE_EXTRA_CA_CERTS holds its authority, and not otherwise", async (t) => {
  const cwd = newFolder();
  const making =
    "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=localhost -addext subjectAltName=DNS:localhost";
  execFileSync("openssl", making.split(" "), { cwd, stdio: "ignore" });
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(cwd, name)));
  const server = createServer({ key, cert }, (_, response) => response.end("the page")).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");

  const url = `https://localhost:${server.address().port}/`;
  assert.equal(await read(t, url, join(cwd, "cert")), "the page");
  assert.equal(await read(t, url, join(cwd, "missing")), "refused");
});
