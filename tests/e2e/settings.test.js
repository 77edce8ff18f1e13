// Empty and malformed settings, and the log.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readManifest } from "../../lib/manifest.js";
import { assertHas, assertLacks } from "../support/assertions.js";
import { suite } from "../support/suite.js";
import { until } from "../support/until.js";
import { use } from "../support/web/addresses.js";
import { faults } from "../support/web/faults.js";

const { web, serve } = await suite();
web.intercept({ containing: "Logged" }, faults.wrongShape);

test("an empty value counts as unset", async (t) => {
  const ibid = await serve(Object.fromEntries(readManifest().settings.map((name) => [name, ""])), { t });
  assert.equal((await ibid.json("quick_search", { query: "Unset" })).provider, "tavily");
});

test("each malformed setting is named, and no query goes out", async (t) => {
  const malformed = {
    SEARXNG_BASE_URL: "ftp://ibid:hidden-password@searx.example",
    LLM_API_KEY: "hidden-key-with-no-address",
    MAX_CONTENT_LENGTH: "plenty",
    CACHE_TTL_SECONDS: "-5",
    FILTER_LLM_ENABLED: "perhaps",
    LOG_LEVEL: "loud",
  };
  const ibid = await serve(malformed, { t });
  const text = await ibid.error("quick_search", { query: "Malformed" });
  assertHas(text, ...Object.keys(malformed));
  assertLacks(text + ibid.logs.join(), "hidden-password", "hidden-key");
  assert.deepEqual(web.requests({ containing: "Malformed" }), []);
});

test("logs are JSON lines that follow LOG_LEVEL", async (t) => {
  async function levelsAt(level) {
    const ibid = await serve({ ...use.searxng, LOG_LEVEL: level }, { t });
    await ibid.json("quick_search", { query: "Quiet" });
    await ibid.error("quick_search", { query: "Logged" });
    await until(() => ibid.logs.join().includes("SearXNG"));
    return new Set(ibid.logs.map((line) => JSON.parse(line).level));
  }
  assert.deepEqual(await levelsAt("info"), new Set(["info", "warn"]));
  assert.deepEqual(await levelsAt("warn"), new Set(["warn"]));
});
