// Runs in workerd around the built Worker. It marks each outside request with its invocation,
// and on demand breaks KV or exhausts a wasm instance.

import { AsyncLocalStorage } from "node:async_hooks";
import { exhaust } from "./instances.js";
import * as ibid from "./worker.js";

const invocation = new AsyncLocalStorage();
const invoke = (work) => invocation.run(crypto.randomUUID(), work);

const plainFetch = globalThis.fetch;
globalThis.fetch = (input, init) => {
  const request = new Request(input, init);
  request.headers.set("x-invocation", invocation.getStore() ?? "unknown");
  return plainFetch(request);
};

const kv = { fault: null, faulted: 0 };
const refuse = (message) => Promise.reject(new Error(message));
const hugeRow = () => "я".padEnd(24 << 20, "0");
const KV_FAULTS = {
  refused: () => refuse("Network connection lost."),
  hang: () => scheduler.wait(120_000),
  tooManyRequests: () => refuse("KV request failed: 429 Too Many Requests"),
  serverError: () => refuse("KV request failed: 500 Internal Server Error"),
  cutBody: async (key) => (Array.isArray(key) ? new Map(key.map((name) => [name, '{"sto'])) : '{"sto'),
  wrongShape: async () => 7,
  hugeRow: async (key) => (Array.isArray(key) ? new Map(key.map((name) => [name, hugeRow()])) : hugeRow()),
};

function breakable(cache) {
  const method = (name) => [
    name,
    (...values) => {
      if (!kv.fault) return cache[name](...values);
      kv.faulted += 1;
      return KV_FAULTS[kv.fault](...values);
    },
  ];
  return Object.fromEntries(["get", "getWithMetadata", "put", "list", "delete"].map(method));
}

const probed = (env) => ({ ...env, CACHE: breakable(env.CACHE) });

async function entries(namespace) {
  const { keys } = await namespace.list();
  return Promise.all(keys.map(async (key) => ({ ...key, value: await namespace.get(key.name) })));
}

async function control(request, env) {
  const { exhausted, deleted, ...faults } = request.method === "POST" ? await request.json() : {};
  Object.assign(kv, faults);
  if (exhausted) exhaust(exhausted);
  for (const { name } of deleted ? (await env.CACHE.list({ prefix: deleted })).keys : []) await env.CACHE.delete(name);
  return Response.json({ ...kv, cache: await entries(env.CACHE), oauth: await entries(env.OAUTH_KV) });
}

function probedObject(Inner) {
  return class {
    constructor(state, env) {
      this.inner = new Inner(state, probed(env));
    }

    fetch(request) {
      return invoke(() => this.inner.fetch(request));
    }

    alarm(info) {
      return invoke(() => this.inner.alarm(info));
    }
  };
}

export const Account = probedObject(ibid.Account);
export const Job = probedObject(ibid.Job);

export default {
  fetch(request, env, context) {
    if (new URL(request.url).pathname === "/probe/kv") return control(request, env);
    return invoke(() => ibid.default.fetch(request, probed(env), context));
  },
};
