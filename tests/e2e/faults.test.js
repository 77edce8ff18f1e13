// Every outside service against every fault: each call ends, with a useful part or an error that names the service.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertHas, assertWarns, urlsOf } from "../support/assertions.js";
import { addQuestion, assertGrounded, research, startJob } from "../support/research.js";
import { suite } from "../support/suite.js";
import { addTopic, paragraphs } from "../support/topics.js";
import { until } from "../support/until.js";
import { WALLS } from "../support/walls.js";
import { use } from "../support/web/addresses.js";
import { answer, faults, quotaExceeded } from "../support/web/faults.js";

const MOST_ATTEMPTS = 4;
/** The official clients give up after a minute. */
const CLIENT_PATIENCE = { timeout: 60_000 };

const { web, serve } = await suite();
const ibid = await serve({ ...use.searxng, ...use.llm, ...use.renderer });
const tavily = await serve(use.tavily);

const outcomes = {
  async searxng(name) {
    assertHas(await ibid.error("web_search", { query: name }), "SearXNG");
  },
  async tavily(name) {
    assertHas(await tavily.error("quick_search", { query: name }), "Tavily");
  },
  async model(name) {
    const found = await ibid.json("web_search", { query: addQuestion(web, name), mode: "summary" });
    assert.equal(found.mode, "passages");
    assertHas(found.results[0].content, "412 metres");
    assertWarns(found, /model.*llm\.example/);
  },
  async renderer(name) {
    assertHas(
      await ibid.error("read_url", { url: web.page(`https://walled.example/${name}`, WALLS.shell) }),
      "renderer",
    );
  },
  async page(name) {
    assert.match(await ibid.error("read_url", { url: `https://failing.example/${name}` }), /failing\.example|binary/);
  },
};

describe("a lasting fault", { concurrency: true }, () => {
  for (const [fault, handler] of Object.entries(faults)) {
    for (const [service, assertOutcome] of Object.entries(outcomes)) {
      test(`${service}: ${fault}`, CLIENT_PATIENCE, async () => {
        const filter = { service, containing: `${service}-${fault}` };
        web.intercept(filter, handler);
        await assertOutcome(filter.containing);
        const attempts = web.requests(filter);
        // A model's router may pick another provider next time.
        const most = fault === "wrongShape" && service !== "model" ? 1 : MOST_ATTEMPTS;
        assert.ok(attempts.length >= 1 && attempts.length <= most, `${attempts.length} attempts`);
        if (fault.startsWith("hang")) await until(() => attempts.every(({ dropped }) => dropped));
      });
    }

    test(`one page of a search: ${fault}`, CLIENT_PATIENCE, async () => {
      const query = addQuestion(web, `Among${fault}`);
      const url = `https://among${fault.toLowerCase()}-1.example/article`;
      web.intercept({ containing: url }, handler);
      const found = await ibid.json("web_search", { query });
      assert.deepEqual(urlsOf(found.unread), [url]);
      assertHas(found.results[0].content, "412 metres");
    });
  }
});

describe("a passing fault is retried", { concurrency: true }, () => {
  for (const fault of ["refused", "cutBody", "tooManyRequests", "retryAfter", "serverError"]) {
    test(fault, async () => {
      const name = `Passing${fault}`;
      const query = addQuestion(web, name);
      for (const service of ["searxng", "tavily", "model"])
        web.intercept({ service, containing: name, times: 1 }, faults[fault]);
      assert.equal((await tavily.json("quick_search", { query })).results.length, 2);
      const job = await research(ibid, query);
      assert.deepEqual([job.status, job.warnings], ["done", []]);
      assertGrounded(web, job);
    });
  }
});

describe("a model that goes silent once in a job is asked again", { concurrency: true }, () => {
  for (const fault of ["hangBeforeHeaders", "hangAfterHeaders"]) {
    test(fault, async () => {
      const filter = { kind: "notes", containing: `Mute${fault}` };
      web.intercept({ ...filter, times: 1 }, faults[fault]);
      const job = await research(ibid, addQuestion(web, filter.containing));
      assert.deepEqual([job.status, job.warnings], ["done", []]);
      assert.deepEqual(
        web.requests(filter).map(({ dropped }) => dropped),
        [true, false],
      );
      assertGrounded(web, job);
    });
  }
});

describe("a 429", () => {
  test("holds back every search for as long as it asks", async () => {
    web.intercept({ containing: "Throttled", times: 1 }, answer(429, "Too Many Requests", { "retry-after": "3" }));
    const first = ibid.json("quick_search", { query: "Throttled" });
    const refused = await until(() => web.requests({ containing: "Throttled" })[0]);
    // A call that ends after the 429 was sent shows that the Worker has had it.
    await ibid.json("research_result");
    await Promise.all([first, ...[1, 2, 3].map((index) => ibid.json("quick_search", { query: `Throttled ${index}` }))]);
    const later = web.requests({ containing: "Throttled" }).slice(1);
    assert.equal(later.length, 4);
    for (const { at } of later) assert.ok(at - refused.at >= 2900, `sent after ${at - refused.at} ms`);
  });

  for (const [name, wrap] of Object.entries({ Object: (body) => body, Array: (body) => [body] })) {
    test(`with its wait in the body is waited out (${name})`, async () => {
      const filter = { kind: "plan", containing: `Delay${name}` };
      web.intercept({ ...filter, times: 1 }, answer(429, wrap(quotaExceeded("3.5s"))));
      assert.equal((await research(ibid, addQuestion(web, filter.containing))).status, "done");
      const [first, second] = web.requests(filter);
      assert.ok(second.at - first.at >= 3400, `sent after ${second.at - first.at} ms`);
    });
  }

  test("that asks for longer than a call can wait is passed on, not retried", async () => {
    web.intercept({ containing: "Hourly" }, answer(429, "Too Many Requests", { "retry-after": "3600" }));
    assertHas(await tavily.error("quick_search", { query: "Hourly" }), "Tavily", "3600");
    assert.equal(web.requests({ containing: "Hourly" }).length, 1);
  });

  test("that asks for longer than a call can wait holds the next call back for three seconds", async (t) => {
    const worker = await serve(use.tavily, { t });
    web.intercept({ containing: "Barred" }, answer(429, "Too Many Requests", { "retry-after": "3600" }));
    for (const query of ["Barred once", "Barred twice"])
      assertHas(await worker.error("quick_search", { query }), "429");
    const [first, second] = web.requests({ containing: "Barred" });
    assert.ok(second.at - first.at >= 2900, `sent after ${second.at - first.at} ms`);
  });

  test("that a job waits out fails a summary with the true reason", async (t) => {
    const worker = await serve({ ...use.searxng, ...use.llm }, { t });
    const filter = { service: "model", containing: "Waiting" };
    web.intercept(filter, answer(429, "Too Many Requests", { "retry-after": "80" }));
    await startJob(worker, addQuestion(web, "Waiting"));
    await until(() => web.requests(filter)[0]);
    const query = addQuestion(web, "Meanwhile");
    const found = await worker.json("web_search", { query, terms: ["metres"], mode: "summary" });
    assertWarns(found, /rate limit/);
    assert.deepEqual(web.requests({ service: "model", containing: "Meanwhile" }), []);
  });
});

describe("a broken KV never fails a call", () => {
  for (const fault of ["refused", "hang", "cutBody", "tooManyRequests", "serverError", "wrongShape", "hugeRow"]) {
    test(fault, CLIENT_PATIENCE, async () => {
      await ibid.breakKv(fault);
      const url = web.page(`https://kv.example/${fault}`, { title: "Long", paragraphs: paragraphs(10) });
      const [page, found, job] = await Promise.all([
        ibid.json("read_url", { url, maxLength: 500 }),
        ibid.json("web_search", { query: addTopic(web, `Store${fault}`).request }),
        fault === "hang" ? undefined : research(ibid, addQuestion(web, `Kept${fault}`)),
      ]);
      assert.ok(page.nextOffset > 0);
      assert.deepEqual(
        [[...found.results, ...(found.unused ?? [])].length, found.unread, job?.status ?? "done"],
        [10, [], "done"],
      );
      assert.ok((await ibid.kv()).faulted > 0);
    });
  }
});
