// Real searx, with one engine that asks the stand-in web's index, behind a proxy that wants a login.

import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { capture, launch, serve } from "./loopback.js";

const PROXY_PATH = "/searx";

/**
 * Debian's searx has no defaults to merge with, so this is all that it needs.
 * @param {number} port
 * @param {string} index
 */
function settings(port, index) {
  return {
    general: { debug: false, instance_name: "searx" },
    brand: {},
    // A failing engine is otherwise suspended, and would fail the next test too.
    search: { safe_search: 0, autocomplete: "", default_lang: "", ban_time_on_fail: 0, max_ban_time_on_fail: 0 },
    server: { port, bind_address: "127.0.0.1", secret_key: randomUUID(), base_url: false, image_proxy: false },
    ui: {
      static_path: "/usr/share/python3-searx/static",
      templates_path: "/usr/share/python3-searx/templates",
      default_theme: "oscar",
      default_locale: "",
    },
    outgoing: { request_timeout: 10 },
    engines: [
      {
        name: "articles",
        shortcut: "art",
        engine: "json_engine",
        categories: "general",
        enable_http: true,
        search_url: `${index}/search?format=json&q={query}`,
        results_query: "results",
        url_query: "url",
        title_query: "title",
        content_query: "content",
      },
    ],
    locales: { en: "English" },
    doi_resolvers: { none: `${index}/` },
    default_doi_resolver: "none",
  };
}

/**
 * @param {import("./loopback.js").Stops} stops
 * @param {string} folder
 * @param {import("../../tests/support/index.js").Web} web
 */
export async function startSearx(stops, folder, web) {
  const state = { engineWorks: true, jsonAllowed: true, /** What the engine was last asked. */ lastQuery: "" };

  const index = await serve(stops, async ({ url = "" }, response) => {
    state.lastQuery = new URL(url, web.origin).searchParams.get("q") ?? "";
    if (!state.engineWorks) return response.writeHead(500).end();
    return (await capture(`${web.origin}/searxng${url}`, {}))(response);
  });

  const origin = await launch(stops, "/config", (port) => {
    const path = join(folder, "searx.yml");
    // JSON is YAML too.
    writeFileSync(path, JSON.stringify(settings(port, index)));
    return { command: "searx-run", env: { SEARX_SETTINGS_PATH: path } };
  });

  const login = `ibid:${randomUUID()}`;
  const proxy = await serve(stops, async ({ url = "", headers }, response) => {
    if (headers.authorization !== `Basic ${btoa(login)}`) return response.writeHead(401).end();
    if (!url.startsWith(`${PROXY_PATH}/`)) return response.writeHead(404).end();
    // searx predates `search.formats`, so the proxy refuses JSON in the way that SearXNG does.
    if (!state.jsonAllowed) return response.writeHead(403, { "content-type": "text/html" }).end("<h1>Forbidden</h1>");
    const passed = ["accept", "accept-language", "user-agent"].map((name) => [name, String(headers[name])]);
    return (await capture(origin + url.slice(PROXY_PATH.length), { headers: Object.fromEntries(passed) }))(response);
  });

  return { state, origin, baseUrl: proxy.replace("//", `//${login}@`) + PROXY_PATH };
}
