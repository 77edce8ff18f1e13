#!/usr/bin/env node
// The program is loaded late, so that an old Node.js gets a plain message instead of a missing module.

import { readFileSync } from "node:fs";
import { Failure, runProgram } from "../lib/failure.js";

await runProgram(async () => {
  const { engines } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
  const oldest = engines.node.replace(">=", "");
  if (process.versions.node.localeCompare(oldest, "en", { numeric: true }) < 0) {
    throw new Failure(`needs Node.js ${oldest} or later, but ${process.execPath} is ${process.versions.node}`);
  }
  // Node.js 22 calls its SQLite module experimental, which a user can do nothing about.
  process.removeAllListeners("warning");

  const { program } = await import("../lib/cli.js");
  await program.parseAsync();
});
