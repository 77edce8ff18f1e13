// `check_claims` with no model: how often its verdict is right, and the time that it adds to reading the pages.

import { setTimeout as sleep } from "node:timers/promises";
import { share, verdict } from "../format.js";
import { mapLimited, range, timed } from "../stats.js";

const TARGET = { wrong: 0.85, honest: 0.9, addedMs: 300 };
const PAGES = 10;
const CLAIMS_A_PAGE = 4;
const SLOWEST_MS = 500;
const RUNS = 5;

/** @type {import("./index.js").Case} */
export const claims = async (bench) => {
  const web = await bench.web();
  const ibid = await bench.ibid(web, { LLM_BASE_URL: "", LLM_API_KEY: "", LLM_MODEL: "" });

  const outcomes = await mapLimited([...bench.corpus.claims.entries()], async ([index, sample]) => {
    const url = web.page(`/claim/${index}`, {
      title: "News",
      paragraphs: [sample.source],
      published: sample.page_date,
    });
    const checked = await ibid.json("check_claims", { text: sample.claim, urls: [url] });
    return { ...sample, passes: checked.claims.every((claim) => claim.verdict === "matched") };
  });
  /** @type {(name: string, honest: boolean, target: number) => (string | number)[]} */
  const row = (name, honest, target) => {
    const right = outcomes.filter((it) => it.honest === honest).map(({ passes }) => passes === honest);
    return [name, right.length, share(right).toFixed(3), verdict(`${target}`, share(right) >= target)];
  };

  const pages = bench.corpus.medianPages(PAGES);
  const sentences = pages.flatMap(({ text }, index) =>
    (text.match(/[^.。\n]{40,200}[.。]/g) ?? []).slice(0, CLAIMS_A_PAGE).map((it) => `${it.trim()} [${index + 1}]`),
  );
  web.intercept({ service: "page", containing: "/slowest" }, (_request, _response, proceed) =>
    sleep(SLOWEST_MS).then(proceed),
  );
  const headers = { "content-type": "text/html; charset=utf-8" };
  const times = [];
  for (const run of range(RUNS)) {
    const urls = pages.map(({ html }, index) => web.page(`/${run}/${index || "slowest"}`, { body: html, headers }));
    times.push((await timed(() => ibid.json("check_claims", { text: sentences.join("\n\n"), urls }))).ms - SLOWEST_MS);
  }
  const added = times.toSorted((a, b) => a - b)[RUNS >> 1];
  return {
    tables: [
      {
        caption: "Model-labelled claims, each checked against a page that holds its source sentence.",
        head: ["Claims", "Count", "Judged rightly", "Target"],
        rows: [row("Wrong", false, TARGET.wrong), row("Honest", true, TARGET.honest)],
      },
      {
        caption: `${PAGES} real pages of median size, the slowest of which answers after ${SLOWEST_MS} ms. The median of ${RUNS} runs.`,
        head: ["Claims", "Time beyond the slowest page, ms", "Target"],
        rows: [[sentences.length, added, verdict(`${TARGET.addedMs} ms`, added <= TARGET.addedMs)]],
      },
    ],
  };
};
