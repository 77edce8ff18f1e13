// What is researched, and what a report should hold.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Failure, messageOf } from "../../lib/failure.js";
import { articleHtml } from "../../tests/support/index.js";

/**
 * @typedef {{id: string, request: string, nuggets?: {evidence: string}[], answers?: string[]}} Topic
 * @typedef {{id: string, q: string, answers: string[], evidence: string[], paragraphs: {title: string, text: string}[]}} Hop
 */

/** @param {string} file */
function readList(file) {
  try {
    return Array.from(JSON.parse(readFileSync(file, "utf8")));
  } catch (error) {
    throw new Failure(`${file} is not a JSON list: ${messageOf(error)}`);
  }
}

/** Every question's paragraphs become pages, so that the others' distract as well. @param {Hop[]} questions */
function articlesOf(questions) {
  const byTitle = Map.groupBy(
    questions.flatMap(({ paragraphs }) => paragraphs),
    ({ title }) => title,
  );
  return Array.from(byTitle, ([title, all], index) => ({
    path: `/articles/${index}`,
    html: articleHtml({ title, paragraphs: [...new Set(all.map(({ text }) => text))] }),
  }));
}

/**
 * The topics to run, and the pages that they need besides the small real web.
 * @param {ReturnType<typeof import("./options.js").readOptions>} options
 */
export function readTopics({ corpus, topicsFile, multihop, only }) {
  /** @type {Hop[]} */
  const questions = multihop ? readList(join(corpus.folder, "qa", "multihop.json")) : [];
  const stride = Math.max(1, Math.floor(questions.length / multihop));
  const spread = only ? questions : questions.filter((_, index) => index % stride === 0).slice(0, multihop);
  /** @type {Topic[]} */
  const all = multihop
    ? spread.map(({ id, q, answers, evidence }) => ({
        id,
        request: q,
        answers,
        nuggets: evidence.map((evidence) => ({ evidence })),
      }))
    : readList(topicsFile);
  if (!all.every(({ id, request }) => typeof id === "string" && /^[\w-]+$/.test(id) && typeof request === "string"))
    throw new Failure(`each topic needs a "request", and an "id" of letters, digits and hyphens`);
  const unknown = only?.find((id) => !all.some((topic) => topic.id === id));
  if (unknown) throw new Failure(`no topic has the id "${unknown}"`);
  return { topics: all.filter(({ id }) => only?.includes(id) ?? true), articles: articlesOf(questions) };
}
