// The report page and its downloads, in Chromium.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertHas, assertLacks } from "../support/assertions.js";
import { assertFitsPhone, assertLockedDown, launchBrowser, visit } from "../support/browser.js";
import { addQuestion, holdAt, research, startJob } from "../support/research.js";
import { suite } from "../support/suite.js";
import { addTopic } from "../support/topics.js";
import { use } from "../support/web/addresses.js";

const { web, serve } = await suite();
const ibid = await serve({ ...use.searxng, ...use.openrouter });
const browser = await launchBrowser();
after(() => browser.close());

const job = await research(ibid, addTopic(web, "Shown").request);
const CITATION = 'a[href*="#:~:text="]';

/** The text that a reader could see just now. */
const visibleNear = (page, quote) => page.getByText(quote).filter({ visible: true }).count();

test("it has contents, sources, confidence and cost, and loads nothing from outside", async (t) => {
  const { page, response, complaints } = await visit(t, browser, job.reportUrl);
  assertHas(await page.innerText("body"), job.topic, "Executive summary", "confidence", job.sources[0].title, "$0.0");
  const targets = await page.$$eval('nav a[href^="#"]', (links) =>
    links.map((link) => Boolean(document.querySelector(link.hash))),
  );
  assert.ok(targets.length >= 5 && targets.every(Boolean));
  assertLockedDown(response);
  assert.deepEqual(complaints, []);
});

test("every link to a quote names words that are on its page", async (t) => {
  const { page } = await visit(t, browser, job.reportUrl);
  const markdown = await (await fetch(`${job.reportUrl}.md`)).text();
  for (const links of [
    await page.$$eval(CITATION, (all) => all.map(({ href }) => href)),
    markdown.match(/https:\S+?#:~:text=[^\s)]+/g),
  ]) {
    assert.ok(links.length >= job.notes.length);
    for (const link of links) {
      const [url, fragment] = link.split("#:~:text=");
      assertHas(web.textOf(url), ...fragment.split(",").map(decodeURIComponent));
    }
  }
});

const gestures = {
  hover: [{}, (citation) => citation.hover()],
  focus: [{}, (citation) => citation.evaluate((mark) => mark.closest("a, button, [tabindex]").focus())],
  tap: [{ hasTouch: true, isMobile: true, viewport: { width: 360, height: 740 } }, (citation) => citation.tap()],
};
for (const [name, [options, act]] of Object.entries(gestures)) {
  test(`a citation shows its quote on ${name}`, async (t) => {
    const { page } = await visit(t, browser, job.reportUrl, options);
    const id = Number(job.report.match(/\[(\d+)\]/)[1]);
    const { quote } = job.notes.find((note) => note.id === id);
    const before = await visibleNear(page, quote);
    await act(page.getByText(new RegExp(`^\\[?${id}\\]?$`)).first());
    await page.getByText(quote).filter({ visible: true }).nth(before).waitFor({ timeout: 10_000 });
    assert.equal(page.url(), job.reportUrl);
  });
}

test("the downloads are linked and complete", async (t) => {
  const { page } = await visit(t, browser, job.reportUrl);
  const links = await page.$$eval("a", (all) => all.map(({ href }) => href));
  assert.ok(links.includes(`${job.reportUrl}.md`) && links.includes(`${job.reportUrl}.json`));
  const [markdown, json] = await Promise.all([".md", ".json"].map((ending) => fetch(job.reportUrl + ending)));
  assert.match(markdown.headers.get("content-type"), /^text\/markdown; ?charset=utf-8/i);
  assertHas(await markdown.text(), ...job.notes.map(({ quote }) => quote));
  const { notes, sources, usage } = await json.json();
  assert.deepEqual([notes.length, sources.length, usage], [job.notes.length, job.sources.length, job.usage]);
});

for (const [language, name] of Object.entries({ zh: "展示", ru: "Показ" })) {
  test(`it fits a phone and declares its language, in ${language}`, async (t) => {
    const { reportUrl, topic } = await research(ibid, addTopic(web, name, { language }).request);
    const { page } = await visit(t, browser, reportUrl);
    assert.match(await page.getAttribute("html", "lang"), new RegExp(`^${language}`));
    assertHas(await page.innerText("h1"), topic);
    await assertFitsPhone(page);
  });
}

test("it follows dark mode, but prints dark on light", async (t) => {
  const { page } = await visit(t, browser, job.reportUrl);
  async function textIsLight(media) {
    await page.emulateMedia(media);
    return Number((await page.$eval("h1", (title) => getComputedStyle(title).color)).match(/\d+/)[0]) > 128;
  }
  assert.equal(await textIsLight({ colorScheme: "light" }), false);
  assert.equal(await textIsLight({ colorScheme: "dark" }), true);
  assert.equal(await textIsLight({ colorScheme: "dark", media: "print" }), false);
});

test("while the job runs it shows the plan and the notes, then turns into the report", async (t) => {
  const hold = holdAt(web, "review", "Watched");
  const { request } = addTopic(web, "Watched");
  const { id, reportUrl } = await startJob(ibid, request);
  await hold.reached();
  const { page } = await visit(t, browser, reportUrl);
  const { notes } = await ibid.json("research_result", { id, wait: 0 });
  assertHas(await page.innerText("body"), `${request} safety`, notes[0].finding);
  hold.open();
  await page.getByRole("heading", { name: "Executive summary" }).waitFor();
});

test("markup from a topic, a page or the model stays text", async (t) => {
  const markup = `<u id="injected">x</u><script>document.title="ran"</script>`;
  const topic = `${addQuestion(web, "Marked")} ${markup}`;
  web.page("https://marked-0.example/article", {
    keyword: "Marked",
    title: markup,
    paragraphs: [`How long the Marked bridge is depends on ${markup}.`],
  });
  web.model.script(
    { kind: "overview", containing: "Marked" },
    (_, capable) => `${capable} ${markup} [go](javascript:void(0)) [1].\n\n${markup}`,
  );
  const { page } = await visit(t, browser, (await research(ibid, topic)).reportUrl);
  assert.equal(await page.locator('#injected, a[href^="javascript"]').count(), 0);
  assertLacks(await page.content(), "<script>document.title");
  assertHas(await page.textContent("body"), "injected");
});

test("an unknown report is a 404 in every form", async () => {
  for (const name of ["0".repeat(32), `${"0".repeat(32)}.md`, "short.json", `${job.id}.pdf`]) {
    assert.equal((await fetch(`${ibid.origin}/reports/${name}`)).status, 404, name);
  }
});
