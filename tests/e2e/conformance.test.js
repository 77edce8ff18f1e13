// The protocol's own checkers: the conformance suite in both eras, and MCP Inspector's command line.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { assertHas } from "../support/assertions.js";
import { MODERN } from "../support/rpc.js";
import { suite } from "../support/suite.js";
import { addArticles } from "../support/topics.js";
import { use } from "../support/web/addresses.js";

/** These checks call the suite's own fixture tools or need prompts, which Ibid does not have. */
const NOT_APPLICABLE = [
  "server-stateless:sep-2575-server-rejects-undeclared-capability",
  "server-stateless:sep-2575-missing-capability-http-400",
  "server-stateless:sep-2575-http-server-no-independent-requests-on-stream",
  "server-stateless:sep-2575-server-no-log-without-loglevel",
  "caching:sep-2549-prompts-list-caching-hints",
];

const { web, serve } = await suite();
const ibid = await serve(use.searxng);
const folder = mkdtempSync(join(tmpdir(), "ibid-test-"));
after(() => rmSync(folder, { recursive: true }));

/** Runs a package's program with a folder of its own as home, since these write results and settings. */
function run(name, program, ...values) {
  const root = join(import.meta.dirname, "../../node_modules", name);
  const script = join(root, JSON.parse(readFileSync(join(root, "package.json"), "utf8")).bin[program]);
  const options = { cwd: folder, env: { ...process.env, HOME: folder }, timeout: 120_000 };
  return new Promise((resolve) => {
    execFile(process.execPath, [script, ...values], options, (error, stdout, stderr) =>
      resolve({ failed: Boolean(error), stdout, output: stdout + stderr }),
    );
  });
}

function scenarios(name, list, ...flags) {
  describe(name, { concurrency: 2 }, () => {
    for (const scenario of list) {
      test(scenario, async () => {
        const target = ["server", "--url", ibid.endpoint, "--scenario", scenario];
        const { failed, output } = await run(name, "conformance", ...target, ...flags);
        assert.equal(failed, false, output);
        assert.match(output, /Passed: [1-9]/);
      });
    }
  });
}

const expected = join(folder, "expected-failures.yaml");
writeFileSync(expected, JSON.stringify({ server: NOT_APPLICABLE }));

scenarios("conformance-stable", [
  "server-initialize",
  "ping",
  "tools-list",
  "resources-list",
  "dns-rebinding-protection",
]);
scenarios(
  "conformance-next",
  [
    "tools-list",
    "http-header-validation",
    "dns-rebinding-protection",
    "server-sse-multiple-streams",
    "server-stateless",
    "caching",
  ],
  ...["--spec-version", MODERN, "--expected-failures", expected],
);

describe("MCP Inspector", () => {
  const inspect = (tool, argument) => {
    const call = ["--method", "tools/call", "--tool-name", tool, "--tool-arg", argument];
    return run(
      "@modelcontextprotocol/inspector",
      "mcp-inspector",
      "--cli",
      ibid.endpoint,
      "--transport",
      "http",
      ...call,
    );
  };

  test("searches", async () => {
    const [url] = addArticles(web, "Inspected", ["The Inspected lighthouse has 219 steps."]);
    const { failed, stdout, output } = await inspect("web_search", "query=Inspected lighthouse steps");
    assert.equal(failed, false, output);
    assertHas(JSON.parse(stdout).content[0].text, "219 steps", url);
  });

  test("shows a tool's error", async () => {
    const result = JSON.parse((await inspect("read_url", "url=https://nowhere.example/missing")).stdout);
    assert.equal(result.isError, true);
    assertHas(result.content[0].text, "404");
  });
});
