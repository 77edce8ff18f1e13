// The crate as a native library, through its documented example.

import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { assertHas } from "../support/assertions.js";
import { suite } from "../support/suite.js";
import { addTopic } from "../support/topics.js";

const { web } = await suite();

test("the example searches and researches with an ordinary HTTP client", async () => {
  const { request, urls } = addTopic(web, "Corvane", { loopback: true });
  const options = { cwd: `${import.meta.dirname}/../..`, env: { ...process.env, ...web.loopbackSettings } };
  const { stdout } = await promisify(execFile)(
    "cargo",
    ["run", "--quiet", "--example", "native", "--", request],
    options,
  );
  assertHas(stdout, `\n${urls[0]}\n`, "## Executive summary", `](${urls[0]}#:~:text=`);
});
