// What searx does with command words, and how its failures reach the caller.

import assert from "node:assert/strict";
import { test } from "node:test";

/** @param {import("./world.js").World} world */
export async function testSearxCases({ ibid, searx: { state, origin } }) {
  /** @param {string} query */
  async function assertFindsTesla(query) {
    const { results } = await ibid.json("quick_search", { query });
    assert.ok(results.some(({ url }) => url.endsWith("/en/Nikola_Tesla")));
  }

  for (const word of ["!art", "?art", ":fr", "<3"]) {
    await test(`${word} stays a word of the query`, async () => {
      const query = `${word} Tesla patents`;
      await (await fetch(`${origin}/search?${new URLSearchParams({ q: query, format: "json" })}`)).text();
      assert.equal(state.lastQuery, "Tesla patents", "searx itself should take the word as a command");
      await assertFindsTesla(query);
      assert.ok(state.lastQuery.includes(word), `the engine was asked: ${state.lastQuery}`);
    });
  }

  /** @type {[string, "jsonAllowed" | "engineWorks", RegExp][]} */
  const failures = [
    ["a refusal of JSON names the setting", "jsonAllowed", /search\.formats/],
    ["a failing engine is named", "engineWorks", /engines are blocked or failing: articles/],
  ];
  for (const [name, part, explanation] of failures) {
    await test(`${name}, and is not cached`, async () => {
      const query = `Tesla patents ${part}`;
      state[part] = false;
      const error = await ibid.error("quick_search", { query }).finally(() => {
        state[part] = true;
      });
      assert.match(error, explanation);
      await assertFindsTesla(query);
    });
  }
}
