// The latencies of the slow stand-in web.

import { hash } from "node:crypto";

export const PACE =
  "Searches take 1 s and pages 0.2 to 1 s; the model starts after 0.7 s and writes 60 tokens a second.";

/** Fixed by the path, so that every side meets the same delays. @param {URL} url */
export const pageDelay = (url) => 200 + (hash("sha1", url.pathname, "buffer").readUInt16BE() % 800);

/**
 * @param {import("../web.js").Web} web
 * @param {(url: URL) => number} delayOf Infinite for a page that never answers.
 */
export function slowDown(web, delayOf = pageDelay) {
  web.delays.searxng = 1000;
  Object.assign(web.model, { startMs: 700, tokensPerSecond: 60 });
  web.intercept({ service: "page" }, ({ url, method }, _response, proceed) => {
    // mcp-searxng sends a HEAD before each GET, and is not made to wait twice.
    const ms = method === "HEAD" ? 0 : delayOf(url);
    if (Number.isFinite(ms)) setTimeout(proceed, ms).unref();
  });
}
