// Sends each request to the runtime that holds the job it names, and lists the jobs of all runtimes as one.

import { sendRequest } from "./connection.js";
import { Failure, messageOf } from "./failure.js";
import { lookInto } from "./runtimes.js";
import { extend, warn } from "./tool-result.js";

/**
 * @typedef {import("./connection.js").Request} Request
 * @typedef {import("./runtimes.js").Runtimes} Runtimes
 * @typedef {import("./tool-result.js").ToolResult} ToolResult
 * @typedef {{id: string, status: string, topic: string, reportUrl?: string}} Listed
 */

/** As in the Worker's list. */
const JOBS_A_PAGE = 20;
/** Alone, or at the end of a report's address, or before a task's format. */
const JOB_ID = /(?:^|\/)([\da-f]{32})(?:\.[^/]*)?$/i;

/** @param {Request} request */
const toolOf = ({ method, params }) => (method === "tools/call" ? params?.name : undefined);

/**
 * Under any spelling that the Worker takes.
 * @param {Request} request
 * @param {string} name In lower case.
 */
function argument({ params }, name) {
  const isIt = (/** @type {string} */ given) => given.replace(/[_-]/g, "").toLowerCase() === name;
  return Object.entries(Object(params?.arguments)).find(([given]) => isIt(given))?.[1];
}

/** @param {Request} request */
function jobNamedIn(request) {
  const tool = toolOf(request);
  const named = tool
    ? String(tool).startsWith("research") && argument(request, tool === "research" ? "continuefrom" : "id")
    : (request.params?.taskId ?? request.params?.uri);
  return JOB_ID.exec(String(named).trim())?.[1];
}

/** @param {import("./shared-runtime.js").SharedRuntime} runtime */
async function allJobs(runtime) {
  /** @type {Listed[]} */
  const jobs = [];
  for (let offset = 0; typeof offset === "number"; ) {
    const params = { name: "research_result", arguments: { format: "json", offset } };
    const options = { protocolVersion: "2025-11-25", onNotification() {} };
    const response = await sendRequest(runtime, { jsonrpc: "2.0", id: 1, method: "tools/call", params }, options);
    if ("error" in response) throw new Failure(response.error.message);
    const { structuredContent: page, content, isError } = Object(response.result);
    if (isError) throw new Failure(content[0].text);
    jobs.push(...page.jobs);
    offset = page.nextOffset;
  }
  return jobs;
}

/**
 * The jobs of other folders follow this client's own, on the same pages.
 * @param {Runtimes} runtimes
 * @param {ToolResult} result The page of this client's own jobs at `offset`.
 * @param {number} offset
 * @param {boolean} isWhole Adds all of them, whatever fits on the page.
 */
async function addOtherJobs(runtimes, result, offset, isWhole) {
  const others = await runtimes.otherFolders();
  if (others.length === 0) return;
  const start = offset - (await allJobs(runtimes.own)).length;
  const end = isWhole ? Infinity : start + JOBS_A_PAGE;
  if (end < 0) return;

  /** @type {Listed[]} */
  const found = [];
  for (const folder of others) {
    await lookInto(folder, allJobs).then(
      // A link would end with the runtime that was asked.
      (jobs) => found.push(...jobs.map(({ reportUrl: _, ...job }) => job)),
      (error) => warn(result, `The jobs in ${folder} could not be listed: ${messageOf(error)}`),
    );
  }
  const page = found.slice(Math.max(start, 0), end);
  const more = found.length > end ? { nextOffset: offset + JOBS_A_PAGE } : undefined;
  const lines = page.map(({ id, status, topic }) => `- ${id} (${status}): ${topic}`);
  if (more) lines.push(`For more, call research_result(offset=${more.nextOffset}).`);
  if (lines.length === 0) return;

  const [block] = result.content;
  if (block?.type === "text") block.text = block.text.replace(/^No research jobs\.\s*/, "");
  const text = ["Jobs started with other settings or another version:", ...lines].join("\n");
  extend(result, text, ({ jobs = [] }) => ({ jobs: [...jobs, ...page], ...more }));
}

/**
 * @param {Runtimes} runtimes
 * @param {Request} request
 * @param {import("./connection.js").RequestOptions & {listsWhole?: boolean}} options
 */
export async function dispatch(runtimes, request, options) {
  const [id, tool] = [jobNamedIn(request), toolOf(request)];
  const runtime = id ? await runtimes.holderOf(id) : runtimes.own;
  if (tool === "research" && (await runtime.address()).fingerprint !== runtime.fingerprint) {
    throw new Failure(
      "continueFrom: that job is held by an ibid with other settings or another version. Continue it there, or close that one.",
    );
  }
  const response = await sendRequest(runtime, request, options);
  if (tool === "research_result" && !id && "result" in response && !response.result.isError) {
    const offset = Math.max(Math.round(Number(argument(request, "offset"))) || 0, 0);
    await addOtherJobs(runtimes, /** @type {ToolResult} */ (response.result), offset, options.listsWhole ?? false);
  }
  return response;
}
