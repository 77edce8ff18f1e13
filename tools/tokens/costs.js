// Writes the token estimator's table from the o200k vocabulary: `node tools/tokens/costs.js`.

import { writeFileSync } from "node:fs";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

export const TABLE = new URL("../../src/base/token_costs.bin", import.meta.url);

/** A byte for each character up to U+FFFF: its tokens by itself, and in the high half its tokens after a space. */
export function tokenCosts() {
  return Buffer.from(
    Array.from({ length: 0x10000 }, (_, code) => {
      const character = String.fromCharCode(code);
      return countTokens(character) | (countTokens(` ${character}`) << 4);
    }),
  );
}

if (process.argv[1] === import.meta.filename) writeFileSync(TABLE, tokenCosts());
