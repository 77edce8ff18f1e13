// Ways to answer in place of a service or page. Each is a `(request, response, proceed)` for `web.intercept`.

import { setTimeout as sleep } from "node:timers/promises";
import { send, sendJson } from "./http.js";

function begin(request, response, written) {
  const [type, opening] = request.service === "page" ? ["text/html", "<html><p>Half"] : ["application/json", '{"res'];
  response.writeHead(200, { "content-type": type }).write(opening, written);
}

export const answer = (status, body, headers) => (_request, response) =>
  (typeof body === "string" ? send : sendJson)(response, status, body, headers);

export const delay = (ms) => (_request, _response, proceed) => sleep(ms).then(proceed);

/** Gemini's 429, which gives its wait only in the body. */
export const quotaExceeded = (retryDelay) => ({
  error: {
    code: 429,
    message: "You exceeded your current quota.",
    status: "RESOURCE_EXHAUSTED",
    details: [
      { "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [] },
      { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay },
    ],
  },
});

export const faults = {
  refused: (_request, response) => response.socket.resetAndDestroy(),
  hangBeforeHeaders: () => {},
  hangAfterHeaders: (request, response) => begin(request, response),
  cutBody: (request, response) => begin(request, response, () => response.destroy()),
  tooManyRequests: answer(429, "Too Many Requests"),
  retryAfter: answer(429, "Too Many Requests", { "retry-after": "1" }),
  serverError: answer(502, "<h1>Bad Gateway</h1>"),
  wrongShape: (request, response) =>
    request.service === "page"
      ? send(response, 200, Buffer.alloc(4096, "\0\u0001\u0002\u00ff", "latin1"))
      : sendJson(response, 200, { greeting: "hello" }),
};

/** Holds requests back until `open()`, so that a test can act at a known moment. */
export function gate() {
  const { promise, resolve } = Promise.withResolvers();
  return Object.assign((_request, _response, proceed) => promise.then(proceed), { open: resolve });
}
