// Starts every part of the run.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startWeb } from "../../tests/support/index.js";
import { serveArticles } from "./articles.js";
import { startIbid } from "./ibid.js";
import { startModel } from "./model.js";
import { startSearx } from "./searx.js";

/** @typedef {Awaited<ReturnType<typeof startWorld>>} World */

/**
 * @param {import("./loopback.js").Stops} stops
 * @param {{corpus: string, transformers: string, modelName: string}} options
 */
export async function startWorld(stops, { corpus, transformers, modelName }) {
  const folder = mkdtempSync(join(tmpdir(), "ibid-real-"));
  stops.push(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  const web = await startWeb();
  stops.push(() => web.close());

  const articles = serveArticles(web, corpus);
  const searx = await startSearx(stops, folder, web);
  const model = await startModel(stops, transformers, modelName);
  const ibid = await startIbid(stops, folder, {
    ...model.settings,
    SEARXNG_BASE_URL: searx.baseUrl,
    ALLOW_PRIVATE_HOSTS: web.loopbackSettings.ALLOW_PRIVATE_HOSTS,
  });
  return { web, articles, searx, model, ibid };
}
