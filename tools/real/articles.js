// XQuAD's articles as pages of the stand-in web, and a sample of its questions.

import { readFileSync } from "node:fs";
import { join } from "node:path";

export const LANGUAGES = ["en", "zh", "ru"];
/** Every tenth question still reaches nearly every article. */
const SAMPLE_STEP = 10;

/**
 * @typedef {{title: string, paragraphs: string[], questions: {q: string, answers: string[]}[]}} Article
 * @typedef {{query: string, answers: string[], url: string}} Question
 */

/** Letters and digits only, so that Markdown and spacing do not decide a match. @param {string} text */
const folded = (text) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

/**
 * @param {string} text
 * @param {string} phrase
 */
export const holds = (text, phrase) => folded(text).includes(folded(phrase));

/**
 * @param {import("../../tests/support/index.js").Web} web
 * @param {string} corpus
 */
export function serveArticles(web, corpus) {
  /** What each page says, by its URL. @type {Map<string, string>} */
  const texts = new Map();
  /** @type {Record<string, Question[]>} */
  const questions = {};

  /**
   * @param {string} path
   * @param {Omit<Article, "questions">} article
   */
  function add(path, { title, paragraphs }) {
    const url = web.page(path, { title, paragraphs });
    texts.set(url, [title, ...paragraphs].join("\n\n"));
    return url;
  }

  for (const language of LANGUAGES) {
    /** @type {Article[]} */
    const articles = JSON.parse(readFileSync(join(corpus, "qa", `xquad.${language}.json`), "utf8"));
    const all = articles.flatMap((article) => {
      const url = add(`/${language}/${article.title.replaceAll(" ", "_")}`, article);
      return article.questions.map(({ q, answers }) => ({ query: q, answers, url }));
    });
    questions[language] = all.filter((_, index) => index % SAMPLE_STEP === 0);
  }
  return { texts, questions, add };
}
