// The child process that runs Miniflare. It takes one message, the options, and answers with its address.

import "./exit-with-parent.js";
import { Miniflare } from "miniflare";
import { messageOf } from "./failure.js";
import { miniflareOptions } from "./runtime.js";

/** @param {{message: string}} log */
const handleStructuredLogs = (log) => console.error(log.message);

process.channel?.ref();
process.once("message", async (options) => {
  try {
    const url = await new Miniflare(miniflareOptions({ ...Object(options), handleStructuredLogs })).ready;
    process.send?.({ url: url.href });
  } catch (error) {
    process.send?.({ error: messageOf(error) }, () => process.exit(1));
  }
});
