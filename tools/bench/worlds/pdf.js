// Writes plain PDFs of any length.

import { paragraphs } from "../../../tests/support/index.js";
import { range } from "../stats.js";

const PARAGRAPHS_A_PAGE = 8;

/** @param {number} seed */
function proseOf(seed) {
  const lines = paragraphs(PARAGRAPHS_A_PAGE, { seed }).flatMap((text) => [
    ...(text.match(/.{1,95}(?: |$)/g) ?? []),
    "",
  ]);
  return `BT /F 10 Tf 12 TL 60 750 Td ${lines.map((line) => `(${line}) '`).join("\n")} ET`;
}

/** Pages of prose. @param {number} pages */
export const pdfOf = (pages) => write(pages, range(pages).map(proseOf));

/** Pages that all show one stream, which takes much work for its few words. @param {number} pages */
export const sharedStreamPdf = (pages) => write(pages, [`${"BT ET ".repeat(10_000)}${proseOf(0)}`]);

/** One page whose text follows a drawing. @param {number} kilobytes */
export function drawingPdf(kilobytes) {
  const curve = "q 0.5 0 0 rg 1 0 0 1 200.25 300.75 cm 0 0 m 10.125 20.125 30.5 40.5 50.5 60.5 c S Q\n";
  return write(1, [`${curve.repeat((kilobytes * 1000) / curve.length)}BT /F 10 Tf 60 750 Td (The last word.) Tj ET`]);
}

/**
 * A page for the stand-in web. The PDF's pages take the streams in turn.
 * @param {number} pages
 * @param {string[]} streams
 */
function write(pages, streams) {
  const kids = range(pages).map((index) => `${4 + index} 0 R`);
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages} /Kids [${kids.join(" ")}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ...range(pages).map(
      (index) =>
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >> /Contents ${4 + pages + (index % streams.length)} 0 R >>`,
    ),
    ...streams.map((stream) => `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`),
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
