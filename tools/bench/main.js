// Runs the chosen cases and prints their tables.

import { runProgram } from "../../lib/failure.js";
import { Bench } from "./bench.js";
import { WAITING } from "./cases/index.js";
import { figure, gainTable, markdown } from "./format.js";
import { readOptions } from "./options.js";
import { describeRun, publish } from "./publish.js";
import { mapLimited, timed } from "./stats.js";

await runProgram(async () => {
  const options = readOptions(process.argv.slice(2));
  /** @type {Map<string, import("./format.js").Result>} */
  const results = new Map();

  /** One case that fails leaves the others standing. @param {typeof options.cases[0]} entry */
  async function runCase([name, measure]) {
    const bench = new Bench(options);
    try {
      const { ms, value } = await timed(() => measure(bench).finally(() => bench.close()));
      results.set(name, value);
      const gains = value.gains ? [gainTable(value.gains)] : [];
      console.log(`## ${name} (${figure(ms / 1000)} s)\n\n${markdown([...value.tables, ...gains])}\n`);
    } catch (error) {
      console.error(`## ${name} failed\n`, error);
      process.exitCode = 1;
    }
  }

  const { busy = [], waiting = [] } = Object.groupBy(options.cases, ([name]) =>
    WAITING.includes(name) ? "waiting" : "busy",
  );
  await mapLimited(busy, runCase);
  await Promise.all(waiting.map(runCase));

  const run = describeRun(performance.now() / 60_000);
  console.log(run);
  if (options.publish) publish(results, run);
});
