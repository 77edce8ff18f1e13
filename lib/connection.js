// Carries one JSON-RPC request at a time to the Worker, whichever process runs it.

import { setTimeout as sleep } from "node:timers/promises";
import { Failure, messageOf } from "./failure.js";

/**
 * @typedef {import("@modelcontextprotocol/client").JSONRPCRequest} Request
 * @typedef {import("@modelcontextprotocol/client").JSONRPCNotification} Notification
 * @typedef {import("@modelcontextprotocol/client").JSONRPCResponse} Response
 * @typedef {import("./shared-runtime.js").Address} Address
 * @typedef {{address: () => Promise<Address>}} Runtime
 * @typedef {object} RequestOptions
 * @property {string} [protocolVersion] For the revisions whose requests do not carry it themselves.
 * @property {AbortSignal} [signal]
 * @property {(notification: Notification) => void} onNotification
 */

const RETRY_DELAYS_MS = [50, 200, 500, 1000, 2000];
const INTERNAL_ERROR = -32603;

/** Loaded late, since a remembered reply does not need it. */
const loadSdk = () => import("@modelcontextprotocol/client");

/**
 * @param {Request} request
 * @param {string} message
 * @returns {Response}
 */
export function errorResponse({ id }, message) {
  return { jsonrpc: "2.0", id, error: { code: INTERNAL_ERROR, message } };
}

/**
 * The SDK throws on an HTTP error status, though the body is usually the JSON-RPC error to pass on.
 * @param {Request} request
 * @param {import("@modelcontextprotocol/client").SdkHttpError} refusal
 * @returns {Response}
 */
function responseIn(request, refusal) {
  const body = String(refusal.data.text ?? refusal.message);
  try {
    const { error } = JSON.parse(body);
    if (typeof error.code === "number") return { jsonrpc: "2.0", id: request.id, error };
  } catch {
    // Plain text.
  }
  return errorResponse(request, body);
}

/**
 * @param {Address} address
 * @param {Request} request
 * @param {RequestOptions} options
 * @returns {Promise<Response>}
 */
async function exchange({ url, secret }, request, { protocolVersion, signal, onNotification }) {
  const { SdkHttpError, StreamableHTTPClientTransport } = await loadSdk();
  const transport = new StreamableHTTPClientTransport(new URL("mcp", url), {
    protocolVersion,
    requestInit: { headers: { authorization: `Bearer ${secret}` } },
  });
  await transport.start();
  return new Promise((resolve, reject) => {
    signal?.addEventListener("abort", () => reject(signal.reason));
    transport.onmessage = (message) => ("method" in message ? onNotification(message) : resolve(message));
    transport
      .send(request, { requestSignal: signal, onRequestStreamEnd: () => reject(new Error("its reply was cut off")) })
      .catch((error) => (error instanceof SdkHttpError ? resolve(responseIn(request, error)) : reject(error)));
  });
}

/**
 * A repeated request counts its progress from the start, but the protocol wants it only to rise.
 * @param {RequestOptions["onNotification"]} onNotification
 * @returns {RequestOptions["onNotification"]}
 */
function withRisingProgress(onNotification) {
  let last = -Infinity;
  return (notification) => {
    const progress = notification.params?.progress;
    if (typeof progress !== "number") return onNotification(notification);
    last = progress > last ? progress : last + 1;
    onNotification({ ...notification, params: { ...notification.params, progress: last } });
  };
}

/**
 * Repeats a request that lost its runtime. That is safe: tools only read, and repeated research joins its job.
 *
 * @template T
 * @param {Runtime} runtime
 * @param {(address: Address) => Promise<T>} send
 * @param {AbortSignal} [signal]
 */
async function withRetries(runtime, send, signal) {
  for (let attempt = 0; ; attempt++) {
    const address = await runtime.address();
    try {
      return await send(address);
    } catch (error) {
      const delay = RETRY_DELAYS_MS[attempt];
      if (delay === undefined) throw new Failure(`the runtime does not answer: ${messageOf(error)}`);
      await sleep(delay, undefined, { signal });
    }
  }
}

/**
 * @param {Runtime} runtime
 * @param {Request} request
 * @param {RequestOptions} options
 */
export async function sendRequest(runtime, request, options) {
  const onNotification = withRisingProgress(options.onNotification);
  await Promise.all([runtime.address(), loadSdk()]);
  return withRetries(runtime, (address) => exchange(address, request, { ...options, onNotification }), options.signal);
}

/**
 * For the Worker's routes other than MCP.
 * @param {Runtime} runtime
 * @param {string} path
 * @param {{method?: string, headers?: Record<string, string>}} init
 */
export function fetchFrom(runtime, path, { method, headers } = {}) {
  return withRetries(runtime, ({ url, secret }) =>
    fetch(new URL(path, url), { method, headers: { ...headers, authorization: `Bearer ${secret}` } }),
  );
}
