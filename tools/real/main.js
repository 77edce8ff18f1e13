// The run against real parts. scripts/test-real installs them and names them in the environment.

import assert from "node:assert/strict";
import { testAnswers } from "./answers.js";
import { testPoorModel } from "./poor-model.js";
import { testSearxCases } from "./searx-cases.js";
import { startWorld } from "./world.js";

const [corpus] = process.argv.slice(2);
const { IBID_REAL_TRANSFORMERS: transformers, IBID_REAL_MODEL: modelName } = process.env;
assert.ok(corpus && transformers && modelName, "run this through scripts/test-real");

/** @type {import("./loopback.js").Stops} */
const stops = [];
try {
  const world = await startWorld(stops, { corpus, transformers, modelName });
  await testAnswers(world);
  await testSearxCases(world);
  await testPoorModel(world);
} finally {
  for (const stop of stops.toReversed()) await stop();
}
