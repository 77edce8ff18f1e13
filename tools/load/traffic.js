// What the callers do: mixed calls without a pause, and research jobs one after another.

import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { addArticles, addTopic, paragraphs } from "../../tests/support/index.js";
import { pick } from "./world.js";

/** Clients join over this time, as they would, rather than all in one packet. */
const RAMP_MS = 3000;
/** A job that is still open after this long counts as lost. Hung model calls can cost it minutes. */
const JOB_LIMIT_MS = 600_000;
const LANGUAGES = /** @type {const} */ (["en", "zh", "ru"]);

/** @typedef {{world: import("./world.js").World, tally: import("./tally.js").Tally, endsAt: number}} Run */
/** @typedef {{id: string, status: string}} Job */

/** @param {{name: string}} account */
const markOf = ({ name }) => `Owner-${name}x`;

/**
 * @param {Run} run
 * @param {number} index
 */
export async function runClient({ world, tally, endsAt }, index) {
  const account = world.account(index);
  const name = `Client${index}x`;
  const reader = { ibid: account.ibid, marks: [name, markOf(account)] };
  const language = LANGUAGES[index % LANGUAGES.length];
  const texts = [5, 20, 80].map((length, seed) => paragraphs(length, { name, language, seed }));
  const urls = addArticles(world.web, name, texts);
  // Half of the queries repeat, so that both the cache and the services get work.
  const query = () => `${name} ${pick([1900, randomInt(1_000_000)])}`;
  const calls = [
    () => tally.call(reader, "quick_search", { query: query() }),
    () => tally.call(reader, "web_search", { query: query(), format: "json" }),
    () => tally.call(reader, "web_search", { query: query(), mode: "summary" }),
    () => tally.call(reader, "read_url", { url: pick(urls), fresh: pick([true, false]) }),
    () => tally.call(reader, "read_url", { url: pick(urls), query: query() }),
    () => tally.call(reader, "research_result", {}),
  ];
  await sleep(randomInt(RAMP_MS));
  while (performance.now() < endsAt) await pick(calls)();
}

/**
 * @param {Run} run
 * @param {number} index
 */
export async function runJobs({ world, tally, endsAt }, index) {
  const account = world.account(index);
  const reader = { ibid: account.ibid, marks: [markOf(account)] };
  const { request } = addTopic(world.web, `Topic${index}x`, { language: LANGUAGES[index % LANGUAGES.length] });

  /**
   * The job's last status, or why it counts as lost.
   *
   * @param {string} topic
   */
  async function follow(topic) {
    /** @type {Job | undefined} */
    let job;
    for (const limit = performance.now() + JOB_LIMIT_MS; performance.now() < limit; ) {
      // A start that the kill cut off is repeated, which joins the job if it was stored.
      const result = job
        ? await tally.call(reader, "research_result", { id: job.id, format: "json" })
        : await tally.call(reader, "research", { topic, wait: 0, format: "json" });
      if (result?.isError) return { lost: JSON.stringify(result) };
      job = /** @type {Job | undefined} */ (result?.structuredContent) ?? job;
      if (job && !["queued", "running"].includes(job.status)) return { status: job.status };
    }
    return { lost: `still ${job?.status} after ${JOB_LIMIT_MS / 1000} s` };
  }

  for (let round = 1; performance.now() < endsAt; round += 1) {
    const topic = `${request} ${markOf(account)} ${round}`;
    const { status = "lost", lost } = await follow(topic);
    tally.jobs.set(status, (tally.jobs.get(status) ?? 0) + 1);
    if (lost) return void tally.problems.lost.push(`${topic}: ${lost}`);
  }
}
