// Servers and programs on loopback ports.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

const START_LIMIT_MS = 300_000;

/** What has been started, to be stopped in reverse. @typedef {(() => unknown)[]} Stops */

/**
 * @param {(request: import("node:http").IncomingMessage, response: import("node:http").ServerResponse) => Promise<unknown>} handler
 */
async function listen(handler) {
  const server = createServer((request, response) =>
    handler(request, response).catch((error) => response.writeHead(502).end(String(error))),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { port, close: () => server.close().closeAllConnections() };
}

/** @param {number} port */
const originOf = (port) => `http://127.0.0.1:${port}`;

/**
 * Gives the server's origin.
 * @param {Stops} stops
 * @param {Parameters<typeof listen>[0]} handler
 */
export async function serve(stops, handler) {
  const { port, close } = await listen(handler);
  stops.push(close);
  return originOf(port);
}

/**
 * Starts a program on a free port, and gives its origin once the path `ready` answers.
 * @param {Stops} stops
 * @param {string} ready
 * @param {(port: number) => {command: string, args?: string[], env?: Record<string, string>}} describe
 */
export async function launch(stops, ready, describe) {
  const { port, close } = await listen(async () => {});
  close();
  const { command, args = [], env } = describe(port);
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text) => {
      output = (output + text).slice(-4000);
    });
  }
  await once(child, "spawn");
  const ended = once(child, "exit");
  stops.push(() => child.kill() && ended);

  const deadline = Date.now() + START_LIMIT_MS;
  while (child.exitCode === null && child.signalCode === null && Date.now() < deadline) {
    const reply = await fetch(originOf(port) + ready).catch(() => undefined);
    if (reply?.ok) return originOf(port);
    if (reply) break;
    await sleep(250);
  }
  throw new Error(`${command} did not start:\n${output}`);
}

/**
 * A whole reply, which can be sent on more than once.
 * @param {string} url
 * @param {RequestInit} init
 */
export async function capture(url, init) {
  const reply = await fetch(url, { redirect: "manual", ...init });
  const headers = { "content-type": reply.headers.get("content-type") ?? "text/plain" };
  const body = await reply.text();
  return (/** @type {import("node:http").ServerResponse} */ response) =>
    response.writeHead(reply.status, headers).end(body);
}
