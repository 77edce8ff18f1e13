// The official MCP clients, connected over Streamable HTTP.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as SdkTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

export const CLIENT_INFO = { name: "ibid-tests", version: "1.0.0" };

/** `sdk` is the 1.x SDK; `legacy` and `modern` are the 2.x client in each era of the protocol. */
export const CLIENTS = {
  sdk: [SdkClient, SdkTransport, {}],
  legacy: [Client, StreamableHTTPClientTransport, {}],
  modern: [Client, StreamableHTTPClientTransport, { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
};

export async function connect(endpoint, { kind = "modern", key, authProvider } = {}) {
  const [Connection, Transport, options] = CLIENTS[kind];
  const client = new Connection(CLIENT_INFO, options);
  const headers = key ? { authorization: `Bearer ${key}` } : {};
  await client.connect(new Transport(new URL(endpoint), { authProvider, requestInit: { headers } }));
  return client;
}
