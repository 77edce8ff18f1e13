// Runs research jobs as a caller from rpc.js, and checks their evidence against the stand-in's pages.

import assert from "node:assert/strict";
import { assertHas, citationsIn, urlsOf } from "./assertions.js";
import { addArticles } from "./topics.js";
import { until } from "./until.js";
import { gate } from "./web/faults.js";

export const TASKS = { extensions: { "io.modelcontextprotocol/tasks": {} } };

export const startJob = (ibid, topic, values = {}) => ibid.json("research", { topic, wait: 0, ...values });

export const jobStatus = async (ibid, id) => (await ibid.json("research_result", { id, wait: 0 })).status;

/** The job once it has ended, on one page. */
export const finished = (ibid, id) => ibid.json("research_result", { id, wait: 120, maxLength: 1_000_000 });

export const research = async (ibid, topic, values) => finished(ibid, (await startJob(ibid, topic, values)).id);

/** Adds two pages that answer a narrow question, which it returns. */
export function addQuestion(web, name) {
  addArticles(web, name, [
    `The ${name} bridge is 412 metres long. Its deck was painted green in spring, when the river ran low.`,
    `Ferries crossed here until the ${name} bridge opened in 1931. Walkers still like the long view from it.`,
  ]);
  return `How long is the ${name} bridge?`;
}

/** Holds the model's answers to one `kind` of prompt about `name`; `reached()` waits for the first. */
export function holdAt(web, kind, name) {
  const held = gate();
  const filter = { kind, containing: name };
  web.intercept(filter, held);
  return { open: held.open, reached: () => until(() => web.requests(filter)[0]) };
}

/** Every quote is on its page, every citation is a note, and every link is a page that the job met. */
export function assertGrounded(web, { report, notes, sources }) {
  assert.ok(notes.length > 0, "the job has no notes");
  for (const { quote, url } of notes) {
    assertHas(web.textOf(url), quote);
    assert.ok(urlsOf(sources).includes(url), `${url} is not among the sources`);
  }
  const cited = citationsIn(report);
  assert.ok(cited.length > 0, "the report cites nothing");
  const ids = notes.map(({ id }) => id);
  assert.deepEqual(
    cited.filter((id) => !ids.includes(id)),
    [],
  );
  for (const url of report.match(/https?:\/\/[^\s)]+/g)) assert.notEqual(web.textOf(url), undefined, url);
}

/** The report up to its list of sources. */
export const bodyOf = (report) => report.split(/^## (?:Sources|来源|Источники)$/m)[0];
