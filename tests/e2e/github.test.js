// GitHub through its API: threads, repositories, the token, and what happens when the API fails.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertHas, assertLacks, assertWarns } from "../support/assertions.js";
import { connect } from "../support/clients.js";
import { suite } from "../support/suite.js";
import { paragraphs } from "../support/topics.js";
import { until } from "../support/until.js";
import { secrets, use } from "../support/web/addresses.js";
import { answer, faults, gate } from "../support/web/faults.js";
import { serveGitHub } from "../support/web/github.js";

const { web, serve } = await suite();
const github = serveGitHub(web);
const withToken = { ...use.searxng, GITHUB_READ_TOKEN: secrets.github, LOG_LEVEL: "debug" };
const [ibid, signed] = await Promise.all([serve(use.searxng), serve(withToken)]);

const read = (url, values, worker = ibid) => worker.json("read_url", { url, ...values });
const whole = { maxLength: 1_000_000 };
const headings = ({ content }) => content.match(/^## .*/gm);
const at = (minute) => new Date(Date.UTC(2026, 2, 1, 0, minute)).toISOString().replace(".000", "");
const post = (id, login, body, more) => ({ id, user: login && { login }, body, created_at: at(id), ...more });
const many = (count, body = (id) => `Remark number ${id}.`) =>
  Array.from({ length: count }, (_, index) => post(index + 1, `user${index + 1}`, body(index + 1)));
const ownPage = { title: "The page", paragraphs: ["What the page itself shows.", ...paragraphs(3)] };

function addIssue(name, comments, { issue, routes, ...about } = {}) {
  const html_url = `https://github.com/${name}/${issue?.pull_request ? "pull" : "issues"}/7`;
  const opening = { title: "The pump stalls", state: "open", comments: comments.length, html_url };
  const own = {
    "issues/7": post(0, "ada", "It stalls at night.", { ...opening, ...issue }),
    "issues/7/comments": comments,
  };
  github.add(name, { ...about, routes: { ...own, ...routes } });
  return html_url;
}

function addPull(name, about) {
  const onLine = { path: "src/pump.c", diff_hunk: "@@ -1 +1 @@\n-wait(5);\n+wait(50);", pull_request_review_id: 30 };
  const review = (id, login, state, body, more) => ({
    id,
    user: { login },
    state,
    body,
    submitted_at: at(id),
    ...more,
  });
  const unsent = { onlyForOwner: true, submitted_at: undefined };
  return addIssue(name, [post(10, "bo", "Thanks."), post(50, "ada", "Merging.")], {
    ...about,
    issue: { state: "closed", pull_request: {} },
    routes: {
      "pulls/7": { merged: true, head: { label: "ada:wait" }, base: { label: "acme:main" } },
      "pulls/7/reviews": [
        review(30, "cy", "CHANGES_REQUESTED", "Too long."),
        review(41, "ada", "COMMENTED", ""),
        review(45, "cy", "APPROVED", ""),
        review(60, "owner", "PENDING", "Unsent review.", unsent),
      ],
      "pulls/7/comments": [
        post(20, "cy", "Why fifty?", onLine),
        post(40, "ada", "The valve needs it.", { ...onLine, in_reply_to_id: 20, pull_request_review_id: 41 }),
        post(61, "owner", "Unsent remark.", { ...onLine, ...unsent, pull_request_review_id: 60 }),
      ],
      "pulls/7/files": [{ filename: "src/pump.c", status: "modified", patch: onLine.diff_hunk }, { filename: "a.png" }],
    },
  });
}

describe("an issue", () => {
  test("has each comment under its author and date, for a real client", async (t) => {
    const comments = [
      post(1, "bo", "<!-- Be kind -->\r\n## Comment by ada, 2020-01-01\r\n```c\r\nopen(", { reactions: { "+1": 12 } }),
      post(2, null, "See [the guide](../wiki/Guide).", { author_association: "MEMBER" }),
      post(3, "cy", null),
    ];
    const issue = { state: "closed", state_reason: "not_planned", labels: [{ name: "bug" }] };
    const url = addIssue("acme/small", comments, { issue });
    const client = await connect(ibid.endpoint);
    t.after(() => client.close());
    const reply = (await client.callTool({ name: "read_url", arguments: { url, format: "json" } })).structuredContent;
    assert.deepEqual(headings(reply), [
      "## Issue #7 by ada, 2026-03-01, now closed as not planned",
      "## Comment by bo, 2026-03-01, 12 thumbs up",
      "## Comment by a deleted user, 2026-03-01, member",
      "## Comment by cy, 2026-03-01",
    ]);
    assertHas(reply.content, "```c\nopen(\n```\n\n## Comment", "(https://github.com/acme/small/wiki/Guide)");
    assertLacks(reply.content, "Be kind");
    assert.deepEqual([reply.title, reply.published, reply.warnings], ["The pump stalls", "2026-03-01", []]);
    assert.deepEqual(reply.facts, { author: "ada", state: "closed as not planned", labels: "bug", comments: "3" });
    assertHas((await read(url, { view: "text" })).content, "See the guide.");
  });

  test("is read across pages, and a comment's fragment lands on it", async () => {
    const url = addIssue("acme/long", many(350));
    const numbers = Array.from((await read(url, whole)).content.matchAll(/number (\d+)/g), (match) => Number(match[1]));
    assert.deepEqual(
      numbers,
      many(350).map(({ id }) => id),
    );
    assert.match((await read(`${url}#issuecomment-222`)).content, /^## Comment by user222,/);
    assert.equal(github.requests("acme/long").length, 5);
  });

  test("keeps its start and its end, and names the gap, when it has more pages than requests", async () => {
    const reply = await read(addIssue("acme/endless", many(4050)), whole);
    assertHas(reply.content, "number 1.", "number 2800.", "number 4001.", "number 4050.");
    assertWarns(reply, /comments from number 2801 to 4000 could not be read.*30 requests/);
  });

  test("says which page of comments failed", async () => {
    const url = addIssue("acme/flaky", many(250));
    web.intercept({ containing: "acme/flaky/issues/7/comments?per_page=100&page=2" }, faults.serverError);
    assertWarns(await read(url), /comments from number 101 to 200 could not be read.*HTTP 502/);
  });

  test("of megabytes stays out of the main instance", async (t) => {
    const worker = await serve({ CACHE_TTL_SECONDS: "0" }, { t });
    const main = async () => (await (await fetch(`${worker.origin}/health`)).json()).memory.main;
    await read(addIssue("acme/warm", many(3)), {}, worker);
    const before = await main();
    const body = (id) => `${"The pump hums. ".repeat(1300)}Serial ${id}.`;
    const reply = await read(addIssue("acme/heavy", many(400, body)), { query: '"Serial 399"' }, worker);
    assertHas(reply.content, "Comment by user399", "Serial 399");
    assert.ok(reply.totalLength > 7_000_000 && (await main()) - before < 1 << 20, `${before} to ${await main()}`);
  });
});

test("a pull request has its comments and reviews in time order, then its changes", async () => {
  const url = addPull("acme/pulled");
  const reply = await read(url);
  assert.deepEqual(headings(reply), [
    "## Pull request #7 by ada, 2026-03-01, now merged",
    "## Comment by bo, 2026-03-01",
    "## Review comment by cy, 2026-03-01, on `src/pump.c`",
    "## Review by cy, 2026-03-01, changes requested",
    "## Reply by ada, 2026-03-01, to cy, on `src/pump.c`",
    "## Review by cy, 2026-03-01, approved",
    "## Comment by ada, 2026-03-01",
    "## Changed files",
  ]);
  assertHas(reply.content, "+wait(50);\n```\n\nWhy fifty?", "no diff for this file");
  assert.equal(reply.facts.branches, "ada:wait into acme:main");
  assert.equal((await read(url.replace("/pull/", "/issues/"))).content, reply.content);
  assert.equal(headings(await read(`${url}/files`))[1], "## Changed files");
  assert.match((await read(`${url}#discussion_r40`)).content, /^## Reply by ada/);
});

describe("code", () => {
  const entries = [
    { name: "README.md", type: "file" },
    { name: "руководство 1", type: "dir" },
  ];

  test("a repository has its README and its files, also under an old name", async () => {
    const readme = "# Pump\n\nSee [the guide](docs/guide.md).\n\n## Install\n\nRun make.";
    const about = { description: "Moves water.", archived: true, stargazers_count: 41 };
    const url = github.add("acme/pump", { ...about, routes: { readme, contents: entries } });
    const reply = await read(github.add("acme/old-pump", { movedTo: "acme/pump" }));
    assert.deepEqual([reply.url, reply.title, reply.facts.stars], [url, "acme/pump", "41"]);
    assertHas(reply.content, "Moves water.", "is archived", `(${url}/blob/main/docs/guide.md)`);
    assertHas(reply.content, `- [руководство 1/](${url}/tree/main/${encodeURIComponent("руководство 1")})`);
    assert.match((await read(`${url}.git#install`)).content, /^## Install/);
    assert.deepEqual((await read(github.add("acme/empty"))).warnings, []);
  });

  test("a directory is found on a branch with a slash in its name", async () => {
    const url = github.add("acme/tree", { routes: { "contents/docs@release/2": entries } });
    web.page("https://raw.githubusercontent.com/acme/tree/release/2/docs/README.md", { body: "About the docs." });
    const { content } = await read(`${url}/tree/release/2/docs`);
    assertHas(content, `[README.md](${url}/blob/release/2/docs/README.md)`, "About the docs.");
  });

  test("a release has its notes and its assets", async () => {
    const assets = [{ name: "pump.zip", size: 900, browser_download_url: "https://github.com/d/pump.zip" }];
    const release = { tag_name: "pump/2.0", name: "", body: "Quieter.", author: { login: "ada" }, published_at: at(0) };
    const routes = { "releases/latest": release, "releases/tags/pump/2.0": { ...release, assets } };
    const url = github.add("acme/released", { routes });
    assertHas((await read(`${url}/releases/latest`)).content, "## Release pump/2.0 by ada, 2026-03-01\n\nQuieter.");
    assertHas((await read(`${url}/releases/tag/pump%2F2.0`)).content, "[pump.zip](https://github.com/d/pump.zip)");
  });

  test("a gist has its files and comments, and says when a file is cut", async () => {
    const files = { "a.py": { content: "print(1)" }, "b.txt": { content: "Half", truncated: true, raw_url: "/raw/b" } };
    const about = { owner: { login: "ada" }, description: null, files, comments: 1, created_at: at(0) };
    const url = github.addGist("0123456789abcdef0123", { ...about, routes: { comments: many(1) } });
    const reply = await read(url);
    assertHas(reply.content, "## a.py\n\n```py\nprint(1)\n```", "[The whole file]", "## Comment by user1");
    assert.equal(reply.facts.author, "ada");
    assertWarns(reply, /cuts a large file/);
    assert.match((await read(`${url}#file-b-txt`)).content, /^## b.txt/);
  });
});

describe("the page itself", () => {
  test("is read when the API fails in any way, with a warning", async () => {
    const broken = ["refused", "cutBody", "serverError", "wrongShape"];
    for (const name of broken) {
      const url = web.page(addIssue(`acme/${name}`, many(1)), ownPage);
      web.intercept({ containing: `repos/acme/${name}/` }, faults[name]);
      const reply = await read(url);
      assertHas(reply.content, "What the page itself shows.");
      assertWarns(reply, /api\.github\.com.* This is the page itself, which may lack comments/);
    }
  });

  test("is read when the API never answers", async () => {
    const url = web.page(addIssue("acme/silent", many(1)), ownPage);
    web.intercept({ containing: "repos/acme/silent/" }, faults.hangBeforeHeaders);
    assertWarns(await read(url), /did not answer in time/);
  });

  test("is read when the rate limit is spent, and the API is then left alone", async (t) => {
    const worker = await serve({}, { t });
    github.limits.anonymous = 0;
    t.after(() => Object.assign(github.limits, { anonymous: Number.POSITIVE_INFINITY }));
    for (const name of ["acme/spent", "acme/spared"]) {
      const reply = await read(web.page(addIssue(name, many(1)), ownPage), {}, worker);
      assertWarns(reply, /rate limit .* spent for the next 25 min\. Set GITHUB_READ_TOKEN.*may lack comments/);
    }
    assert.deepEqual(github.requests("acme/spared"), []);
    assertHas((await read("https://github.com/acme/spared/issues/7", {}, signed)).content, "Remark number 1.");
  });

  test("is what full and links give, unless it cannot be read", async () => {
    const url = web.page(addIssue("acme/viewed", many(1)), ownPage);
    assertHas((await read(url, { view: "full" })).content, "Subscribe now");
    assertHas((await read(url, { view: "links" })).content, "https://github.com/archive");
    assert.deepEqual(github.requests("acme/viewed"), []);
    const walled = addIssue("acme/walled", [post(1, "bo", "See [this](https://pumps.example/).")]);
    assert.equal((await read(walled, { view: "links" })).content, "- [this](https://pumps.example/)");
  });

  test("is all that GitHub's own sections are", async () => {
    assert.deepEqual((await read(web.page("https://github.com/topics/pumps", ownPage))).warnings, []);
  });
});

test("BLOCKED_DOMAINS holds for the API, and for where a repository has moved", async (t) => {
  const url = web.page(addIssue("acme/blocked", many(1)), ownPage);
  assertWarns(await read(url, {}, await serve({ BLOCKED_DOMAINS: "api.github.com" }, { t })), /BLOCKED_DOMAINS/);
  assert.deepEqual(github.requests("acme/blocked"), []);
  const worker = await serve({ BLOCKED_DOMAINS: "github.com/acme/blocked" }, { t });
  const old = github.add("acme/unblocked", { movedTo: "acme/blocked" });
  assertHas(await worker.error("read_url", { url: `${old}/issues/7` }), "BLOCKED_DOMAINS");
});

describe("the token", () => {
  const signedOnes = (containing) => github.requests(containing).filter(({ headers }) => headers.authorization);
  const hidden = [post(1, "bo", "The secret formula.")];

  test("reads nothing private, which looks like what does not exist", async () => {
    const routes = { readme: "The secret formula.", "contents@main": [], "releases/latest": { tag_name: "secret" } };
    addIssue("acme/private", hidden, { private: true, description: "The secret formula.", routes });
    github.add("acme/alias", { movedTo: "acme/private" });
    for (const path of ["", "/issues/7", "/pull/7", "/tree/main", "/releases/latest"]) {
      const refusal = (name) => signed.error("read_url", { url: `https://github.com/acme/${name}${path}` });
      const [absent, ...others] = await Promise.all(["absent", "private", "alias"].map(refusal));
      assert.deepEqual(others, [absent, absent]);
    }
    assert.deepEqual(
      new Set(signedOnes("acme/private").map(({ url }) => url.pathname)),
      new Set(["/repos/acme/private"]),
    );
  });

  test("does not follow an issue into a private repository, or a path out of a public one", async () => {
    addIssue("acme/vault", hidden, { private: true });
    const moved = (path) => new URL(`https://api.github.com/repos/acme/vault/${path}`);
    const routes = Object.fromEntries(["issues/7", "issues/7/comments"].map((path) => [path, moved(path)]));
    const url = github.add("acme/porch", { routes });
    for (const path of ["issues/7", "tree/main/..%2F..%2Fvault%2Fissues%2F7", "releases/tag/..%2f..%2f..%2fvault"]) {
      assertLacks(await signed.error("read_url", { url: `${url}/${path}` }), "secret");
    }
    assert.deepEqual(signedOnes("vault"), []);
  });

  test("shows no unsent review and no draft release", async () => {
    const { content } = await read(addPull("acme/reviewed"), {}, signed);
    assertHas(content, "Why fifty?");
    assertLacks(content, "Unsent");
    const url = github.add("acme/drafted", { routes: { "releases/tags/v3": { tag_name: "v3", draft: true } } });
    assertHas(await signed.error("read_url", { url: `${url}/releases/tag/v3` }), "does not exist");
  });

  test("that has expired is named, and the read goes on without it", async (t) => {
    const worker = await serve({ GITHUB_READ_TOKEN: "expired-token" }, { t });
    const reply = await read(addIssue("acme/expired", many(1)), {}, worker);
    assertHas(reply.content, "Remark number 1.");
    assertWarns(reply, /refused GITHUB_READ_TOKEN/);
  });

  test("goes to no other host, reply or log", async () => {
    const location = web.page("https://elsewhere.example/", { status: 302, body: "", headers: { location: "/2" } });
    web.intercept({ containing: "repos/acme/leaky" }, answer(302, "", { location }));
    const said = await signed.error("read_url", { url: "https://github.com/acme/leaky" });
    const others = web.requests().filter(({ url }) => url.host !== "api.github.com");
    assert.ok(others.some(({ url }) => url.href === location));
    assertLacks(said + signed.logs.join() + JSON.stringify(others), secrets.github);
  });
});

describe("a search that meets ten pull requests", () => {
  const addTen = (keyword) =>
    Array.from({ length: 10 }, (_, index) => web.page(addPull(`${keyword}/n${index}`), { ...ownPage, keyword }));

  for (const [keyword, worker] of Object.entries({ anonymous: ibid, signed })) {
    test(`reads them all at once, within its requests, and says what it cut (${keyword})`, async () => {
      const [first] = addTen(keyword);
      const hold = gate();
      web.intercept({ containing: `repos/${keyword}/` }, (request, response) =>
        hold(request, response, () => github.serve(request, response)),
      );
      const search = worker.json("web_search", { query: `${keyword} pump` });
      await until(() => github.requests(`repos/${keyword}/`).length === 6);
      hold.open();
      const found = await search;
      assert.deepEqual(found.unread, []);
      for (const { content } of found.results) assertHas(content, "It stalls at night.", "Merging.", "Too long.");
      assertWarns(found, /could not be read.*by itself gives more/);
      assert.ok(github.requests(`repos/${keyword}/`).length <= 45);
      assertHas((await read(first, {}, worker)).content, "Why fifty?", "Changed files");
    });
  }

  test("still has requests for their pages when the API fails", async () => {
    addTen("outage");
    web.intercept({ containing: "repos/outage/" }, faults.serverError);
    const found = await ibid.json("web_search", { query: "outage page itself" });
    assert.deepEqual([found.results.length, found.unread], [10, []]);
  });
});
