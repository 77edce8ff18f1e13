// A parser's trap ends its own page and nothing else.

import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { assertHas } from "../support/assertions.js";
import { addQuestion, finished, holdAt, startJob } from "../support/research.js";
import { suite } from "../support/suite.js";
import { addArticles } from "../support/topics.js";
import { until } from "../support/until.js";
import { use } from "../support/web/addresses.js";
import { gate } from "../support/web/faults.js";

const { web, serve } = await suite();
const ibid = await serve({ ...use.searxng, ...use.llm });

/** A one-page PDF whose content stream is `content`, compressed. */
function pdf(content) {
  const stream = deflateSync(content).toString("latin1");
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    "<</Type/Pages/Kids[3 0 R]/Count 1>>",
    "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
    `<</Length ${stream.length}/Filter/FlateDecode>>\nstream\n${stream}\nendstream`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
  ];
  let file = "%PDF-1.4\n";
  let table = "xref\n0 6\n0000000000 65535 f \n";
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  return Buffer.from(`${file}${table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n${file.length}\n%%EOF`, "latin1");
}

const line = (text) => `BT /F1 12 Tf 72 700 Td (${text}) Tj ET\n`;
const servePdf = (url, content) =>
  web.page(url, { body: pdf(content), headers: { "content-type": "application/pdf" } });

test("a PDF that inflates past the memory cap fails alone", async () => {
  const bomb = servePdf("https://files.example/bomb.pdf", Buffer.alloc(200 << 20, line("Again")));
  const sound = servePdf(
    "https://files.example/sound.pdf",
    line("The weir is nine metres wide and was built of granite."),
  );
  const [waiting] = addArticles(web, "Osprey", ["The Osprey lock lifts boats by eleven metres."]);

  const writing = holdAt(web, "notes", "Halden");
  const { id } = await startJob(ibid, addQuestion(web, "Halden"));
  await writing.reached();
  const loading = gate();
  const page = { service: "page", containing: waiting };
  web.intercept(page, loading);
  const concurrent = ibid.text("read_url", { url: waiting });
  await until(() => web.requests(page)[0]);

  assertHas(await ibid.error("read_url", { url: bomb }), "crashed", "80 MiB");

  loading.open();
  writing.open();
  assertHas(await concurrent, "eleven metres");
  assert.equal((await finished(ibid, id)).status, "done");
  assertHas(await ibid.text("read_url", { url: sound }), "nine metres");
});
