// Legacy encodings, PDFs and Office files.

import { cost } from "../process-time.js";
import { mapLimited } from "../stats.js";
import { docxOf, xlsxOf } from "../worlds/office.js";

/** @type {Record<string, RegExp>} */
const REFUSALS = { no_text: /scan/i, needs_password: /password/i };

/** @param {string} text */
const letters = (text) =>
  text
    .replace(/\]\([^)]*\)/g, "")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

/** @type {(text: string, phrases: string[], ordered: boolean) => number} */
const countFound = (text, phrases, ordered) => {
  const whole = letters(text);
  let from = 0;
  return phrases.filter((phrase) => {
    const at = whole.indexOf(letters(phrase), from);
    if (ordered && at >= 0) from = at;
    return at >= 0;
  }).length;
};

/** @type {import("./index.js").Case} */
export const documents = async (bench) => {
  const web = await bench.web();
  const ibid = await bench.ibid(web, { CACHE_TTL_SECONDS: "0" });
  /** @type {(sample: import("../corpus.js").Sample, path: string) => Promise<{text: string, failed: boolean}>} */
  const read = ({ body, content_type: type = "application/pdf" }, path) =>
    ibid.call("read_url", { url: web.page(path, { body, headers: { "content-type": type } }), maxLength: 1e6 });

  const encodings = bench.corpus.samples("encodings");
  const lacking = await mapLimited(encodings, async (sample) => {
    const { text } = await read(sample, `/${sample.id}`);
    return countFound(text, sample.phrases, false) === sample.phrases.length ? [] : [sample.id];
  });
  const pdfs = await mapLimited(bench.corpus.samples("pdf"), async (sample) => {
    const { id, body, phrases, expect = "text" } = sample;
    // The address is neutral, since an error that quoted it could pass for the right one.
    await read(sample, "/file");
    const { cpu, value } = await cost(ibid, () => read(sample, "/file"));
    const refusal = value.failed && REFUSALS[expect]?.test(value.text) ? "refused, saying why" : "**wrong**";
    const found = `${countFound(value.text, phrases, true)} of ${phrases.length} phrases in order`;
    return [id, body.length / 1000, expect === "text" ? found : refusal, cpu];
  });
  const generated = Object.entries({
    "DOCX, 200 paragraphs": docxOf(200),
    "DOCX, 2,000 paragraphs": docxOf(2000),
    "XLSX, 3,000 rows of 10": xlsxOf(3000),
    "XLSX, 30,000 rows of 10": xlsxOf(30_000),
  });
  const office = await mapLimited(generated, async ([name, page]) => {
    const open = () => ibid.call("read_url", { url: web.page("/file", page) });
    await open();
    const { cpu, value } = await cost(ibid, open);
    return [
      name,
      page.body.length / 1000,
      value.failed || /too large/.test(value.text) ? "**not whole**" : "whole",
      cpu,
    ];
  });
  const wrong = lacking.flat();
  return {
    tables: [
      {
        caption: "Pages in legacy and mislabelled encodings.",
        head: ["Pages", "With every phrase", "Lacking one"],
        rows: [[encodings.length, encodings.length - wrong.length, wrong.join(", ") || "none"]],
      },
      { caption: "PDFs, each timed on its second read.", head: ["File", "KB", "Outcome", "CPU, ms"], rows: pdfs },
      {
        caption: "Generated Office files, each timed on its second read.",
        head: ["File", "KB", "Outcome", "CPU, ms"],
        rows: office,
      },
    ],
  };
};
