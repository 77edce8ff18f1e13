// Tokens from a question to its evidence: those that the caller reads, and those that a model reads.

import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { holdsAnswer, LANGUAGES } from "../corpus.js";
import { percent, share, times, verdict } from "../format.js";
import { mcpSearxng, searchWithPeer } from "../peers/programs.js";
import { mapLimited, mean, spaced, sum } from "../stats.js";
import { addXquad, pageSize } from "../worlds/xquad.js";

const PAGES_READ = 5;
const PAGES_SUMMARISED = 10;
const SHORT_REPLY = 4000;
const MOST_POINTS_LOST = 2;

/** @typedef {import("../corpus.js").Question} Question */
/** @typedef {Awaited<ReturnType<typeof weigh>>} Weight */

/** @type {Map<string, number>} The same few pages come back for hundreds of questions. */
const counted = new Map();

/** @param {string} text */
function tokensOf(text) {
  const tokens = counted.get(text) ?? countTokens(text);
  counted.set(text, tokens);
  return tokens;
}

/**
 * @param {Question[]} questions
 * @param {(query: string) => Promise<string[]>} gather
 */
async function weigh(questions, gather) {
  const outcomes = await mapLimited(questions, async (asked) => {
    const texts = await gather(asked.q);
    return { tokens: sum(texts.map(tokensOf)), found: texts.some((text) => holdsAnswer(text, asked)) };
  });
  return { tokens: mean(outcomes.map(({ tokens }) => tokens)), found: outcomes.map(({ found }) => found) };
}

/** Rounded as the table shows it. @type {(ours: Weight, theirs: Weight) => number} */
const pointsLost = (ours, theirs) => Math.round(1000 * (share(theirs.found) - share(ours.found))) / 10;

/**
 * @param {{language: string, ours: Weight, theirs: Weight}[]} pairs
 * @param {string} other
 */
function comparison(pairs, other) {
  const rows = pairs.map(({ language, ours, theirs }) => [
    language,
    ours.found.length,
    ours.tokens,
    theirs.tokens,
    times(theirs.tokens / ours.tokens),
    percent(ours.found),
    percent(theirs.found),
    verdict(`Within ${MOST_POINTS_LOST} points`, pointsLost(ours, theirs) <= MOST_POINTS_LOST),
  ]);
  const head = ["Language", "Questions", "Ibid, tokens", other, "Fewer by", "Ibid has the answer", other, "Target"];
  return { head, rows, least: Math.min(...pairs.map(({ ours, theirs }) => theirs.tokens / ours.tokens)) };
}

/** @type {import("./index.js").Case} */
export const evidence = async (bench) => {
  const size = pageSize(bench.corpus);
  const measured = await mapLimited([...LANGUAGES], async (language) => {
    const web = await bench.web({ recording: true });
    // A repeated question would be answered from the cache, with no model call to weigh.
    const distinct = new Map(addXquad(web, bench.corpus.xquad(language), size).map((asked) => [asked.q, asked]));
    const questions = spaced([...distinct.values()], bench.size(distinct.size));
    const ibid = await bench.ibid(web, { DAILY_CALLS_PER_KEY: "100000" });
    const peer = await bench.peer(await mcpSearxng(web));
    const search = (/** @type {object} */ values) =>
      weigh(questions, async (query) => [
        await ibid.text("web_search", { query, maxResults: PAGES_READ, mode: "passages", ...values }),
      ]);
    const theirs = await weigh(questions, async (query) => {
      const { text, urls } = await searchWithPeer(peer, query, PAGES_READ);
      return [text, ...(await mapLimited(urls, (url) => peer.text("web_url_read", { url }), PAGES_READ))];
    });

    /** @type {(kind: string, call: (query: string) => Promise<unknown>) => Promise<Weight>} */
    const modelInput = (kind, call) =>
      weigh(questions, async (query) => {
        const earlier = web.requests().length;
        await call(query);
        const requests = web.requests().slice(earlier);
        return requests.flatMap(({ prompt }) => (prompt?.kind === kind ? [prompt.system, prompt.user] : []));
      });
    const wholePages = (/** @type {number} */ maxResults) =>
      weigh(questions, async (query) =>
        (await ibid.json("quick_search", { query, maxResults })).results.map(({ url }) => web.textOf(url)),
      );
    const summary = {
      language,
      ours: await modelInput("summary", (query) => ibid.text("web_search", { query, mode: "summary" })),
      theirs: await wholePages(PAGES_SUMMARISED),
    };
    const notes = {
      language,
      // A job that finds nothing fails, and counts as a miss.
      ours: await modelInput("notes", (topic) => ibid.call("research", { topic, maxTurns: 1 })),
      theirs: await wholePages(PAGES_READ),
    };
    const usual = { language, ours: await search({}), theirs };
    const short = { language, ours: await search({ maxLength: SHORT_REPLY }), theirs };
    await bench.close();
    return { usual, short, summary, notes };
  });
  const compare = (/** @type {keyof typeof measured[0]} */ kind, other = "mcp-searxng") =>
    comparison(
      measured.map((all) => all[kind]),
      other,
    );
  const [usual, summary] = [compare("usual"), compare("summary", "Whole pages")];
  const reading = `\`web_search\` on ${PAGES_READ} results, beside a search and ${PAGES_READ} page reads. Each page has ${size.paragraphs} paragraphs and ${size.links} links.`;
  return {
    tables: [
      { ...usual, caption: reading },
      { ...compare("short"), caption: `The same with \`maxLength: ${SHORT_REPLY}\`.` },
      {
        ...summary,
        caption: `The model's input for one summary of up to ${PAGES_SUMMARISED} results, beside those pages' main text.`,
      },
      {
        ...compare("notes", "Whole pages"),
        caption: `The model's input for the notes on one \`research\` question, beside its ${PAGES_READ} pages' main text.`,
      },
    ],
    gains: [
      { label: "Tokens to evidence, beside mcp-searxng (worst language)", times: usual.least, target: 10 },
      { label: "Summary input tokens, beside whole pages (worst language)", times: summary.least, target: 3 },
    ],
  };
};
