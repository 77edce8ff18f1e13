// Writes a plain PDF of any length.

import { paragraphs } from "../../../tests/support/index.js";
import { range } from "../stats.js";

const PARAGRAPHS_A_PAGE = 8;

/** @param {number} seed */
function contentOf(seed) {
  const lines = paragraphs(PARAGRAPHS_A_PAGE, { seed }).flatMap((text) => [
    ...(text.match(/.{1,95}(?: |$)/g) ?? []),
    "",
  ]);
  const stream = `BT /F 10 Tf 12 TL 60 750 Td ${lines.map((line) => `(${line}) '`).join("\n")} ET`;
  return `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`;
}

/** A page for the stand-in web. @param {number} pages */
export function pdfOf(pages) {
  const pageId = (/** @type {number} */ index) => 4 + 2 * index;
  const kids = range(pages).map((index) => `${pageId(index)} 0 R`);
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages} /Kids [${kids.join(" ")}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ...range(pages).flatMap((index) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >> /Contents ${pageId(index) + 1} 0 R >>`,
      contentOf(index),
    ]),
  ];
  let file = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${file.length}\n%%EOF\n`;
  return { body: file + table + trailer, headers: { "content-type": "application/pdf" } };
}
