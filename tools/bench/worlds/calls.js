// Uncached calls of each quick tool, on corpus pages of median size.

import { addPages, freshSearches } from "./pages.js";

export const TOOLS = /** @type {const} */ (["quick_search", "read_url", "web_search"]);
export const PAGES_A_SEARCH = 5;
const PAGES = 40;
const SEARCH_RESULTS = 10;

/** @typedef {typeof TOOLS[number]} Tool */

/**
 * @param {import("../web.js").Web} web
 * @param {import("../corpus.js").Corpus} corpus
 * @returns {(ibid: import("../client.js").Connection, tool: Tool) => Promise<string>}
 */
export function medianCalls(web, corpus) {
  const pages = corpus.medianPages(PAGES);
  const nextQuery = freshSearches(web, pages, SEARCH_RESULTS);
  let reads = 0;
  const values = {
    quick_search: () => ({ query: nextQuery() }),
    read_url: () => ({ url: addPages(web, [pages[reads % PAGES]], `read-${reads++}`)[0] }),
    web_search: () => ({ query: nextQuery(), maxResults: PAGES_A_SEARCH, mode: "passages" }),
  };
  return (ibid, tool) => ibid.text(tool, values[tool]());
}
