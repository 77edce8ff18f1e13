// How much of an answer `search_site` finds from a manual's front page, and how soon.

import { evidenceIn } from "../corpus.js";
import { verdict } from "../format.js";
import { mapLimited, mean, median, spaced } from "../stats.js";
import { addManuals, manuals } from "../worlds/manuals.js";

const TARGET = 0.65;
const TARGET_SECONDS = 5;
const TIMED = 20;
const [QUICKEST_MS, SLOWEST_MS] = [200, 1000];

/** @type {import("./index.js").Case} */
export const site = async (bench) => {
  const web = await bench.web();
  const urls = addManuals(web, await manuals());
  const all = bench.corpus.questions.filter(({ page }) => urls.has(page));
  /** @type {(ibid: import("../bench.js").Ibid, asked: (typeof all)[number], terms?: string[]) => Promise<number>} */
  const found = async (ibid, { page, query, evidence }, terms) => {
    const front = urls.get(`/${page.split("/")[1]}/index.html`);
    const { results } = await ibid.json("search_site", { urls: [front], query, terms });
    return evidenceIn(results.map(({ content }) => content).join("\n"), evidence);
  };

  const ibid = await bench.ibid(web);
  const questions = spaced(all, bench.size(all.length));
  const withTerms = mean(await mapLimited(questions, (asked) => found(ibid, asked, asked.terms)));
  const without = mean(await mapLimited(questions, (asked) => found(ibid, asked)));

  const uncached = await bench.ibid(web, { CACHE_TTL_SECONDS: "0" });
  web.delays.page = () => QUICKEST_MS + Math.random() * (SLOWEST_MS - QUICKEST_MS);
  const seconds = [];
  for (const asked of spaced(all, bench.size(TIMED))) {
    const began = performance.now();
    await found(uncached, asked, asked.terms);
    seconds.push((performance.now() - began) / 1000);
  }
  const usual = median(seconds);
  const rows = [
    ["Evidence returned, with `terms`", withTerms.toFixed(3), verdict(`${TARGET}`, withTerms >= TARGET)],
    ["Evidence returned, with no `terms` and no model", without.toFixed(3), ""],
    ["Seconds, median", usual, verdict(`${TARGET_SECONDS}`, usual <= TARGET_SECONDS)],
    ["Seconds, slowest", Math.max(...seconds), ""],
  ];
  const caption = `${questions.length} questions, each asked at its manual's front page. ${seconds.length} are timed, with no cache and pages that take ${QUICKEST_MS} to ${SLOWEST_MS} ms.`;
  return { tables: [{ caption, head: ["Measure", "Ibid", "Target"], rows }] };
};
