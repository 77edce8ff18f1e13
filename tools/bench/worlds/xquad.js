// XQuAD as a web whose pages have as much main text and as many links as the corpus's do on average.

import { mean, range, shuffled } from "../stats.js";

/** @param {import("../corpus.js").Corpus} corpus */
export function pageSize(corpus) {
  const paragraph = mean(corpus.xquad("en").flatMap(({ paragraphs }) => paragraphs.map(({ length }) => length)));
  return {
    paragraphs: Math.round(mean(corpus.pages.map(({ text }) => text.length)) / paragraph),
    links: Math.round(mean(corpus.pages.map(({ html }) => html.toString("latin1").match(/<a\s/gi)?.length ?? 0))),
  };
}

/** @param {string} text */
const escapeHtml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/**
 * Half of the articles become pages and are asked about. The other half pads them, so an answer has one home.
 * @param {import("../web.js").Web} web
 * @param {import("../corpus.js").Article[]} articles
 * @param {ReturnType<typeof pageSize>} size
 */
export function addXquad(web, articles, size) {
  const asked = articles.filter((_, index) => index % 2 === 0);
  const padding = articles.filter((article) => !asked.includes(article)).flatMap(({ paragraphs }) => paragraphs);
  for (const [seed, { title, paragraphs: own }] of asked.entries()) {
    const paragraphs = shuffled(
      [...own, ...shuffled(padding, seed)].slice(0, Math.max(size.paragraphs, own.length)),
      seed,
    );
    const link = (/** @type {number} */ index) =>
      `<li><a href="/topics/${index}">${escapeHtml(articles[index % articles.length].title)}</a></li>`;
    const body = `<!doctype html><title>${escapeHtml(title)}</title><body><div class="menu"><ul>
${range(size.links).map(link).join("")}</ul></div><article><h1>${escapeHtml(title)}</h1>
${paragraphs.map((text) => `<p>${escapeHtml(text)}</p>`).join("\n")}</article></body>`;
    web.page(`/wiki/${seed}`, { title, paragraphs, body });
  }
  return asked.flatMap(({ questions }) => questions);
}
