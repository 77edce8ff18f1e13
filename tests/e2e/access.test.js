// Who is served: loopback with no keys, keys, browser origins, and whose jobs are whose.

import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { describe, test } from "node:test";
import { assertHas, assertLacks } from "../support/assertions.js";
import { connect } from "../support/clients.js";
import { addQuestion, finished, holdAt, jobStatus, research, startJob, TASKS } from "../support/research.js";
import { post } from "../support/rpc.js";
import { accessKeys, keys, suite } from "../support/suite.js";
import { use } from "../support/web/addresses.js";
import { startKillableWorker } from "../support/worker/start.js";

const PING = { jsonrpc: "2.0", id: 1, method: "ping" };
const APP = "https://app.example";

const { web, serve } = await suite();
const settings = { ...use.searxng, ...use.llm, ALLOWED_ORIGINS: APP };
const local = await serve(settings);
const shared = await serve({ ...settings, ACCESS_KEYS: accessKeys() }, { key: keys.first, start: startKillableWorker });

const bearer = (key) => ({ authorization: `Bearer ${key}` });
const statusOf = async (worker, headers) => (await post(worker.endpoint, PING, headers)).status;

/** `fetch` will not send another Host. */
async function send(url, headers, body) {
  const sent = request(url, {
    method: body ? "POST" : "GET",
    headers: { "content-type": "application/json", ...headers },
  });
  const [response] = await once(sent.end(body && JSON.stringify(body)), "response");
  return { status: response.statusCode, text: await text(response) };
}

describe("with no keys", () => {
  const strangers = {
    "another host name": { host: "rebound.example" },
    "another address": { "cf-connecting-ip": "203.0.113.9" },
  };
  for (const [name, headers] of Object.entries(strangers)) {
    test(`a caller with ${name} is refused, and sees no reports`, async () => {
      const refusal = await send(local.endpoint, headers, PING);
      assert.equal(refusal.status, 403);
      assertHas(refusal.text, "ACCESS_KEYS");
      const { id } = await research(local, addQuestion(web, "Homely"));
      assertHas((await send(`${local.origin}/`, {})).text, id);
      assertLacks((await send(`${local.origin}/`, headers)).text, id, "Homely");
      assert.equal((await send(`${local.origin}/health`, headers)).status, 200);
    });
  }

  test("pages on loopback and listed origins may call, and no others", async () => {
    for (const origin of [local.origin, "http://localhost:6274", APP])
      assert.equal(await statusOf(local, { origin }), 200, origin);
    for (const origin of ["https://other.example", "http://localhost.other.example", `${APP}:8443`, "null"]) {
      assert.equal(await statusOf(local, { origin }), 403, origin);
    }
    const allowed = async (origin) =>
      (await fetch(local.endpoint, { method: "OPTIONS", headers: { origin } })).headers.get(
        "access-control-allow-origin",
      );
    assert.deepEqual([await allowed(APP), await allowed("https://other.example")], [APP, null]);
  });
});

describe("with keys", () => {
  test("a key is needed on loopback too, in the header", async () => {
    for (const headers of [
      {},
      bearer("wrong-key-0123456789"),
      bearer(keys.first.slice(0, -1)),
      bearer(`first:${keys.first}`),
    ]) {
      const response = await post(`${shared.endpoint}?access_token=${keys.first}`, PING, headers);
      assert.equal(response.status, 401);
      assertHas(
        response.headers.get("www-authenticate"),
        `resource_metadata="${shared.origin}/.well-known/oauth-protected-resource`,
      );
    }
    assert.equal((await fetch(`${shared.origin}/health`)).status, 200);
  });

  test("each key works, from any address and under any host name", async (t) => {
    const remote = { host: "ibid.team.example", "cf-connecting-ip": "203.0.113.10" };
    for (const key of Object.values(keys))
      assert.equal((await send(shared.endpoint, { ...remote, ...bearer(key) }, PING)).status, 200);
    const client = await connect(shared.endpoint, { key: keys.second });
    t.after(() => client.close());
    assert.equal((await client.listTools()).tools.length, 8);
  });

  test("any origin may use the routes that take no cookie, and is lent no credentials", async () => {
    const origin = "https://claude.ai";
    const wanted = "authorization, content-type, mcp-protocol-version, mcp-method, mcp-name";
    const asking = { origin, "access-control-request-method": "POST", "access-control-request-headers": wanted };
    const at = (path, init) => fetch(shared.origin + path, { headers: { origin }, ...init });
    const replies = [
      [200, await post(shared.endpoint, PING, { origin, ...bearer(keys.first) })],
      [401, await post(shared.endpoint, PING, { origin })],
      [200, await at("/.well-known/oauth-protected-resource/mcp")],
      [200, await at("/.well-known/oauth-authorization-server")],
      [201, await post(`${shared.origin}/oauth/register`, { redirect_uris: [`${origin}/callback`] }, { origin })],
      [401, await at("/oauth/token", { method: "POST", body: new URLSearchParams() })],
    ];
    for (const path of ["/mcp", "/oauth/register", "/oauth/token"]) {
      const preflight = await at(path, { method: "OPTIONS", headers: asking });
      assertHas(preflight.headers.get("access-control-allow-headers").toLowerCase(), ...wanted.split(", "));
      replies.push([204, preflight]);
    }
    for (const [expected, { status, headers, url }] of replies) {
      const cors = ["origin", "credentials"].map((name) => headers.get(`access-control-allow-${name}`));
      assert.deepEqual([status, ...cors], [expected, origin, null], url);
      assert.match(headers.get("access-control-expose-headers"), /www-authenticate/i);
    }
  });

  test("a foreign origin is kept from the pages and their forms", async () => {
    const headers = { origin: "https://claude.ai", ...bearer(keys.first) };
    for (const path of ["/", "/sign-in", "/sign-out", "/check", "/delete", "/authorize"]) {
      const response = await fetch(shared.origin + path, { method: path === "/" ? "GET" : "POST", headers });
      assert.deepEqual([response.status, response.headers.get("access-control-allow-origin")], [403, null], path);
    }
  });

  test("signing out ends every copy of that session's cookie, for good, and no other session", async () => {
    const form = (path, init) => fetch(shared.origin + path, { method: "POST", redirect: "manual", ...init });
    const signIn = async () =>
      (await form("/sign-in", { body: `key=${keys.first}` })).headers.get("set-cookie").split(";")[0];
    const works = async (cookie) => (await send(`${shared.origin}/`, { cookie })).text.includes("Signed in as");
    const [ended, kept] = [await signIn(), await signIn()];
    assert.equal(await works(ended), true);
    assert.equal(await statusOf(shared, { cookie: ended }), 401);
    await form("/sign-out", { headers: { cookie: ended } });
    await shared.restart();
    assert.deepEqual([await works(ended), await works(kept)], [false, true]);
    assert.equal((await form("/check", { headers: { cookie: ended } })).status, 401);
  });

  test("a body that needs no key may have 16 KiB, whether or not its length is declared", async () => {
    for (const path of ["/sign-in", "/authorize", "/oauth/register", "/oauth/token", "/nowhere"]) {
      const status = async (body) =>
        (await fetch(shared.origin + path, { method: "POST", body, duplex: "half" })).status;
      const tooLong = "x".repeat((16 << 10) + 1);
      assert.deepEqual([await status(tooLong), await status(new Blob([tooLong]).stream())], [413, 413], path);
      assert.notEqual(await status(tooLong.slice(1)), 413, path);
    }
  });

  test("wrong guesses are limited for each address", async () => {
    const from = (address, key) => statusOf(shared, { "cf-connecting-ip": address, ...bearer(key) });
    const statuses = [];
    // Twice the limit and one, since the limiter's minute may turn in between.
    for (let guess = 0; guess < 21; guess += 1)
      statuses.push(await from("203.0.113.11", `wrong-key-0123456789-${guess}`));
    assert.deepEqual([...new Set(statuses.slice(0, 10)), statuses.includes(429)], [401, true]);
    assert.equal(await from("203.0.113.12", "wrong-key-0123456789"), 401);
    assert.equal(await from("203.0.113.12", keys.first), 200);
  });

  test("a short key closes the server and is named as the fault", async (t) => {
    const worker = await serve({ ACCESS_KEYS: "first:tiny-key" }, { t });
    for (const headers of [{}, bearer("tiny-key")]) {
      const response = await post(worker.endpoint, PING, headers);
      const body = await response.text();
      assert.equal(response.ok, false);
      assertHas(body, "ACCESS_KEYS");
      assertLacks(body, "tiny-key");
    }
  });
});

describe("ownership", () => {
  const other = shared.as(keys.second);

  test("another key cannot list, read, continue, cancel or join a job", async () => {
    const topic = addQuestion(web, "Owned");
    const hold = holdAt(web, "review", "Owned");
    const asTask = (caller, method, params) => caller.request(method, params, { capabilities: TASKS });
    const { taskId } = (await asTask(shared, "tools/call", { name: "research", arguments: { topic } })).result;
    const { id } = await startJob(shared, topic);
    await hold.reached();

    assert.deepEqual((await other.json("research_result")).jobs, []);
    const unknown = await other.error("research_result", { id: "0".repeat(32) });
    assert.equal(await other.error("research_result", { id, wait: 0 }), unknown);
    assert.equal(await other.error("research_cancel", { id }), unknown);
    await other.error("research", { topic: "More", continueFrom: id, wait: 0 });
    for (const method of ["tasks/get", "tasks/cancel"])
      assert.equal((await asTask(other, method, { taskId })).error.code, -32602);
    assert.equal(await jobStatus(shared, id), "running");

    hold.open();
    await finished(shared, id);
    assert.deepEqual((await other.request("resources/list")).result.resources, []);
    assert.equal((await other.request("resources/read", { uri: `ibid://reports/${id}` })).error.code, -32602);
    assert.notEqual((await research(other, topic)).id, id);
  });

  test("jobs follow the name through a new key, and the link dies with the name", async () => {
    const { id, reportUrl } = await research(shared, addQuestion(web, "Passed"));
    const statuses = () =>
      Promise.all(["", ".md", ".json"].map(async (ending) => (await fetch(reportUrl + ending)).status));
    assert.deepEqual(await statuses(), [200, 200, 200]);
    assert.equal((await fetch(reportUrl, { method: "DELETE" })).ok, false);

    const renewed = "renewed-key-7c20d95fa1";
    await shared.restart({ ...settings, ACCESS_KEYS: accessKeys({ ...keys, first: renewed }) });
    assert.equal(await statusOf(shared, bearer(keys.first)), 401);
    assert.equal(await jobStatus(shared.as(renewed), id), "done");

    await shared.restart({ ...settings, ACCESS_KEYS: accessKeys({ second: keys.second }) });
    assert.deepEqual(await statuses(), [404, 404, 404]);
  });
});
