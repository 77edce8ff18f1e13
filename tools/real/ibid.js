// `scripts/dev`, called through the official MCP client.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { root } from "../../scripts/lib/checkout.js";
import { launch } from "./loopback.js";

/** Above the longest `wait` of `research`. */
const CALL_LIMIT_MS = 660_000;

/**
 * The fields that the tests read. Each tool has some of them.
 * @typedef {object} Reply
 * @property {string[]} warnings
 * @property {{llmCalls: number}} usage
 * @property {{url: string, content: string}[]} results
 * @property {string} content
 * @property {string} [summary]
 * @property {string} status
 * @property {string} report
 * @property {{id: number, quote: string, url: string}[]} notes
 */

/**
 * @param {import("./loopback.js").Stops} stops
 * @param {string} folder
 * @param {Record<string, string>} settings
 */
export async function startIbid(stops, folder, settings) {
  // A file of its own keeps the keys in the checkout's .env out of the run.
  const envFile = join(folder, "ibid.env");
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(envFile, lines.join(""));
  const origin = await launch(stops, "/health", (port) => ({
    command: join(root, "scripts", "dev"),
    args: ["--port", String(port), "--env-file", envFile, "--persist-to", join(folder, "data")],
  }));
  const client = new Client({ name: "ibid-test-real", version: "1.0.0" });
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", origin)));
  stops.push(() => client.close());

  /**
   * @param {boolean} isError
   * @param {string} name
   * @param {Record<string, unknown>} values
   */
  async function expect(isError, name, values) {
    const result = await client.callTool({ name, arguments: values }, { timeout: CALL_LIMIT_MS });
    const text = result.content.map((block) => (block.type === "text" ? block.text : "")).join("");
    assert.equal(result.isError ?? false, isError, `${name} answered: ${text}`);
    return text;
  }

  return {
    /** @type {(name: string, values: Record<string, unknown>) => Promise<Reply>} */
    json: async (name, values) => JSON.parse(await expect(false, name, { ...values, format: "json" })),
    /** @type {(name: string, values: Record<string, unknown>) => Promise<string>} */
    error: (name, values) => expect(true, name, values),
  };
}
