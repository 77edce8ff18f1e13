// Serves MCP on stdio by passing each request to the Worker.

import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { errorResponse } from "./connection.js";
import { dispatch } from "./dispatch.js";
import { messageOf, say } from "./failure.js";
import { OpeningReplies } from "./opening-replies.js";
import { attachReportFiles } from "./reports.js";

/**
 * Resolves when the client has gone.
 * @param {import("./reports.js").Session} session
 * @returns {Promise<void>}
 */
export async function serveStdio(session) {
  const client = new StdioServerTransport();
  const openingReplies = new OpeningReplies(session.dataFolder, session.runtimes.own.fingerprint);
  /** @type {Map<unknown, AbortController>} */
  const inFlight = new Map();
  /** @type {string | undefined} */
  let protocolVersion;

  /** Sending fails only once the client has gone. @param {Parameters<typeof client.send>[0]} message */
  const tell = (message) => client.send(message).catch(() => {});

  /**
   * @param {import("./connection.js").Request} request
   * @param {AbortSignal} signal
   */
  async function responseTo(request, signal) {
    const response = await openingReplies.responseTo(request, protocolVersion, () =>
      dispatch(session.runtimes, request, { protocolVersion, signal, onNotification: tell }),
    );
    if ("result" in response) {
      const { result } = response;
      if (request.method === "initialize") protocolVersion = String(result.protocolVersion);
      const toolResult = request.method === "tasks/get" ? result.result : result;
      await attachReportFiles(session, /** @type {import("./reports.js").ToolResult | undefined} */ (toolResult));
    }
    return response;
  }

  /** @param {import("./connection.js").Request} request */
  async function answer(request) {
    const cancellation = new AbortController();
    inFlight.set(request.id, cancellation);
    const response = await responseTo(request, cancellation.signal).catch((error) =>
      errorResponse(request, messageOf(error)),
    );
    inFlight.delete(request.id);
    if (!cancellation.signal.aborted) await tell(response);
  }

  // The Worker is stateless, so a notification means nothing to it; it learns of a cancellation by the disconnect.
  client.onmessage = (message) => {
    if (!("method" in message)) return;
    if ("id" in message) void answer(message);
    else if (message.method === "notifications/cancelled") inFlight.get(message.params?.requestId)?.abort();
  };
  client.onerror = (error) => say(`stdio: ${error.message}`);

  await client.start();
  return new Promise((resolve) => {
    client.onclose = resolve;
  });
}
