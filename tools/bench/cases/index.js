// Every case, by the name that `--only` takes and that marks its place in docs/performance.md.

import { answers } from "./answers.js";
import { claims } from "./claims.js";
import { completeness } from "./completeness.js";
import { cpu } from "./cpu.js";
import { documents } from "./documents.js";
import { extraction } from "./extraction.js";
import { latency } from "./latency.js";
import { passages } from "./passages.js";
import { procedures } from "./procedures.js";
import { requests } from "./requests.js";
import { research } from "./research.js";
import { scaling } from "./scaling.js";
import { site } from "./site.js";
import { startup, stdio } from "./startup.js";
import { stress } from "./stress.js";
import { throughput } from "./throughput.js";

/** @typedef {(bench: import("../bench.js").Bench) => Promise<import("../format.js").Result>} Case */

/** @type {Record<string, Case>} */
export const CASES = {
  throughput,
  extraction,
  completeness,
  documents,
  answers,
  procedures,
  passages,
  site,
  claims,
  cpu,
  startup,
  stdio,
  scaling,
  stress,
  requests,
  latency,
  research,
};

/** These mostly wait, so they run together, after the others. */
export const WAITING = ["latency", "research"];
