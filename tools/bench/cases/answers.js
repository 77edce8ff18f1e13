// How much of the evidence for an everyday question the first reply holds, and at how many tokens.

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { evidenceIn } from "../corpus.js";
import { verdict } from "../format.js";
import { embedderPython, run } from "../peers/programs.js";
import { cost } from "../process-time.js";
import { mapLimited, mean, spaced, sum } from "../stats.js";
import { addRealWeb } from "../worlds/real-web.js";

const [SHORT, USUAL] = [2000, 10_000];
const EMBEDDER = "all-MiniLM-L6-v2";

/** @typedef {import("../corpus.js").EverydayQuestion} Asked */

/** @type {(name: string, questions: Asked[], replies: string[], target?: number) => import("../format.js").Cell[]} */
function row(name, questions, replies, target) {
  const shares = questions.map(({ evidence }, index) => evidenceIn(replies[index], evidence));
  const settled = shares.filter((share) => share === 1).length;
  const tokens = sum(replies.map((reply) => countTokens(reply, { disallowedSpecial: new Set() })));
  const goal = target ? verdict(`${target}`, mean(shares) >= target) : "";
  return [name, mean(shares).toFixed(3), settled, tokens / Math.max(settled, 1), goal];
}

/**
 * The embedding ranker's replies at each length, from Ibid's text of each page, and its CPU for each question.
 * @param {import("../bench.js").Bench} bench
 * @param {Asked[]} questions
 * @param {Map<string, string>} texts
 * @returns {Promise<{cpu: number, replies: Record<"plain" | "terms", Record<number, string[]>>}>}
 */
async function embed(bench, questions, texts) {
  const file = join(await bench.folder(), "questions.json");
  await writeFile(file, JSON.stringify({ lengths: [SHORT, USUAL], questions, texts: Object.fromEntries(texts) }));
  const program = [join(import.meta.dirname, "../peers/embed.py"), `Xenova/${EMBEDDER}`, file];
  return JSON.parse((await run(await embedderPython(), program, { maxBuffer: 1 << 28 })).stdout);
}

/** @type {import("./index.js").Case} */
export const answers = async (bench) => {
  const web = await bench.web();
  const realWeb = await addRealWeb(web, bench.corpus);
  const ibid = await bench.ibid(web, {
    LLM_BASE_URL: "",
    LLM_API_KEY: "",
    LLM_MODEL: "",
    DAILY_CALLS_PER_KEY: "100000",
  });
  const questions = spaced(bench.corpus.questions, bench.size(bench.corpus.questions.length));
  const texts = new Map();
  for (const { page } of questions) {
    const given = { url: realWeb.urlOf(page), view: "text", maxLength: 1e6 };
    texts.set(page, texts.get(page) ?? (await ibid.json("read_url", given)).content);
  }

  /** @type {(maxLength: number, termsOf: (asked: Asked, index: number) => string[]) => Promise<string[]>} */
  const read = (maxLength, termsOf) =>
    mapLimited([...questions.entries()], ([index, asked]) =>
      ibid.text("read_url", {
        url: realWeb.urlOf(asked.page),
        query: asked.query,
        terms: termsOf(asked, index),
        maxLength,
      }),
    );
  const [own, none] = [(/** @type {Asked} */ { terms }) => terms, () => []];
  /** @type {(asked: Asked, index: number) => string[]} */
  const wrong = (_, index) => questions[(index + (questions.length >> 1)) % questions.length].terms;
  /** @type {(terms: (asked: Asked) => string[]) => Promise<string[]>} */
  const search = (termsOf) =>
    mapLimited(questions, (asked) => {
      realWeb.promise(asked.query, asked.page);
      return ibid.text("web_search", { query: asked.query, terms: termsOf(asked) });
    });

  const embedded = await embed(bench, questions, texts);
  const { cpu } = await cost(ibid, () => read(SHORT, own));
  /** @type {[string, string[], number?][]} */
  const methods = [
    ["`read_url` with `terms`, 2,000 characters", await read(SHORT, own), 0.85],
    ["The same, 10,000", await read(USUAL, own), 0.97],
    ["With no `terms`, 2,000", await read(SHORT, none)],
    ["The same, 10,000", await read(USUAL, none), 0.68],
    ["With another question's `terms`, 10,000", await read(USUAL, wrong)],
    ["`web_search` on 10 results with `terms`", await search(own), 0.9],
    ["The same with no `terms`", await search(none)],
    [`${EMBEDDER} with \`terms\`, 2,000`, embedded.replies.terms[SHORT]],
    ["The same, 10,000", embedded.replies.terms[USUAL]],
    [`${EMBEDDER} with no \`terms\`, 2,000`, embedded.replies.plain[SHORT]],
    ["The same, 10,000", embedded.replies.plain[USUAL]],
    ["Whole pages", questions.map(({ page }) => texts.get(page))],
  ];
  return {
    tables: [
      {
        caption: `${questions.length} everyday questions, with no model. A question is settled when the reply has all of its evidence.`,
        head: ["Method", "Evidence returned", "Settled", "Tokens for each settled one", "Target"],
        rows: methods.map(([name, replies, target]) => row(name, questions, replies, target)),
      },
    ],
    gains: [{ label: `CPU to choose passages, beside ${EMBEDDER}`, times: embedded.cpu / (cpu / questions.length) }],
  };
};
