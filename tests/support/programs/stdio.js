// The official MCP clients, connected to the bin.

import { join } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { StdioClientTransport as SdkTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CLIENT_INFO, CLIENTS } from "../clients.js";
import { root } from "./process.js";

export const ibid = [process.execPath, join(root, "bin", "ibid.js")];

export async function connectStdio(t, env, { kind = "legacy", program = ibid, cwd } = {}) {
  const [Client, , options] = CLIENTS[kind];
  const Transport = kind === "sdk" ? SdkTransport : StdioClientTransport;
  const [command, ...args] = program;
  const transport = new Transport({ command, args, env, cwd, stderr: "ignore" });
  const client = new Client(CLIENT_INFO, options);
  t.after(() => client.close());
  await client.connect(transport);

  const call = (name, values, request) =>
    client.callTool({ name, arguments: values }, ...(kind === "sdk" ? [undefined, request] : [request]));
  return {
    client,
    call,
    pid: transport.pid,
    text: async (...args) => (await call(...args)).content[0].text,
    json: async (name, values, request) => (await call(name, { ...values, format: "json" }, request)).structuredContent,
  };
}
