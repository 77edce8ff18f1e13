// Writes the ranker's list of everyday words from the o200k vocabulary: `node tools/tokens/words.js`.

import { writeFileSync } from "node:fs";
import { decode } from "gpt-tokenizer/encoding/o200k_base";

export const LIST = new URL("../../src/rank/everyday_words.txt", import.meta.url);

/** A tokenizer numbers its tokens by how often it met them, so the first whole words are the commonest. */
const TOKENS = 40_000;

/** English and Russian words, commonest first, with a space around each. */
export function everydayWords() {
  const tokens = Array.from({ length: TOKENS }, (_, token) => decode([token]));
  return `${tokens.filter((token) => /^ ([a-z]{2,}|[а-я]{2,})$/.test(token)).join("")} \n`;
}

if (process.argv[1] === import.meta.filename) writeFileSync(LIST, everydayWords());
