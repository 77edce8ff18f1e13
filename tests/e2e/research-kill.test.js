// A job outlives a SIGKILL of the whole runtime.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSameSet } from "../support/assertions.js";
import { assertGrounded, finished, startJob } from "../support/research.js";
import { suite } from "../support/suite.js";
import { addTopic } from "../support/topics.js";
import { until } from "../support/until.js";
import { use } from "../support/web/addresses.js";
import { faults } from "../support/web/faults.js";
import { startKillableWorker } from "../support/worker/start.js";

const { web, serve } = await suite();
// With no cache, only the job's own store can spare a second request.
const ibid = await serve({ ...use.searxng, ...use.llm, CACHE_TTL_SECONDS: "0" }, { start: startKillableWorker });

function allButOneWritten({ progress }) {
  const [, written, all] = progress.match(/(\d+) of (\d+)/);
  return all - written === 1;
}

test("a job goes on by itself after each kill, and pays again only for the call in flight", async () => {
  const { request: topic } = addTopic(web, "Phoenix");
  const moments = [
    { service: "searxng", containing: "canal safety", saved: ({ usage }) => usage.searches === 3 },
    { kind: "review", saved: () => true },
    {
      kind: "section",
      containing: "Your section: design",
      saved: allButOneWritten,
    },
  ];
  const hung = [];
  for (const { saved, ...filter } of moments) {
    web.intercept({ ...filter, times: 1 }, (request, response) => {
      hung.push(request);
      faults.hangBeforeHeaders(request, response);
    });
  }
  const { id } = await startJob(ibid, topic);
  for (const [index, { saved }] of moments.entries()) {
    // Nothing calls the Worker between a restart and the next moment.
    await until(() => hung[index]);
    await until(async () => saved(await ibid.json("research_result", { id, wait: 0 })));
    await ibid.restart();
  }

  await until(() => web.requests({ kind: "section", containing: "Your section: design" })[1]);
  const job = await finished(ibid, id);
  assert.equal(job.status, "done");
  assertGrounded(web, job);
  assert.equal(job.usage.llmCalls, web.requests({ service: "model" }).length);
  const texts = web.requests().map(({ text }) => text);
  assertSameSet(
    texts.filter((text, index) => texts.indexOf(text) !== index),
    hung.map(({ text }) => text),
  );

  await ibid.restart();
  assert.deepEqual(await finished(ibid, id), job);
  assert.equal((await startJob(ibid, topic)).id, id);
});
