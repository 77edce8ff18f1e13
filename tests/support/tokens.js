import assert from "node:assert/strict";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

/** Codex cuts a tool's reply at 10,000 tokens. */
export function assertFits(text, limit = 10_000) {
  const tokens = countTokens(text);
  assert.ok(tokens <= limit, `${tokens} tokens, over ${limit}: ${text.slice(0, 200)}`);
}
