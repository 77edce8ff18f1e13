// Remembers the Worker's replies to a client's opening requests, so that the next launch can give them
// while the runtime is still starting.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * @typedef {import("./connection.js").Request} Request
 * @typedef {import("@modelcontextprotocol/client").JSONRPCResultResponse["result"]} Result
 */

/** The replies to these follow from the request and the build alone. */
const OPENING_METHODS = ["initialize", "server/discover", "tools/list"];
const MOST_REPLIES = 32;

export class OpeningReplies {
  #file;
  #fingerprint;

  /**
   * @param {string} folder
   * @param {string} fingerprint Of the build and the settings.
   */
  constructor(folder, fingerprint) {
    this.#file = join(folder, "opening-replies.json");
    this.#fingerprint = fingerprint;
  }

  /**
   * The result that this very request had before, or else the Worker's response.
   * @param {Request} request
   * @param {string | undefined} protocolVersion
   * @param {() => Promise<import("./connection.js").Response>} askWorker
   * @returns {Promise<import("./connection.js").Response>}
   */
  async responseTo({ id, method, params }, protocolVersion, askWorker) {
    if (!OPENING_METHODS.includes(method)) return askWorker();
    const key = JSON.stringify([this.#fingerprint, protocolVersion, method, params]);
    const result = this.#read().get(key);
    if (result) return { jsonrpc: "2.0", id, result };

    const response = await askWorker();
    if ("result" in response) this.#write(this.#read().set(key, response.result));
    return response;
  }

  /** @returns {Map<string, Result>} Oldest first. */
  #read() {
    try {
      return new Map(JSON.parse(readFileSync(this.#file, "utf8")));
    } catch {
      // Missing, or half written by another launch.
      return new Map();
    }
  }

  /** @param {Map<string, Result>} results */
  #write(results) {
    try {
      writeFileSync(this.#file, JSON.stringify([...results].slice(-MOST_REPLIES)));
    } catch {
      // The next launch is only slower.
    }
  }
}
