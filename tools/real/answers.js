// How many of XQuAD's questions each tool gets right, in each language.

import assert from "node:assert/strict";
import { test } from "node:test";
import { holds, LANGUAGES } from "./articles.js";

/** Not all: some questions make sense only beside their paragraph. */
const LEAST_RIGHT = 0.9;

/** @param {import("./world.js").World} world */
export async function testAnswers({ ibid, articles }) {
  /** @type {Record<string, (question: import("./articles.js").Question) => Promise<boolean>>} */
  const trials = {
    async "quick_search has the article in its first 3 results"({ query, url }) {
      const { results } = await ibid.json("quick_search", { query, maxResults: 3 });
      return results.some((result) => result.url === url);
    },
    async "web_search has the answer in 2,000 characters"({ query, answers, url }) {
      const { results } = await ibid.json("web_search", { query, maxResults: 5, maxLength: 2000, mode: "passages" });
      return results.some((result) => result.url === url && answers.some((answer) => holds(result.content, answer)));
    },
    async "read_url has the answer in 500 characters"({ query, answers, url }) {
      const { content } = await ibid.json("read_url", { url, query, maxLength: 500 });
      return answers.some((answer) => holds(content, answer));
    },
  };

  for (const language of LANGUAGES) {
    const questions = articles.questions[language];
    for (const [name, isRight] of Object.entries(trials)) {
      await test(`${language}: ${name}`, async (t) => {
        const missed = [];
        for (const question of questions) {
          if (!(await isRight(question))) missed.push(question.query);
        }
        const right = questions.length - missed.length;
        t.diagnostic(`${right} of ${questions.length} right`);
        assert.ok(right / questions.length >= LEAST_RIGHT, `missed:\n${missed.join("\n")}`);
      });
    }
  }
}
