// What OAuth writes to KV, and for whom, on a KV with Cloudflare's limit on writes.

import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { distFolder, readManifest } from "../../lib/manifest.js";
import { post } from "../support/rpc.js";
import { accessKeys, keys, suite } from "../support/suite.js";

const CALLBACK = "https://notebook.example/callback";
const METADATA = { client_name: "笔记 Блокнот", redirect_uris: [CALLBACK], token_endpoint_auth_method: "none" };
const VERIFIER = "v".repeat(43);

const { web, serve } = await suite();
const contents = readFileSync(new URL("../support/worker/oauth-kv.js", import.meta.url), "utf8");
const modules = [
  { type: "ESModule", path: join(distFolder, "oauth-kv.js"), contents },
  { type: "ESModule", path: join(distFolder, "worker.js") },
  { type: "CompiledWasm", path: join(distFolder, readManifest().wasm) },
];
const ibid = await serve({ ACCESS_KEYS: accessKeys() }, { probe: false, modules });

const changes = async () => (await fetch(`${ibid.origin}/probe/changes`)).json();
const register = (metadata, headers) => post(`${ibid.origin}/oauth/register`, metadata, headers);
const newClient = async (metadata = METADATA) => (await register(metadata)).json();
const form = (path, fields) =>
  fetch(ibid.origin + path, { method: "POST", body: new URLSearchParams(fields), redirect: "manual" });

function consent(client_id, key, redirect_uri = CALLBACK) {
  const challenge = { code_challenge: hash("sha256", VERIFIER, "base64url"), code_challenge_method: "S256" };
  const query = new URLSearchParams({ response_type: "code", client_id, redirect_uri, ...challenge });
  return form(`/authorize?${query}`, { key, decision: "allow" });
}

/** Exchanges the code at once, as a client on the user's own machine does. */
async function signIn(client_id, more = {}) {
  const code = new URL((await consent(client_id, keys.first)).headers.get("location")).searchParams.get("code");
  const fields = { grant_type: "authorization_code", code, client_id, code_verifier: VERIFIER, ...more };
  return (await form("/oauth/token", fields)).json();
}

async function assertWorks(tokens) {
  assert.ok(tokens.access_token, JSON.stringify(tokens));
  assert.equal((await ibid.as(tokens.access_token).request("tools/list")).status, 200);
}

const refresh = async (client_id, { refresh_token }) =>
  (await form("/oauth/token", { grant_type: "refresh_token", client_id, refresh_token })).json();

test("strangers change nothing in KV, and do not keep a key's owner from connecting", async () => {
  const before = await changes();
  for (let index = 0; index < 120; index += 1) {
    const headers = index % 2 ? { "cf-connecting-ip": `203.0.113.${index}` } : {};
    assert.deepEqual([(await register("{", headers)).status, (await register(METADATA, headers)).status], [400, 201]);
  }
  const url = "https://notebook.example/client.json";
  const body = JSON.stringify({ ...METADATA, client_id: url });
  web.page(url, { body, headers: { "content-type": "application/json" } });
  for (const id of [url, (await newClient()).client_id]) {
    assert.equal((await consent(id, "wrong-key-0123456789")).status, 401);
    assert.equal((await refresh(id, { refresh_token: "a:b:c" })).error, "invalid_grant");
    assert.equal((await form("/oauth/token", { client_id: id, token: "a:b:c" })).status, 200);
  }
  assert.deepEqual(await changes(), before);
  await assertWorks(await signIn((await newClient()).client_id));
});

test("a refresh straight after signing in works, and moves the end of the sign-in", async () => {
  const { client_id } = await newClient();
  const tokens = await signIn(client_id);
  const end = async () => (await changes()).findLast(({ key }) => key.startsWith("grant:")).expiration;
  const first = await end();
  await assertWorks(await refresh(client_id, tokens));
  assert.ok((await end()) > first);
});

test("a client with a secret must show it", async () => {
  const { client_id, client_secret } = await newClient({
    ...METADATA,
    token_endpoint_auth_method: "client_secret_post",
  });
  assert.equal((await signIn(client_id, { client_secret: "another" })).error, "invalid_client");
  await assertWorks(await signIn(client_id, { client_secret }));
});

test("an altered id is another client, and a damaged one is none", async () => {
  const { client_id } = await newClient();
  const altered = (from, to) =>
    `ibid.${Buffer.from(Buffer.from(client_id.slice(5), "base64url").toString().replace(from, to)).toString("base64url")}`;
  assert.equal((await refresh(altered("笔记", "Other"), await signIn(client_id))).error, "invalid_grant");
  const script = "javascript:alert(1)";
  assert.equal((await consent(altered(CALLBACK, script), keys.first, script)).status, 400);
  for (const id of ["ibid.", "ibid.!", client_id.slice(0, -9), altered(`["${CALLBACK}"]`, "7")]) {
    assert.equal((await consent(id, keys.first)).status, 400, id);
  }
});

test("a client too large for its id is told what to change", async () => {
  const refusal = await newClient({
    ...METADATA,
    redirect_uris: [1, 2, 3, 4].map((n) => `${CALLBACK}/${`${n}`.repeat(1000)}`),
  });
  assert.match(refusal.error_description, /fewer or shorter redirect_uris/);
});

test("a client that is registered in KV signs in, and its registration is renewed", async () => {
  const clientId = "Zk3v9QpL0aXw7TbN";
  const record = {
    clientId,
    redirectUris: [CALLBACK],
    grantTypes: ["authorization_code", "refresh_token"],
    responseTypes: ["code"],
    tokenEndpointAuthMethod: "none",
    registrationExpiresAt: Math.floor(Date.now() / 1000) + 3600,
  };
  await post(`${ibid.origin}/probe/changes`, { [`client:${clientId}`]: record });
  await assertWorks(await refresh(clientId, await signIn(clientId)));
  assert.ok((await changes()).some(({ key }) => key === `client:${clientId}`));
});
