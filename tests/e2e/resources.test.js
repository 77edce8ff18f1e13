// Reports as MCP resources.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas } from "../support/assertions.js";
import { CLIENTS, connect } from "../support/clients.js";
import { addQuestion, research } from "../support/research.js";
import { suite } from "../support/suite.js";
import { use } from "../support/web/addresses.js";

const { web, serve } = await suite();
const ibid = await serve({ ...use.searxng, ...use.llm });
const { id, sources } = await research(ibid, addQuestion(web, "Shelved"));
const uri = `ibid://reports/${id}`;

for (const kind of Object.keys(CLIENTS)) {
  test(`the ${kind} client lists and reads a report`, async (t) => {
    const client = await connect(ibid.endpoint, { kind });
    t.after(() => client.close());
    const { resources } = await client.listResources();
    assert.deepEqual([resources.length, resources[0].uri], [1, uri]);
    assertHas(JSON.stringify(resources), "Shelved bridge");
    const [content] = (await client.readResource({ uri })).contents;
    assert.deepEqual([content.uri, content.mimeType], [uri, "text/markdown"]);
    assertHas(content.text, "412 metres", sources[0].url);
  });
}

test("no shared cache may keep them", async () => {
  assert.equal((await ibid.request("resources/list")).result.cacheScope, "private");
  assert.equal((await ibid.request("resources/read", { uri })).result.cacheScope, "private");
});
