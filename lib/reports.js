// Saves finished reports as files, because a link to the local runtime dies with its process.

import { mkdir, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { fetchFrom } from "./connection.js";
import { messageOf } from "./failure.js";
import { extend, warn } from "./tool-result.js";

/**
 * @typedef {import("./tool-result.js").ToolResult} ToolResult
 * @typedef {{id: string, status: string, hasReport: boolean}} Job
 * @typedef {ReturnType<typeof import("./user-runtime.js").openUserRuntime>} Session
 */

/** @param {{_meta?: Record<string, unknown>} | undefined} result */
export function jobOf(result) {
  return /** @type {Job | undefined} */ (result?._meta?.["ibid/job"]);
}

/**
 * @param {Session} session
 * @param {string} id
 */
async function saveReport({ runtimes, reportFolder }, id) {
  const runtime = await runtimes.holderOf(id);
  await mkdir(reportFolder, { recursive: true });

  /** @type {(route: string, ending: string) => Promise<string>} */
  const download = async (route, ending) => {
    const response = await fetchFrom(runtime, route);
    if (!response.ok) throw new Error(`the runtime answered ${response.status}`);
    const path = join(reportFolder, basename(id) + ending);
    await writeFile(path, await response.text());
    return path;
  };
  const [markdown, html] = await Promise.all([download(`reports/${id}.md`, ".md"), download(`reports/${id}`, ".html")]);
  return { markdown, html };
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
    warn(result, `The report could not be saved in ${session.reportFolder}: ${messageOf(error)}`);
  }
}
