// The part of Cloudflare's API that wrangler uses to deploy one Worker, on loopback.

import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

const TOKEN = "cloudflare-stand-in-token";
const ACCOUNT = "0123456789abcdef0123456789abcdef";
const VERSION = "11111111-2222-3333-4444-555555555555";

class Refusal extends Error {
  constructor(status, code, message) {
    super(message);
    Object.assign(this, { status, code });
  }
}

export async function startCloudflare(t) {
  const account = {
    secrets: {},
    namespaces: [],
    /** The `metadata` and module names of each upload. */
    uploads: [],
    /** `{route, applied}`: refuses requests that match, after carrying them out if `applied`. */
    fault: undefined,
  };

  function worker() {
    if (account.uploads.length === 0) throw new Refusal(404, 10007, "This Worker does not exist on your account.");
    return account.uploads.at(-1).metadata;
  }

  async function upload(request) {
    const form = await request.formData();
    const part = form.get("metadata");
    const metadata = JSON.parse(typeof part === "string" ? part : await part.text());
    if (!metadata.keep_bindings?.includes("secret_text")) account.secrets = {};
    for (const { type, name, text } of metadata.bindings) if (type === "secret_text") account.secrets[name] = text;
    account.uploads.push({ metadata, modules: [...form.keys()] });
    return { id: VERSION, deployment_id: VERSION.replaceAll("-", ""), etag: "etag", startup_time_ms: 1 };
  }

  async function changeSecrets(request) {
    worker();
    for (const [name, secret] of Object.entries((await request.json()).secrets)) {
      if (secret) account.secrets[name] = secret.text;
      else delete account.secrets[name];
    }
    return {};
  }

  async function createNamespace(request) {
    const namespace = { id: String(account.namespaces.length + 1).repeat(32), ...(await request.json()) };
    account.namespaces.push(namespace);
    return namespace;
  }

  const bindings = () =>
    worker().bindings.map((binding) => (binding.type === "inherit" ? firstBinding(binding.name) : binding));
  const firstBinding = (name) => account.uploads[0].metadata.bindings.find((binding) => binding.name === name);
  const script = () => worker() && { id: "ibid", tag: "tag", last_deployed_from: "wrangler", migration_tag: "v1" };
  const secretList = () => Object.keys(account.secrets).map((name) => ({ name, type: "secret_text" }));

  const routes = {
    "GET /workers/services/ibid": () => ({ default_environment: { environment: "production", script: script() } }),
    "GET /workers/scripts": () => (account.uploads.length > 0 ? [script()] : []),
    "GET /workers/scripts/ibid/settings": () => ({ bindings: bindings() }),
    "GET /workers/scripts/ibid/secrets": () => worker() && secretList(),
    "PATCH /workers/scripts/ibid/secrets-bulk": changeSecrets,
    "GET /workers/scripts/ibid/deployments": () =>
      worker() && { deployments: [{ id: VERSION, versions: [{ version_id: VERSION, percentage: 100 }] }] },
    "PUT /workers/scripts/ibid": upload,
    "POST /workers/scripts/ibid/versions": async (request) => ({
      ...(await upload(request)),
      resources: { script: {} },
    }),
    "POST /workers/scripts/ibid/deployments": () => ({ id: VERSION }),
    "PATCH /workers/scripts/ibid/script-settings": (request) => request.json(),
    "GET /workers/scripts/ibid/subdomain": () => ({ enabled: true, previews_enabled: true }),
    "POST /workers/scripts/ibid/subdomain": (request) => request.json(),
    "GET /workers/workers/ibid": () =>
      worker() && { subdomain: { enabled: true, url: "https://ibid.team.workers.dev" } },
    "GET /workers/subdomain": () => ({ subdomain: "team" }),
    "GET /storage/kv/namespaces": () => account.namespaces,
    "POST /storage/kv/namespaces": createNamespace,
  };

  async function resultOf(request) {
    const route = `${request.method} ${new URL(request.url).pathname.replace(`/accounts/${ACCOUNT}`, "")}`;
    if (request.headers.get("authorization") !== `Bearer ${TOKEN}`) throw new Refusal(403, 9109, "Invalid token");
    if (!routes[route]) throw new Refusal(404, 7003, `No route for ${route}`);
    const fault = account.fault?.route.test(route) ? account.fault : undefined;
    const result = fault && !fault.applied ? undefined : await routes[route](request);
    if (fault) throw new Refusal(400, 10013, "An unknown error has occurred");
    return result;
  }

  const server = createServer(async (incoming, response) => {
    const { method, headers, url } = incoming;
    const body = method === "GET" ? undefined : await buffer(incoming);
    response.setHeader("content-type", "application/json");
    try {
      const result = await resultOf(new Request(`http://127.0.0.1${url}`, { method, headers, body }));
      response.end(JSON.stringify({ success: true, errors: [], messages: [], result }));
    } catch ({ status = 500, code, message }) {
      response.writeHead(status).end(JSON.stringify({ success: false, errors: [{ code, message }], result: null }));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());

  account.env = {
    CLOUDFLARE_API_BASE_URL: `http://127.0.0.1:${server.address().port}`,
    CLOUDFLARE_API_TOKEN: TOKEN,
    CLOUDFLARE_ACCOUNT_ID: ACCOUNT,
  };
  return account;
}
