// Start-up: the runtime's CPU, each tool's first call, and the `ibid` command's launch.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { distFolder } from "../../../lib/manifest.js";
import { connectStdio } from "../client.js";
import { verdict } from "../format.js";
import { label, mcpSearxng } from "../peers/programs.js";
import { cost, cpuMs, SETTLE_MS } from "../process-time.js";
import { mapLimited, median, range, timed } from "../stats.js";
import { connectHttp, startWorker } from "../worker.js";
import { medianCalls, TOOLS } from "../worlds/calls.js";

const TARGET_MS = 200;
const EMPTY_WORKER = {
  modules: [
    {
      type: "ESModule",
      path: join(distFolder, "empty.js"),
      contents: "export class Account {}; export class Job {}; export default { fetch: () => new Response() };",
    },
  ],
};

/** @type {import("./index.js").Case} */
export const startup = async (bench) => {
  const web = await bench.web();
  const call = medianCalls(web, bench.corpus);
  const launches = range(bench.size(3));

  /**
   * @template T
   * @param {Record<string, unknown>} options
   * @param {(worker: import("../worker.js").Worker) => Promise<T>} work
   */
  const inNewRuntimes = (options, work) =>
    mapLimited(launches, async () => {
      const worker = await startWorker(web, {}, options);
      await sleep(SETTLE_MS);
      return work(worker).finally(worker.close);
    });

  const spent = async (/** @type {Record<string, unknown>} */ options) =>
    median(await inNewRuntimes(options, async ({ pid }) => cpuMs(pid)));
  const loading = (await spent({})) - (await spent(EMPTY_WORKER));

  const calls = await mapLimited([...TOOLS], async (tool) => {
    const runs = await inNewRuntimes({}, async (worker) => {
      const { cpu: handshake, value: ibid } = await cost(worker, () => connectHttp(worker.origin));
      const once = async () => (await cost(worker, () => call(ibid, tool))).cpu;
      const spentOn = [handshake, await once(), await once()];
      await ibid.close();
      return spentOn;
    });
    return [`\`${tool}\``, ...range(3).map((column) => median(runs.map((run) => run[column])))];
  });
  return {
    tables: [
      {
        caption: `CPU of workerd, the median of ${launches.length} launches. The platform's limit is 1 s.`,
        head: ["Start-up", "CPU, ms", "Target"],
        rows: [["Beyond that of an empty Worker", loading, verdict(`${TARGET_MS} ms`, loading < TARGET_MS)]],
      },
      {
        caption: "CPU of workerd in a new runtime, in ms. It includes compiling each wasm function at its first use.",
        head: ["Tool", "Handshake", "First call", "Second call"],
        rows: calls,
      },
    ],
  };
};

/** @type {import("./index.js").Case} */
export const stdio = async (bench) => {
  const web = await bench.web();
  const folder = await bench.folder();
  const count = bench.size(5);
  const launch = async (/** @type {Parameters<typeof connectStdio>[0]} */ program) => {
    const waits = await mapLimited(range(count + 1), async () => {
      const { ms, value: server } = await timed(async () => {
        const connected = await connectStdio(program);
        await connected.listTools();
        return connected;
      });
      await server.close();
      return ms;
    });
    return { first: waits[0], later: median(waits.slice(1)) };
  };
  const ours = await launch({
    command: process.execPath,
    args: [join(import.meta.dirname, "../../../bin/ibid.js")],
    env: { ...web.loopbackSettings, XDG_CONFIG_HOME: folder, XDG_DATA_HOME: folder },
  });
  const theirs = await launch(await mcpSearxng(web));
  return {
    tables: [
      {
        caption: `From launch to the tool list over stdio. Later launches (the median of ${count}) of \`ibid\` replay the list while its runtime starts.`,
        head: ["Server", "First launch, ms", "Later launches, ms"],
        rows: [
          ["`ibid`", ours.first, ours.later],
          [label("mcp-searxng"), theirs.first, theirs.later],
        ],
      },
    ],
    gains: [
      { label: "First launch over stdio, beside mcp-searxng", times: theirs.first / ours.first },
      { label: "Later launches over stdio, beside mcp-searxng", times: theirs.later / ours.later },
    ],
  };
};
