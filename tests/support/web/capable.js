// What a capable model answers to each prompt. It knows nothing, so it only picks and copies.

import { casesOf, numbered } from "./prompts.js";
import { countWords, languageOf, rank } from "./words.js";

const BROAD = /overview|compare|analysis|обзор|сравн|综述|比较/i;
const FIRST_ROUND = 4;

/** The sides of a broad topic: four for the plan, then two to follow up. */
export const SIDES = {
  en: ["history", "design", "costs", "safety", "ecology", "future"],
  ru: ["история", "устройство", "расходы", "безопасность", "экология", "будущее"],
  zh: ["历史", "设计", "费用", "安全", "生态", "未来"],
};

const sidesOf = (request) => SIDES[languageOf(request)];
const searchOf = (request) =>
  request
    .replace(/https?:\S+/g, "")
    .trim()
    .slice(0, 200);
const ask = (search) => ({ question: search, search });
const askSides = (request, ...range) =>
  sidesOf(request)
    .slice(...range)
    .map((side) => ask(`${searchOf(request)} ${side}`));
const matching = (query, items) => rank(query, items).filter(({ score }) => score > 0);

/** The sentence with its citation before the full stop. */
export function cited({ text, number }) {
  return `${text.replace(/[.!?。\s]+$/, "")} [${number}]${languageOf(text) === "zh" ? "。" : "."}`;
}

/** About `words` words, five sentences to a paragraph. It says things again when it runs out. */
function prose(items, words) {
  let text = "";
  for (let index = 0; items.length > 0 && countWords(text) < words && index < words; index += 1) {
    text += `${index % 5 === 0 ? "\n\n" : " "}${cited(items[index % items.length])}`;
  }
  return text.trim();
}

const sentencesOf = (sources) => numbered(sources).filter(({ text }) => /[.!?。]$/.test(text));

/** Each page's first sentence, then each one's second, and so on. */
function pageByPage(items) {
  const pages = [...Map.groupBy(items, ({ page }) => page).values()];
  return items.flatMap((_, place) => pages.flatMap((sentences) => sentences[place] ?? []));
}

const briefly = (items) => items.slice(0, 3).map(cited).join(" ");

/** A judge that knows its two control sentences. `faultOf` gives the fields of a wrong sentence, or nothing. */
export function judged(cases, faultOf) {
  const [, , ...own] = casesOf(cases);
  const faulted = own.map((item) => ({ ...item, found: faultOf(item) }));
  const wrong = faulted.filter(({ found }) => found).map(({ number, found }) => ({ sentence: number, ...found }));
  const right = faulted.filter(({ found }) => !found).map(({ number }) => number);
  return { wrong: [{ sentence: 2, verdict: "unsupported" }, ...wrong], right: [1, ...right] };
}

const answers = {
  filter({ request, results }) {
    return { topic: "general", keep: matching(request, numbered(results)).map(({ number }) => number) };
  },

  // A script knows no words but the request's.
  terms: () => ({ terms: [] }),

  summary: ({ request, sources }) => briefly(rank(request, sentencesOf(sources))),

  plan({ request }) {
    if (BROAD.test(request)) return { scope: "broad", questions: askSides(request, 0, FIRST_ROUND) };
    return { scope: "narrow", questions: [ask(searchOf(request))] };
  },

  notes({ request, question, pages, count }) {
    const found = matching(question, numbered(pages));
    // The other sides of a broad topic have questions of their own.
    const least = BROAD.test(request) ? 0.9 : 0.6;
    const best = found.filter(({ score }) => score >= found[0].score * least);
    const same = Map.groupBy(pageByPage(best), ({ text }) => text);
    const facts = Array.from(same, ([finding, items]) => ({ finding, sentences: items.map(({ number }) => number) }));
    const { notes = [], keep = [] } = Object.groupBy(facts.slice(0, Number(count) / 2), ({ sentences }) =>
      sentences.length > 1 ? "notes" : "keep",
    );
    return { notes, keep: keep.flatMap(({ sentences }) => sentences), answered: facts.length > 0 };
  },

  review({ request, searches }) {
    const followUps = BROAD.test(request) ? askSides(request, FIRST_ROUND) : [];
    return { missing: [], questions: followUps.filter(({ search }) => !searches.includes(search)) };
  },

  outline({ request, notes, count, key, searches, follow_up }) {
    const review = follow_up && answers.review({ request, searches });
    if (review?.questions?.length) return review;
    const numbers = numbered(notes).map(({ number }) => number);
    const size = Math.ceil(numbers.length / count);
    const groups = Map.groupBy(numbers, (_, index) => Math.floor(index / size));
    const sides = sidesOf(request);
    const heading = (index) => `${sides[index % sides.length]}${" +".repeat(index / sides.length)}`;
    const sections = Array.from(groups, ([index, group]) => ({ heading: heading(index), notes: group }));
    const best = rank(request, numbered(notes)).slice(0, Number(key));
    return { title: searchOf(request), sections, key: best.map(({ number }) => number), disputes: [], missing: [] };
  },

  section: ({ notes, words }) => prose(numbered(notes), Number(words)),

  overview({ request, notes, shape }) {
    const best = rank(request, numbered(notes));
    const words = shape.match(/answer of about (\d+) words/)?.[1];
    if (words) return prose(best, Number(words));
    const findings = shape.includes("key findings") ? best.slice(3, 8).map((item) => `- ${cited(item)}`) : [];
    return `${briefly(best)}\n\n${findings.join("\n")}`.trim();
  },

  judge: ({ cases }) => judged(cases, ({ fault }) => fault !== undefined && {}),

  words: () => ({ sentences: [] }),

  other: () => "OK",
};

export function capableAnswer(prompt) {
  const answer = answers[prompt.kind](prompt);
  return typeof answer === "string" ? answer : JSON.stringify(answer);
}
