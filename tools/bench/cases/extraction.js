// Accuracy and CPU of finding the main content, beside two extraction libraries.

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { verdict } from "../format.js";
import { extractorsPython, label, run } from "../peers/programs.js";
import { cost } from "../process-time.js";
import { mapLimited, spaced } from "../stats.js";
import { addPages } from "../worlds/pages.js";

const F1_TARGETS = { all: 0.86, "type:article": 0.94, "lang:zh": 0.84 };
const LIBRARIES = /** @type {const} */ (["trafilatura", "resiliparse"]);

/** @type {(file: string, rows: {id: string, text: string}[]) => Promise<void>} */
const writeLines = (file, rows) => writeFile(file, rows.map((row) => JSON.stringify(row)).join("\n"));

/**
 * @param {import("../bench.js").Bench} bench
 * @param {import("../corpus.js").Page[]} pages
 * @param {string} predictions
 */
async function readWithIbid(bench, pages, predictions) {
  const web = await bench.web();
  const ibid = await bench.ibid(web, { CACHE_TTL_SECONDS: "0" });
  const urls = addPages(web, pages, "pages");
  const replies = await mapLimited(urls, (url) => ibid.call("read_url", { url, maxLength: 1e6, format: "json" }));
  const texts = replies.map(({ text, failed }) => (failed ? "" : JSON.parse(text).content));
  await writeLines(
    predictions,
    pages.map(({ id }, index) => ({ id, text: texts[index] })),
  );

  const cpuOf = async (/** @type {string[]} */ all) =>
    (await cost(ibid, () => mapLimited(all, (url) => ibid.call("read_url", { url, maxLength: 100 })))).cpu / all.length;
  const tiny = web.page("/tiny", { title: "Tiny", paragraphs: ["One sentence is all that this page has to say."] });
  const cpu = (await cpuOf(urls)) - (await cpuOf(urls.map(() => tiny)));
  const errors = replies.filter(({ failed }) => failed);
  return { cpu, errors: errors.length, crashes: errors.filter(({ text }) => text.includes("crashed")).length };
}

/** @type {import("./index.js").Case} */
export const extraction = async (bench) => {
  const { corpus } = bench;
  const pages = spaced(corpus.pages, bench.size(corpus.pages.length));
  const folder = await bench.folder();
  const [truth, predictions] = [join(folder, "truth.jsonl"), join(folder, "predictions.jsonl")];
  await writeLines(
    truth,
    pages.map(({ html: _, ...labels }) => labels),
  );
  const python = await extractorsPython();

  async function score() {
    const scorer = join(corpus.folder, "score_extraction.py");
    const groups = JSON.parse((await run(python, [scorer, truth, predictions, "--json"])).stdout);
    return Object.keys(F1_TARGETS).map((group) => /** @type {number} */ (groups[group].f1));
  }

  const ibid = { name: "Ibid", ...(await readWithIbid(bench, pages, predictions)), scores: await score() };
  const files = pages.map(({ id }) => join(corpus.folder, "pages", `${id}.html.gz`));
  const peers = await mapLimited([...LIBRARIES], async (name) => {
    const program = [join(import.meta.dirname, "../peers/extract.py"), name, predictions, ...files];
    return { name: label(name), cpu: Number((await run(python, program)).stdout), scores: await score() };
  });
  const targets = Object.values(F1_TARGETS).map((target, index) => verdict(`${target}`, ibid.scores[index] >= target));
  return {
    tables: [
      {
        caption: `${pages.length} corpus pages. Ibid refused ${ibid.errors}, which score zero, and its parser crashed on ${ibid.crashes}.`,
        head: ["Extractor", "F1", "Articles", "Chinese", "CPU a page, ms"],
        rows: [
          ...[ibid, ...peers].map(({ name, scores, cpu }) => [name, ...scores.map((f1) => f1.toFixed(3)), cpu]),
          ["Target", ...targets, ""],
        ],
      },
    ],
    gains: [
      { label: "Extraction CPU, beside trafilatura", times: peers[0].cpu / ibid.cpu, target: 8 },
      { label: "Extraction CPU, beside resiliparse", times: peers[1].cpu / ibid.cpu },
    ],
  };
};
