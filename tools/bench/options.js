// The arguments of scripts/bench.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { Failure, messageOf } from "../../lib/failure.js";
import { profileOf } from "./cases/cpu.js";
import { CASES } from "./cases/index.js";
import { Corpus } from "./corpus.js";
import { TOOLS } from "./worlds/calls.js";

const USAGE = `Usage: scripts/bench CORPUS [flags]
  --only A,B      run only these of: ${Object.keys(CASES).join(", ")}
  --profile A,B   list the Worker's busiest functions in: ${TOOLS.join(", ")}
  --quick         use small samples, to try the benchmark itself
With no flag, it also rewrites the tables and the chart of docs/performance.md.`;

/** @param {string[]} args */
function parse(args) {
  const [text, flag] = /** @type {const} */ ([{ type: "string" }, { type: "boolean", default: false }]);
  try {
    return parseArgs({ args, allowPositionals: true, options: { only: text, profile: text, quick: flag, help: flag } });
  } catch (error) {
    throw new Failure(`${messageOf(error)}\n${USAGE}`);
  }
}

/** @type {<T extends string>(list: string | undefined, known: readonly T[]) => T[]} */
const chosen = (list, known) =>
  (list?.split(",") ?? []).map((name) => {
    const match = known.find((candidate) => candidate === name);
    if (!match) throw new Failure(`"${name}" is not one of ${known.join(", ")}`);
    return match;
  });

/** @param {string[]} args */
export function readOptions(args) {
  const { values, positionals } = parse(args);
  if (values.help) {
    console.log(USAGE);
    process.exit(0);
  }
  if (positionals.length !== 1) throw new Failure(`name the corpus folder\n${USAGE}`);
  if (process.platform !== "linux") throw new Failure("the benchmark reads CPU time from /proc, so it needs Linux");
  const corpus = new Corpus(resolve(positionals[0]));
  if (!existsSync(corpus.truthFile)) throw new Failure(`${corpus.truthFile} is missing; see docs/performance.md`);

  /** @type {[string, import("./cases/index.js").Case][]} */
  const picked = [];
  for (const name of chosen(values.only, Object.keys(CASES))) picked.push([name, CASES[name]]);
  for (const tool of chosen(values.profile, TOOLS)) picked.push([`profile of ${tool}`, profileOf(tool)]);
  const isWhole = picked.length === 0;
  return {
    corpus,
    quick: values.quick,
    cases: isWhole ? Object.entries(CASES) : picked,
    publish: isWhole && !values.quick,
  };
}
