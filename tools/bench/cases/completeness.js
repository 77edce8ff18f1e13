// Whether what a reader needs survives extraction: prices, tables of contents, listings, lists and tables.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { percent, share, verdict } from "../format.js";
import { convertersPython, defuddleFolder, jsonLines, label } from "../peers/programs.js";
import { mapLimited, spaced } from "../stats.js";
import { manuals } from "../worlds/manuals.js";

const FIRST_REPLY = 10_000;
/** The peers read so many of the manuals' pages, and none larger than this, since they are slow. */
const SHARED_PAGES = 120;
const SHARED_BYTES = 150_000;
const KINDS = /** @type {const} */ (["listings", "items", "terms", "rows"]);
/** A page keeps its table of contents if it keeps this share of the links. */
const WHOLE_CONTENTS = 0.95;
const TARGETS = { price: 0.95, contents: 0.95, parts: 0.99 };
const PEERS = /** @type {const} */ (["trafilatura", "defuddle", "markitdown"]);

/**
 * @typedef {{prices: number[], links: string[]} & Record<typeof KINDS[number], string[][]>} Wanted
 * @typedef {Wanted & {file: string}} Case
 * @typedef {(file: string) => string} Reader The text that one extractor gave for a file.
 */

const TARGET = /\]\(([^()\s]*)(?: "[^"]*")?\)/g;

/** @param {string} text */
const letters = (text) =>
  text
    .replace(TARGET, "")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

/** In any way of writing a figure: 1,299.00, 1 299,00 or 1299. @type {(text: string, prices: number[]) => boolean} */
const holdsPrice = (text, prices) =>
  (text.replace(TARGET, "").match(/\d+(?:[, \u00a0\u202f]\d{3}\b)*(?:[.,]\d\d?\b)?/g) ?? []).some((figure) =>
    prices.includes(Number(figure.replace(/\D(?=\d{3})/g, "").replace(",", "."))),
  );

/** @type {(text: string, links: string[]) => boolean} */
const holdsContents = (text, links) => {
  const lastPart = (/** @type {string} */ target) => target.replace(/.*\/|%2[89]|[()]/g, "");
  const written = new Set(Array.from(text.matchAll(TARGET), (match) => lastPart(match[1])));
  return share(links.map((link) => written.has(lastPart(link)))) >= WHOLE_CONTENTS;
};

/** For each part, whether all its pieces are there. @type {(whole: string, parts: string[][]) => boolean[]} */
const keptParts = (whole, parts) => {
  let from = 0;
  const has = (/** @type {string} */ piece) => {
    const ahead = whole.indexOf(piece, from);
    from = Math.max(from, ahead);
    return ahead >= 0 || whole.includes(piece);
  };
  return parts.map((pieces) => pieces.map(letters).every(has));
};

/** The outcomes for tables of contents, then for each kind of part. @type {(pages: Case[], read: Reader) => boolean[][]} */
const manualOutcomes = (pages, read) => {
  const wholes = pages.map(({ file }) => letters(read(file)));
  return [
    pages.filter(({ links }) => links.length > 0).map(({ file, links }) => holdsContents(read(file), links)),
    ...KINDS.map((kind) => pages.flatMap((page, index) => keptParts(wholes[index], page[kind]))),
  ];
};

/** @param {boolean[]} outcomes */
const count = (outcomes) => `${outcomes.filter(Boolean).length} of ${outcomes.length}`;

/** @type {(files: string[], texts: string[]) => Reader} */
const readerOf = (files, texts) => (file) => texts[files.indexOf(file)];

/** @type {(name: typeof PEERS[number], files: string[]) => Promise<Reader>} */
async function readWithPeer(name, files) {
  const [command, script, argument] =
    name === "defuddle"
      ? [process.execPath, "defuddle.js", await defuddleFolder()]
      : [await convertersPython(), "convert.py", name];
  return readerOf(files, await jsonLines(command, [join(import.meta.dirname, "../peers", script), argument, ...files]));
}

/** @type {(files: string[]) => Promise<Case[]>} */
async function casesOf(files) {
  /** @type {Wanted[]} */
  const wanted = await jsonLines(await convertersPython(), [join(import.meta.dirname, "../wanted.py"), ...files]);
  return files.map((file, index) => ({ ...wanted[index], file }));
}

/** The product pages that declare a price. @param {import("../bench.js").Bench} bench */
async function pricedProducts(bench) {
  const folder = await bench.folder();
  const products = bench.corpus.pages.filter(({ type }) => type === "product");
  const files = spaced(products, bench.size(products.length)).map(({ id, html }) => {
    const file = join(folder, `${id}.html`);
    writeFileSync(file, html.toString());
    return file;
  });
  return (await casesOf(files)).filter(({ prices }) => prices.length > 0);
}

/** @type {import("./index.js").Case} */
export const completeness = async (bench) => {
  const web = await bench.web();
  const ibid = await bench.ibid(web, { CACHE_TTL_SECONDS: "0" });
  /** @type {(file: string, values?: object, type?: string) => Promise<string>} */
  const read = async (file, values = {}, type = "text/html; charset=utf-8") => {
    const path = `/pages/${file.split("/").at(-1)}`;
    const url = web.page(path, { body: readFileSync(file), headers: { "content-type": type } });
    return (await ibid.call("read_url", { url, ...values })).text;
  };
  const whole = { maxLength: 1e6 };

  const all = (await manuals()).map(({ file }) => file);
  const files = spaced(all, bench.size(all.length));
  const small = files.filter((file) => readFileSync(file).length <= SHARED_BYTES);
  const shared = spaced(small, bench.size(SHARED_PAGES));
  const products = await pricedProducts(bench);
  const { complaints } = bench.corpus;
  const pageComplaints = complaints.filter(({ file }) => file.endsWith(".html"));
  const peerFiles = [...shared, ...[...products, ...pageComplaints].map(({ file }) => file)];
  const [pages, peers, texts] = await Promise.all([
    casesOf(files),
    mapLimited([...PEERS], (name) => readWithPeer(name, peerFiles)),
    mapLimited(files, (file) => readAll(file)),
  ]);

  /** A few of the manuals' pages are longer than any one reply. @param {string} file */
  async function readAll(file) {
    let text = "";
    for (let offset = 0; offset !== null; ) {
      const reply = await read(file, { ...whole, offset, format: "json" });
      const { content = "", nextOffset = null } = reply.startsWith("{") ? JSON.parse(reply) : {};
      [text, offset] = [text + content, nextOffset];
    }
    return text;
  }

  /** @type {(text: string, complaint: import("../corpus.js").Complaint) => boolean} */
  const passes = (text, { must, must_not }) =>
    must.every((piece) => text.includes(piece)) && !must_not.some((piece) => text.includes(piece));
  const priced = await mapLimited(products, async ({ file, prices }) => holdsPrice(await read(file), prices));
  const passed = await mapLimited(complaints, async (it) => passes(await read(it.file, whole, it.content_type), it));
  const failed = complaints.filter((_, index) => !passed[index]).map(({ file }) => file.split("/").at(-1));

  const readIbid = readerOf(files, texts);
  const outcomes = manualOutcomes(pages, readIbid);
  const sample = pages.filter(({ file }) => shared.includes(file));
  const targets = [TARGETS.contents, ...KINDS.map(() => TARGETS.parts)];
  /** @type {(target: number, outcomes: boolean[]) => string} */
  const judged = (target, outcomes) => verdict(`${100 * target}%`, share(outcomes) >= target);
  const manualHead = ["Contents pages with their links", "Listings", "List items", "Definition terms", "Table rows"];
  return {
    tables: [
      {
        caption: `Product pages that declare a price, and the HTML files of the complaints. Of all ${complaints.length} complaints, Ibid fails ${failed.join(", ") || "none"}.`,
        head: ["Reader", "Price in the first reply", "Complaints passed"],
        rows: [
          ["Ibid", count(priced), count(passed.filter((_, index) => pageComplaints.includes(complaints[index])))],
          ...peers.map((peer, index) => [
            label(PEERS[index]),
            count(products.map(({ file, prices }) => holdsPrice(peer(file).slice(0, FIRST_REPLY), prices))),
            count(pageComplaints.map((it) => passes(peer(it.file), it))),
          ]),
          ["Target", judged(TARGETS.price, priced), ""],
        ],
      },
      {
        caption: `What Ibid keeps of ${pages.length} pages of the manuals.`,
        head: ["", ...manualHead],
        rows: [
          ["Kept", ...outcomes.map(count)],
          ["Share", ...outcomes.map(percent)],
          ["Target", ...outcomes.map((kept, index) => judged(targets[index], kept))],
        ],
      },
      {
        caption: `The same on ${sample.length} of those pages, evenly spaced. markitdown converts the whole page, menus included.`,
        head: ["Reader", ...manualHead],
        rows: [readIbid, ...peers].map((reader, index) => [
          index === 0 ? "Ibid" : label(PEERS[index - 1]),
          ...manualOutcomes(sample, reader).map(count),
        ]),
      },
    ],
  };
};
