// Runs in workerd around the built Worker. Like Cloudflare's, its OAUTH_KV takes one write a second to a key.

import ibid from "./worker.js";

export { Account, Job } from "./worker.js";

const changes = [];

function strict(kv) {
  const changing =
    (method) =>
    async (key, ...rest) => {
      if (changes.some((earlier) => earlier.key === key && Date.now() - earlier.at < 1000)) {
        throw new Error(`KV ${method.toUpperCase()} failed: 429 Too Many Requests`);
      }
      changes.push({ key, at: Date.now(), expiration: rest[1]?.expiration });
      return kv[method](key, ...rest);
    };
  return { get: kv.get.bind(kv), list: kv.list.bind(kv), put: changing("put"), delete: changing("delete") };
}

export default {
  async fetch(request, env, context) {
    if (new URL(request.url).pathname !== "/probe/changes") {
      return ibid.fetch(request, { ...env, OAUTH_KV: strict(env.OAUTH_KV) }, context);
    }
    const rows = request.method === "POST" ? await request.json() : {};
    for (const [key, value] of Object.entries(rows)) await env.OAUTH_KV.put(key, JSON.stringify(value));
    return Response.json(changes);
  },
};
