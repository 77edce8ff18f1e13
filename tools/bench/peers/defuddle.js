// Turns pages into Markdown with defuddle, and prints each as a line of JSON.
// Usage: defuddle.js INSTALL_FOLDER PAGE.html...

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const [folder, ...files] = process.argv.slice(2);
const load = createRequire(join(folder, "index.js"));
const { Defuddle } = load(join(folder, "node_modules/defuddle/dist/node.js"));
const { parseHTML } = load("linkedom");

for (const file of files) {
  const { document } = parseHTML(readFileSync(file, "utf8"));
  // With `useAsync` it would ask outside services.
  const { content } = await Defuddle(document, "https://example.com/page.html", { markdown: true, useAsync: false });
  process.stdout.write(`${JSON.stringify(content ?? "")}\n`);
}
