// Reads a chat request back into the template under prompts/ that made it.

import { readFileSync } from "node:fs";
import { join } from "node:path";

const FILES = {
  filter: "filter",
  terms: "terms",
  summary: "summary/frame",
  plan: "research/plan",
  notes: "research/notes",
  review: "research/review",
  outline: "research/outline",
  section: "research/section",
  overview: "research/overview",
  judge: "judge/frame",
  words: "judge/words",
};

/** A pattern for the filled template. Messages are trimmed, so the space before an empty last value is missing. */
function patternOf(template) {
  const named = new Set();
  const parts = template.split(/\{\{(\w+)\}\}/).map((part, index) => {
    if (index % 2 === 0)
      return part.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/\s+$/, (space) => `(?:${space}|$)`);
    if (named.has(part)) return ".*?";
    named.add(part);
    return `(?<${part}>.*?)`;
  });
  return new RegExp(`^${parts.join("")}$`, "s");
}

const templates = Object.entries(FILES).map(([kind, file]) => {
  const text = readFileSync(join(import.meta.dirname, "../../../prompts", `${file}.md`), "utf8");
  const [system, user] = text.trim().split("\n---\n").map(patternOf);
  return { kind, system, user };
});

/** `{kind, system, user}` and the value of each `{{name}}`. The kind is `other` when no template fits. */
export function readPrompt(messages) {
  const content = (role) => messages.find((message) => message.role === role)?.content ?? "";
  const [system, user] = [content("system"), content("user")];
  const template = templates.find((candidate) => candidate.system.test(system));
  const values = { ...template?.system.exec(system).groups, ...template?.user.exec(user)?.groups };
  return { ...values, kind: template?.kind ?? "other", system, user };
}

/** The lines that start with `[n]`, as `{number, text, page, rest}`; `rest` is the lines up to the next. */
export function numbered(list) {
  const items = [];
  let page;
  for (const line of list.split("\n")) {
    if (line.startsWith("Page: ")) page = line;
    // A closing remark in brackets is no part of the text.
    const [, number, text] = line.match(/^\[(\d+)\](?:\[\d+\])* (.*?)(?: \(in short: .*\))?$/) ?? [];
    if (number) items.push({ number: Number(number), text, page, rest: [] });
    else if (line.trim()) items.at(-1)?.rest.push(line);
  }
  return items;
}

/** A judge's sentences, as `{number, text, fault, quotes}`; `quotes` are those that it cites. */
export function casesOf(list) {
  const quotes = numbered(list.replace(/^S\d+\. .*$/gm, ""));
  return Array.from(list.matchAll(/^S(\d+)\. (.*?)(?: \(code: (.*)\))?$/gm), ([, number, text, fault]) => ({
    number: Number(number),
    text,
    fault,
    quotes: quotes.filter((quote) => text.includes(`[${quote.number}]`)),
  }));
}
