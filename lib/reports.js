// Saves finished reports as files, because a link to the local runtime dies with its process.

import { mkdir, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { messageOf } from "./failure.js";

/**
 * @typedef {import("@modelcontextprotocol/client").CallToolResult} ToolResult
 * @typedef {{id: string, status: string, hasReport: boolean}} Job
 * @typedef {ReturnType<typeof import("./user-runtime.js").openUserRuntime>} Session
 */

/** @param {{_meta?: Record<string, unknown>} | undefined} result */
export function jobOf(result) {
  return /** @type {Job | undefined} */ (result?._meta?.["ibid/job"]);
}

/**
 * @param {URL} url
 * @param {string} path
 */
async function download(url, path) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url.pathname} answered ${response.status}`);
  await writeFile(path, await response.text());
  return path;
}

/**
 * @param {Session} session
 * @param {string} id
 */
async function saveReport({ runtime, reportFolder }, id) {
  const page = new URL(`reports/${id}`, await runtime.url());
  const stem = join(reportFolder, basename(id));
  await mkdir(reportFolder, { recursive: true });
  const [markdown, html] = await Promise.all([
    download(new URL(`${page}.md`), `${stem}.md`),
    download(page, `${stem}.html`),
  ]);
  return { markdown, html };
}

/**
 * Each form of a result is complete by itself, so the addition goes into whichever this one has.
 * @param {ToolResult} result
 * @param {string} line
 * @param {(object: {warnings?: string[]}) => object} fields
 */
function extend(result, line, fields) {
  const [block] = result.content;
  if (block?.type !== "text") return;
  if (result.structuredContent) {
    result.structuredContent = { ...result.structuredContent, ...fields(result.structuredContent) };
    block.text = JSON.stringify(result.structuredContent);
  } else {
    block.text = `${block.text.trimEnd()}\n\n${line}`;
  }
}

/**
 * If the result is that of a job with a report, saves the report and adds the paths to the result.
 * @param {Session} session
 * @param {ToolResult | undefined} result
 */
export async function attachReportFiles(session, result) {
  const job = jobOf(result);
  if (!result?.content || !job?.hasReport) return;
  try {
    const reportFiles = await saveReport(session, job.id);
    extend(result, `Saved as ${reportFiles.markdown} and ${reportFiles.html}`, () => ({ reportFiles }));
  } catch (error) {
    const warning = `The report could not be saved in ${session.reportFolder}: ${messageOf(error)}`;
    extend(result, warning, ({ warnings = [] }) => ({ warnings: [...warnings, warning] }));
  }
}
