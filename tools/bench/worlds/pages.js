// Puts corpus pages on the stand-in web.

import { range } from "../stats.js";

/**
 * A new `folder` gives the pages new addresses, which no cache has seen.
 * @type {(web: import("../web.js").Web, pages: import("../corpus.js").Page[], folder: string) => string[]}
 */
export const addPages = (web, pages, folder) =>
  pages.map(({ id, html }) => web.page(`/${folder}/${id}`, { body: html }));

/**
 * Has each search answered with new addresses for the next few `pages`, so that no call meets a cache.
 * Returns a function that makes a new query, out of words of the first page that it finds.
 * @param {import("../web.js").Web} web
 * @param {import("../corpus.js").Page[]} pages
 * @param {number} count
 */
export function freshSearches(web, pages, count) {
  let searches = 0;
  const pageAt = (/** @type {number} */ rank) => pages[(searches * count + rank) % pages.length];
  web.intercept({ service: "searxng" }, (_request, response) => {
    const results = range(count).map((rank) => {
      const page = pageAt(rank);
      const [url] = addPages(web, [page], `search-${searches}-${rank}`);
      return { url, title: page.text.slice(0, 60), content: page.text.slice(60, 300) };
    });
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ results }));
  });
  return () => {
    searches += 1;
    const words = pageAt(0).text.match(/\p{L}{4,12}/gu) ?? [];
    return `${words.slice(0, 6).join(" ")} ${searches}`;
  };
}
