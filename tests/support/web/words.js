// Word overlap, which is all that the stand-in search engines and model understand.

const COMMON = new Set(
  "the and for are was what which who how why when does did with that this from its about что как это для при".split(
    " ",
  ),
);

/** Crude stems, and pairs of characters for Chinese. */
export function terms(text) {
  const lower = text.toLowerCase();
  const words = (lower.match(/[\p{sc=Latin}\p{sc=Cyrillic}\d]{3,}/gu) ?? []).filter((word) => !COMMON.has(word));
  const pairs = Array.from(lower.matchAll(/(?=(\p{sc=Han}{2}))/gu), (match) => match[1]);
  return new Set([...words.map((word) => word.slice(0, 5)), ...pairs]);
}

/** The items with a `score`, best first. A term counts for more the fewer items have it. */
export function rank(query, items, termsOf = (item) => terms(item.text)) {
  const scored = items.map((item) => ({ item, has: termsOf(item), score: 0 }));
  for (const term of terms(query)) {
    const holders = scored.filter(({ has }) => has.has(term));
    for (const holder of holders) holder.score += Math.log(1 + items.length / holders.length);
  }
  return scored.sort((a, b) => b.score - a.score).map(({ item, score }) => ({ ...item, score }));
}

export function languageOf(text) {
  if (/\p{sc=Han}/u.test(text)) return "zh";
  return /\p{sc=Cyrillic}/u.test(text) ? "ru" : "en";
}

const count = (text, pattern) => text.match(pattern)?.length ?? 0;

/** Leaves out citations and counts two Chinese characters as a word. */
export function countWords(text) {
  const prose = text.replace(/\[\d+\]/g, "");
  return count(prose, /[\p{sc=Latin}\p{sc=Cyrillic}\d]\S*/gu) + Math.floor(count(prose, /\p{sc=Han}/gu) / 2);
}

/** Near enough to bill by, and far cheaper than a tokenizer. */
export function roughTokens(text) {
  // A citation is three tokens, however short.
  const citations = count(text, /\[\d+\]/g) * 2;
  return Math.ceil(
    text.length / 4 + citations + count(text, /\p{sc=Han}/gu) / 2 + count(text, /\p{sc=Cyrillic}/gu) / 20,
  );
}
