// Browser Rendering's `/content` endpoint, on real Chromium that reaches only the stand-in.

import { launchBrowser } from "../browser.js";
import { secrets } from "./addresses.js";
import { bearer, sendJson } from "./http.js";

const WAITS = {
  load: "load",
  domcontentloaded: "domcontentloaded",
  networkidle0: "networkidle",
  networkidle2: "networkidle",
};

const FREE_PLAN_GAP_MS = 10_000;

export class Renderer {
  /** Allows one request in ten seconds. */
  isOnFreePlan = false;
  #lastAt = Number.NEGATIVE_INFINITY;
  #browser;
  #origin;

  constructor(origin) {
    this.#origin = origin;
  }

  async serve(request, response) {
    const refuse = (status, message) => sendJson(response, status, { success: false, errors: [{ message }] });
    if (request.path !== "/content" || request.method !== "POST") return refuse(404, "No route for that URI");
    if (bearer(request) !== secrets.renderer) return refuse(401, `Authentication error: ${bearer(request)}`);
    const { url, html, gotoOptions: { waitUntil = "load", timeout = 30_000 } = {} } = request.json ?? {};
    if (!url === !html || !WAITS[waitUntil] || timeout > 60_000) return refuse(400, "Invalid request body");
    if (this.isOnFreePlan) {
      const wait = Math.ceil((this.#lastAt + FREE_PLAN_GAP_MS - request.at) / 1000);
      const limited = { success: false, errors: [{ code: 2001, message: "Rate limit exceeded" }] };
      if (wait > 0) return sendJson(response, 429, limited, { "retry-after": String(wait) });
      this.#lastAt = request.at;
    }
    if (html) return sendJson(response, 200, { success: true, result: html, meta: { status: 200, title: "" } });
    try {
      return sendJson(response, 200, await this.#render(url, { waitUntil: WAITS[waitUntil], timeout }));
    } catch (error) {
      return refuse(422, error.message);
    }
  }

  async #render(url, options) {
    this.#browser ??= launchBrowser();
    const page = await (await this.#browser).newPage();
    try {
      await page.route("**/*", (route) => this.#answer(route).catch(() => route.abort()));
      const loaded = await page.goto(url, options);
      const meta = { status: loaded.status(), title: await page.title(), finalUrl: page.url() };
      return { success: true, result: await page.content(), meta };
    } finally {
      await page.close();
    }
  }

  async #answer(route) {
    const headers = { "x-stand-in-url": route.request().url(), "x-rendered": "true" };
    await route.fulfill({ response: await route.fetch({ url: this.#origin, headers, maxRedirects: 0 }) });
  }

  async close() {
    await (await this.#browser)?.close();
  }
}
