// Uncached page reads, beside the two common MCP readers.

import { label, mcpSearxng, mcpServerFetch } from "../peers/programs.js";
import { cost } from "../process-time.js";
import { mapLimited, percentile, spaced, timed } from "../stats.js";
import { addPages } from "../worlds/pages.js";

const IN_FLIGHT = 8;
const LENGTH = 10_000;

/** @type {import("./index.js").Case} */
export const throughput = async (bench) => {
  const web = await bench.web();
  const pages = spaced(bench.corpus.pages, bench.size(100));
  const others = bench.corpus.pages.filter((page) => !pages.includes(page));
  const warmUp = addPages(web, spaced(others, bench.size(50)), "warm-up");
  const urls = addPages(web, pages, "measured");

  /**
   * @param {string} name
   * @param {import("../client.js").Connection & {pid: number}} server
   * @param {string} tool
   * @param {import("../client.js").Values} values
   */
  async function measure(name, server, tool, values) {
    const read = (/** @type {string} */ url) => timed(() => server.call(tool, { url, ...values }));
    await mapLimited(warmUp, read, IN_FLIGHT);
    const { cpu, value: calls } = await cost(server, () => mapLimited(urls, read, IN_FLIGHT));
    const waits = calls.map(({ ms }) => ms);
    const errors = calls.filter(({ value }) => value.failed).length;
    if (errors > urls.length / 2) throw new Error(`${name} failed most reads: ${calls[0].value.text}`);
    return {
      name,
      rate: (1000 * urls.length) / cpu,
      p50: percentile(waits, 0.5),
      p95: percentile(waits, 0.95),
      errors,
    };
  }

  const ibid = await measure("Ibid", await bench.ibid(web), "read_url", {});
  const bare = await measure("Ibid, cache off", await bench.ibid(web, { CACHE_TTL_SECONDS: "0" }), "read_url", {});
  const peers = [
    await measure(label("mcp-searxng"), await bench.peer(await mcpSearxng(web)), "web_url_read", { maxLength: LENGTH }),
    await measure(label("mcp-server-fetch"), await bench.peer(await mcpServerFetch()), "fetch", { max_length: LENGTH }),
  ];
  return {
    tables: [
      {
        caption: `The first ${LENGTH} characters of ${urls.length} corpus pages, ${IN_FLIGHT} calls in flight, after ${warmUp.length} other pages. Pages answer at once.`,
        head: ["Server", "Calls per CPU-second", "Median, ms", "p95, ms", "Errors"],
        rows: [ibid, bare, ...peers].map(({ name, rate, p50, p95, errors }) => [name, rate, p50, p95, errors]),
      },
    ],
    gains: [
      {
        label: "Page reads per CPU-second, beside the better MCP reader",
        times: ibid.rate / Math.max(...peers.map(({ rate }) => rate)),
        target: 3,
      },
      {
        label: "Page read p95, beside the better MCP reader",
        times: Math.min(...peers.map(({ p95 }) => p95)) / ibid.p95,
        target: 3,
      },
    ],
  };
};
