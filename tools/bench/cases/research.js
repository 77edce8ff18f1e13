// One broad research job, beside gpt-researcher making the same searches and writing as many words.

import { addTopic, numbered, roughTokens } from "../../../tests/support/index.js";
import { verdict } from "../format.js";
import { label } from "../peers/programs.js";
import { runResearcher } from "../peers/researcher.js";
import { centsFor } from "../price.js";
import { sum, timed } from "../stats.js";
import { PACE, slowDown } from "../worlds/pace.js";

const NAME = "Marlow";
const PARAGRAPHS_A_PAGE = 20;
/** gpt-researcher takes a longer snippet for the whole page, and then reads none. */
const LONGEST_SNIPPET = 100;
const TARGET = { ms: 50_000, turns: 2, pages: 10, words: 2000, cents: 6 };

/** @param {import("../bench.js").Bench} bench */
async function topicWeb(bench) {
  const web = await bench.web({ recording: true });
  slowDown(web);
  // Its limiter is off, as gpt-researcher's plain requests need.
  web.intercept({ service: "searxng" }, ({ headers }, _response, proceed) => {
    Object.assign(headers, { "user-agent": "Mozilla/5.0", accept: "*/*", "accept-language": "en" });
    return proceed();
  });
  const { request, urls } = addTopic(web, NAME, { length: PARAGRAPHS_A_PAGE, loopback: true });
  for (const url of urls) {
    const [title, ...paragraphs] = web.textOf(url).split("\n\n");
    web.page(url, { keyword: NAME, title, paragraphs, snippet: paragraphs[0].slice(0, LONGEST_SNIPPET) });
  }
  return { web, topic: request };
}

/**
 * Has the script write what a capable model does besides: terms for each question, two findings in its own words,
 * and advice.
 * @param {import("../web.js").Web} web
 */
function writeInFull(web) {
  const terms = [
    "surveyors",
    "harbour board",
    "audit",
    "engineers",
    "council",
    "lock",
    "aqueduct",
    "basin",
    "reservoir",
  ];
  const advice = "Begin with the works that the audits list, weigh their costs against safety, and then plan the rest.";
  for (const kind of ["plan", "review", "outline"]) {
    web.model.script({ kind }, (_, capable) => {
      const { questions, ...rest } = JSON.parse(capable);
      const inFull = questions?.map((/** @type {object} */ question) => ({ ...question, terms }));
      return JSON.stringify({ ...rest, ...(questions ? { questions: inFull } : { advice }) });
    });
  }
  web.model.script({ kind: "notes" }, ({ pages = "" }, capable) => {
    const texts = new Map(numbered(pages).map(({ number, text }) => [number, text]));
    /** @type {{keep: number[]}} */
    const { keep } = JSON.parse(capable);
    const notes = keep.splice(-2).map((number) => ({ finding: texts.get(number), sentences: [number] }));
    return JSON.stringify({ keep, notes, answered: true });
  });
}

/** @param {import("../web.js").Request[]} requests */
function billOf(requests) {
  const usages = requests.flatMap(({ usage }) => usage ?? []);
  return {
    calls: usages.length,
    input: sum(usages.map((usage) => usage.prompt_tokens)),
    output: sum(usages.map((usage) => usage.completion_tokens)),
  };
}

/**
 * @param {import("../web.js").Web} web
 * @param {{ms: number, report?: string}} outcome
 */
function tally(web, { ms, report = "" }) {
  const prose = report.split(/^## Sources$/m)[0].replace(/\[\d+\]/g, "");
  const embedded = web.requests({ service: "model" }).filter(({ url }) => url.pathname.endsWith("/embeddings"));
  return {
    ms,
    pages: new Set(web.requests({ service: "page" }).map(({ url }) => url.href)).size,
    words: prose.match(/[\p{L}\p{N}]\S*/gu)?.length ?? 0,
    ...billOf(web.requests()),
    embedded: sum(embedded.map(({ json }) => roughTokens([json.input].flat().join("")))),
  };
}

/**
 * @param {import("../web.js").Web} web
 * @returns {import("../format.js").Table}
 */
function stepsOf(web) {
  const requests = web.requests({ service: "model" });
  const rows = Array.from(
    Map.groupBy(requests, ({ prompt }) => String(prompt?.kind)),
    ([kind, group]) => {
      const { calls, input, output } = billOf(group);
      return [kind, (group[0].at - requests[0].at) / 1000, calls, input, output];
    },
  );
  return {
    caption: "Ibid's model calls.",
    head: ["Step", "First asked at, s", "Calls", "Tokens in", "Tokens out"],
    rows,
  };
}

/** @type {import("./index.js").Case} */
export const research = async (bench) => {
  const { web, topic } = await topicWeb(bench);
  writeInFull(web);
  const ibid = await bench.ibid(web);
  const { ms, value: started } = await timed(() => ibid.json("research", { topic, wait: 240 }));
  const job = await ibid.json("research_result", { id: started.id, maxLength: 1e6 });
  const ours = tally(web, { ms, report: job.report });

  const queries = web.requests({ service: "searxng" }).map(({ url }) => String(url.searchParams.get("q")));
  const other = await topicWeb(bench);
  const order = { topic, queries, words: ours.words, folder: await bench.folder() };
  const theirs = tally(other.web, await runResearcher(other.web, order));
  if (theirs.pages === 0) throw new Error("gpt-researcher read no page, so there is nothing to compare.");

  const isWhole = job.status === "done" && job.turnsUsed >= TARGET.turns;
  const cents = centsFor(ours.input, ours.output);
  const met =
    isWhole && cents <= TARGET.cents && ms <= TARGET.ms && ours.pages >= TARGET.pages && ours.words >= TARGET.words;
  const target = `${TARGET.turns} turns, ${TARGET.pages} pages and ${TARGET.words} words in ${TARGET.ms / 1000} s, for ${TARGET.cents} cents`;
  /** @type {(side: typeof ours) => number[]} */
  const cells = (side) => [side.ms / 1000, side.pages, side.words, side.calls, side.input, side.output, side.embedded];
  return {
    tables: [
      {
        caption: `${PACE} Ibid's job ended as \`${job.status}\` after ${job.turnsUsed} turns, and cost ${cents.toFixed(1)} cents.`,
        head: [
          "Agent",
          "Wall time, s",
          "Pages read",
          "Words",
          "Model calls",
          "Tokens in",
          "Tokens out",
          "Embedded",
          "Target",
        ],
        rows: [
          ["Ibid", ...cells(ours), verdict(target, met)],
          [label("gpt-researcher"), ...cells(theirs), ""],
        ],
      },
      stepsOf(web),
    ],
    gains: [{ label: "Research wall time, beside gpt-researcher", times: theirs.ms / ours.ms, target: 2 }],
  };
};
