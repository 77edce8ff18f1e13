// Stack Exchange, Hacker News, arXiv, Google's files, YouTube and Reddit.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertHas, assertLacks, assertWarns } from "../support/assertions.js";
import { connect } from "../support/clients.js";
import { pdf } from "../support/pdf.js";
import { research } from "../support/research.js";
import { suite } from "../support/suite.js";
import { paragraphs } from "../support/topics.js";
import { secrets, use } from "../support/web/addresses.js";
import { serveStackExchange } from "../support/web/stack-exchange.js";

const { web, serve } = await suite();
const ibid = await serve(use.searxng);

const read = (url, values, worker = ibid) => worker.json("read_url", { url, ...values });
const headings = ({ content }) => content.match(/^##+ .*/gm);
const file = (url, type, body, headers) => web.page(url, { body, headers: { "content-type": type, ...headers } });
const json = (url, value) => file(url, "application/json", JSON.stringify(value));
const redirect = (url, location) => web.page(url, { status: 307, body: "", headers: { location } });
const ownPage = { title: "The page", paragraphs: ["What the page itself shows.", ...paragraphs(3)] };

describe("Stack Exchange", () => {
  const api = serveStackExchange(web);
  const by = (display_name, score, body) => ({ owner: { display_name }, score, body, creation_date: 1_600_000_000 });
  const addQuestion = (site, id, more) =>
    api.add(site, {
      ...by("Ян &amp; Co", 7, "<p>Как <code>a &lt; b</code>?</p>"),
      question_id: id,
      title: "Что такое &quot;yield&quot;?",
      tags: ["python"],
      answers: [
        { ...by("bo", 90, "<h1>Use this</h1><pre><code>yield x\n</code></pre>"), answer_id: id + 1 },
        { ...by("cy", 12, "<p>Accepted.</p>"), answer_id: id + 2, is_accepted: true, last_edit_date: 1_700_000_000 },
        {
          ...by(undefined, -2, '<p>See <a href="/q/5">this</a>.</p>'),
          answer_id: id + 3,
          comments: [{ ...by("di", 4, "Gone in <code>3.0</code>."), comment_id: 9 }],
        },
      ],
      ...more,
    });

  test("a question has its answers with their marks, and their comments, for a real client", async (t) => {
    const url = addQuestion("ru.stackoverflow.com", 100);
    const client = await connect(ibid.endpoint, { kind: "sdk" });
    t.after(() => client.close());
    const reply = (await client.callTool({ name: "read_url", arguments: { url, format: "json" } })).structuredContent;
    assert.deepEqual(headings(reply), [
      "## Question by Ян & Co, 2020-09-13, score 7",
      "## Accepted answer by cy, 2020-09-13, score 12, edited 2023-11-14",
      "## Answer by bo, 2020-09-13, score 90",
      "### Use this",
      "## Answer by a deleted user, 2020-09-13, score -2",
    ]);
    assertHas(reply.content, "`a < b`", "```\nyield x\n```", "(https://ru.stackoverflow.com/q/5)");
    assertHas(reply.content, "> Comment by di, 2020-09-13, score 4: Gone in `3.0`.");
    assert.deepEqual([reply.title, reply.published, reply.warnings], ['Что такое "yield"?', "2020-09-13", []]);
    assert.deepEqual(reply.facts, { author: "Ян & Co", score: "7", answers: "3", tags: "python" });
  });

  test("short addresses and fragments lead to their post, on any site", async () => {
    const url = addQuestion("math.stackexchange.com", 200);
    assert.equal((await read("math.stackexchange.com/q/200/77")).url, url);
    assert.match(headings(await read("math.stackexchange.com/a/203/77"))[1], /^## Linked answer .* score -2/);
    assert.match((await read(`${url}/201#201`)).content, /^## Linked answer by bo/);
    assert.match((await read(`${url}#201`)).content, /^## Answer by bo/);
    assert.match((await read(`${url}#comment9_203`)).content, /^> Comment by di/);
  });

  test("answers are read across pages, and comments that are cut are named", async () => {
    const comments = [1, 2, 3].map((comment_id) => ({ ...by("di", 0, "Yes."), comment_id }));
    const answers = Array.from({ length: 130 }, (_, n) => ({ ...by("bo", n, "So."), answer_id: 1000 + n, comments }));
    const reply = await read(addQuestion("superuser.com", 300, { answers }), { maxLength: 100_000 });
    assert.equal(headings(reply).length, 131);
    assertWarns(reply, /Only 200 comments were read/);
  });

  test("a short backoff is waited for, and a long one gives the page", async (t) => {
    const worker = await serve({}, { t });
    api.state.backoff = 1;
    assertHas((await read(addQuestion("askubuntu.com", 400), {}, worker)).content, "Comment by di");
    api.state.backoff = 100;
    assertWarns(await read(addQuestion("askubuntu.com", 500), {}, worker), /comments could not be read.*backoff/);
    assertWarns(await read(web.page(addQuestion("askubuntu.com", 600), ownPage), {}, worker), /backoff.*page itself/);
    assert.equal(api.state.violations, 0);
    api.endBackoff();
  });

  test("a spent quota names the key, which goes only to the API", async (t) => {
    const [keyless, keyed] = [
      await serve({}, { t }),
      await serve({ STACKEXCHANGE_API_KEY: secrets.stackExchange }, { t }),
    ];
    const url = web.page(addQuestion("serverfault.com", 700), ownPage);
    api.state.isSpent = true;
    t.after(() => Object.assign(api.state, { isSpent: false }));
    assertWarns(await read(url, {}, keyless), /Set STACKEXCHANGE_API_KEY.*may lack some answers/);
    const reply = await read(url, {}, keyed);
    assertHas(reply.content, "Accepted answer");
    const others = web.requests().filter((request) => request.url.host !== "api.stackexchange.com");
    assertLacks(JSON.stringify([reply, others]), secrets.stackExchange);
  });

  test("an unknown question is an error that names both causes", async () => {
    assert.match(await ibid.error("read_url", { url: "superuser.com/questions/999" }), /no such post.*HTTP 404/);
  });
});

test("a Hacker News thread is nested, and a comment's fragment lands on it", async () => {
  const nulls = { title: null, url: null, points: null, created_at: "2026-05-06T07:08:09.000Z" };
  const item = (id, author, text, ...children) => ({ ...nulls, id, author, text, children });
  const deleted = item(5, null, null, item(6, "di", "Why?"));
  const thread = item(2, "bo", "It&#x27;s slow.<p>Very.", item(3, "cy", "No.", item(4, "bo", "Yes.")));
  const story = { title: "A new pump", url: "https://pumps.example/", points: 120 };
  json("https://hn.algolia.com/api/v1/items/1", { ...item(1, "ada", null, thread, deleted, item(7)), ...story });
  const reply = await read("https://news.ycombinator.com/item?id=1");
  assert.deepEqual(headings(reply), [
    "## Story by ada, 2026-05-06, score 120",
    "## Comment by bo, 2026-05-06",
    "### Reply by cy, 2026-05-06, to bo",
    "#### Reply by bo, 2026-05-06, to cy",
    "## Comment by a deleted user, 2026-05-06",
    "### Reply by di, 2026-05-06, to a deleted comment",
  ]);
  assertHas(reply.content, "(https://pumps.example/)", "It's slow.\n\nVery.");
  assert.deepEqual([reply.title, reply.facts], ["A new pump", { author: "ada", score: "120", comments: "4" }]);
  assert.match((await read("https://news.ycombinator.com/item?id=1#4")).content, /^#### Reply by bo/);
  assertWarns(await read(web.page("https://news.ycombinator.com/item?id=8", ownPage)), /404.*page itself/);
});

describe("arXiv", () => {
  const addAbstract = (id, more) =>
    web.page(`https://arxiv.org/abs/${id}`, {
      title: "On weirs",
      paragraphs: ["We study weirs.", ...paragraphs(2)],
      ...more,
    });
  const addPaper = (id, fact) =>
    web.page(`https://arxiv.org/html/${id}`, {
      body: `<html><title>On weirs</title><article>${[...paragraphs(40), fact].map((text) => `<p>${text}</p>`).join("")}`,
    });

  test("a plain read gives the abstract and a query the paper, in either order", async () => {
    const [url, paper] = [addAbstract("2401.12345v2"), addPaper("2401.12345v2", "The spillway carries 340 litres.")];
    for (const _ of ["fresh", "cached"]) {
      const abstract = await read(url);
      assertHas(abstract.content, "We study weirs.");
      assertWarns(abstract, /only the abstract.*arxiv\.org\/html\/2401\.12345v2$/);
      const found = await read(url, { query: "spillway litres" });
      assert.deepEqual([found.url, found.warnings], [paper, []]);
      const { offset } = found.passages.find(({ text }) => text.includes("340 litres"));
      assertHas((await read(url, { offset })).content, "340 litres");
      assert.equal((await read(url, { offset: 20, version: abstract.version })).url, url);
    }
    assert.equal((await read("https://doi.org/10.48550/arXiv.2401.12345v2", { query: "spillway" })).url, paper);
  });

  test("an older paper is read as a PDF, and with neither the abstract says so", async () => {
    const paper = file("https://arxiv.org/pdf/hep-th/9901001", "application/pdf", pdf("The sluice opens at dawn."));
    const found = await read(addAbstract("hep-th/9901001"), { query: "sluice" });
    assert.equal(found.url, paper);
    assertHas(found.content, "opens at dawn");
    assertWarns(await read(addAbstract("2402.00001"), { query: "weirs" }), /neither as HTML nor as a PDF/);
  });

  test("a search and a job read the paper", async () => {
    addAbstract("2403.00002", { keyword: "Tarnwick" });
    addPaper("2403.00002", "The Tarnwick weir is 12 metres high.");
    assertHas(await ibid.text("web_search", { query: "Tarnwick weir" }), "12 metres");
    assertHas(JSON.stringify(await research(ibid, "How high is the Tarnwick weir?")), "12 metres");
  });
});

describe("Google's files", () => {
  const docs = "https://docs.google.com";
  function addExport(address, type, body, name) {
    const disposition = `attachment; filename="x"; filename*=UTF-8''${encodeURIComponent(name)}`;
    const stored = `https://doc-0s.googleusercontent.com/export/${crypto.randomUUID()}`;
    redirect(`${docs}/${address}`, file(stored, type, body, { "content-disposition": disposition }));
  }

  test("a document comes as Markdown, without its images' data", async () => {
    const data = `data:image/png;base64,${"QUJD".repeat(500_000)}`;
    const body = `# Plan\n\n![A map][image1] See [this](https://a.example/). ![](${data})\n\n[image1]: <${data}>\n`;
    addExport("document/d/doc1/export?format=md", "text/x-markdown", body, "План 2.1.md");
    const reply = await read(`${docs}/document/u/0/d/doc1/edit?tab=t.0`);
    assert.equal(reply.content, "# Plan\n\n(image: A map) See [this](https://a.example/). (image)");
    assert.equal(reply.title, "План 2.1");
    assertWarns(reply, /2 images/);
    assert.equal((await read(`${docs}/document/d/doc1`, { view: "links" })).content, "- [this](https://a.example/)");
  });

  test("a document whose images are too large comes as plain text", async () => {
    addExport("document/d/big/export?format=md", "text/x-markdown", "x".repeat(11 << 20), "Big.md");
    addExport("document/d/big/export?format=txt", "text/plain", "\uFEFFJust words.", "Big.txt");
    const reply = await read(`${docs}/document/d/big/edit`);
    assert.equal(reply.content, "Just words.");
    assertWarns(reply, /10 MiB.*plain text/);
  });

  test("each sheet is a table of its own, and says that it is only one", async () => {
    addExport("spreadsheets/d/s1/export?format=csv", "text/csv", "Item,Cost\r\nPump,40", "Costs - A.csv");
    addExport("spreadsheets/d/s1/export?format=csv&gid=55", "text/csv", "Item,Cost\r\n阀门,9", "Costs - B.csv");
    const first = await read(`${docs}/spreadsheets/d/s1/edit`);
    const second = await read(`${docs}/spreadsheets/d/s1/edit#gid=55`);
    assertHas(first.content, "| Pump | 40 |");
    assertHas(second.content, "| 阀门 | 9 |");
    assert.match(second.warnings.join(), /^Only one sheet was read, the one with gid=55.*format=xlsx$/);
  });

  test("slides come as their text", async () => {
    addExport("presentation/d/p1/export/txt", "text/plain", "Why pumps?\n\nThey lift.", "Talk.txt");
    assertHas((await read(`${docs}/presentation/d/p1/edit`)).content, "They lift.");
  });

  test("a private file is called that", async () => {
    web.page(`${docs}/document/d/shut/export?format=md`, { status: 401, body: "<p>Sign in</p>" });
    redirect(
      `${docs}/document/d/login/export?format=md`,
      web.page("https://accounts.google.com/ServiceLogin", ownPage),
    );
    for (const id of ["shut", "login"]) {
      assertHas(
        await ibid.error("read_url", { url: `${docs}/document/d/${id}/edit` }),
        "private",
        "Anyone with the link",
      );
    }
  });
});

describe("sites that are closed to servers", () => {
  const watch = (id) => `https://www.youtube.com/watch?v=${id}`;

  test("a YouTube video gives its description, and says that the transcript is closed", async () => {
    const videoDetails = {
      title: "Mend a pump",
      author: "Ada",
      lengthSeconds: "125",
      shortDescription: "# Steps\nOpen.",
    };
    const data = JSON.stringify({ videoDetails, microformat: { publishDate: "2025-04-03T01:00:00-07:00" } });
    web.page(watch("abc_-123456"), { body: `<html><script>var ytInitialPlayerResponse = ${data};</script>` });
    const reply = await read("https://youtu.be/abc_-123456?t=5");
    assertHas(reply.content, "\\# Steps\nOpen.");
    assert.deepEqual([reply.title, reply.published, reply.facts.duration], ["Mend a pump", "2025-04-03", "2 min 5 s"]);
    assertWarns(reply, /transcripts are closed to servers/);
  });

  test("behind a bot check it gives its title, and a search keeps the snippets", async () => {
    const refused = { keyword: "Grindle", title: "Grindle", snippet: "Grindle pumps last.", status: 403, body: "No." };
    const [video, thread] = [watch("def"), "https://www.reddit.com/r/pumps/comments/1/a/"].map((url) =>
      web.page(url, refused),
    );
    json(`https://www.youtube.com/oembed?format=json&url=${encodeURIComponent(video)}`, {
      title: "T",
      author_name: "Bo",
    });
    assertHas(await ibid.text("read_url", { url: video }), "A video by Bo.", "Only its title");
    assert.match(await ibid.error("read_url", { url: thread }), /^Reddit is closed to servers/);
    const { results, unread } = await ibid.json("web_search", { query: "Grindle" });
    assert.deepEqual(
      results.map(({ content }) => content),
      [refused.snippet, refused.snippet],
    );
    for (const { reason } of unread) assertHas(reason, "closed to servers");
  });
});
