// One runtime holds a data folder. Every other `ibid` attaches to it, and takes over when it exits.

import { createHash } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure, say } from "./failure.js";
import { tryLockFolder } from "./folder-lock.js";
import { readManifest } from "./manifest.js";
import { startHost } from "./start-host.js";

const TAKEOVER_CHECK_MS = 1000;
const ADDRESS_CHECK_MS = 25;
const ADDRESS_WAIT_MS = 60_000;

/** @param {import("./settings.js").Settings} settings */
function fingerprintOf({ LOG_LEVEL: _, ...settings }) {
  const identity = JSON.stringify([readManifest().wasm, Object.entries(settings).sort()]);
  return createHash("sha256").update(identity).digest("hex").slice(0, 16);
}

export class SharedRuntime {
  #folder;
  #settings;
  #fingerprint;
  #takeover;
  #stopped = false;
  /** @type {ReturnType<typeof startHost> | undefined} */
  #host;

  /**
   * @param {string} folder
   * @param {import("./settings.js").Settings} settings
   */
  constructor(folder, settings) {
    this.#folder = folder;
    this.#settings = settings;
    this.#fingerprint = fingerprintOf(settings);
    // Running jobs must go on even if this client sends nothing. Its next request reports any failure.
    this.#takeover = setInterval(() => this.url().catch(() => {}), TAKEOVER_CHECK_MS).unref();
  }

  /** Differs between builds, and between settings. */
  get fingerprint() {
    return this.#fingerprint;
  }

  /** Where the Worker is now. Starts it if nobody else runs it. */
  async url() {
    const deadline = Date.now() + ADDRESS_WAIT_MS;
    while (!this.#stopped && Date.now() < deadline) {
      this.#host ??= this.#tryToHost();
      if (this.#host) return this.#host.url;

      const holder = this.#readAddress();
      if (holder?.fingerprint === this.#fingerprint) return holder.url;
      if (holder) this.#stepAside();
      else await sleep(ADDRESS_CHECK_MS);
    }
    throw new Failure(`another process holds ${this.#folder} but serves nothing. End it, or use --data-dir.`);
  }

  async stop() {
    this.#stopped = true;
    clearInterval(this.#takeover);
    this.#host?.stop();
    await this.#host?.ended;
  }

  get #addressFile() {
    return join(this.#folder, "runtime.json");
  }

  #tryToHost() {
    const unlock = tryLockFolder(this.#folder);
    if (!unlock) return undefined;
    const forgetAddress = () => rmSync(this.#addressFile, { force: true });
    forgetAddress();

    const host = startHost({ settings: this.#settings, dataFolder: this.#folder });
    host.ended.then(() => {
      this.#host = undefined;
      forgetAddress();
      unlock();
    });
    const url = host.url.then((url) => {
      writeFileSync(this.#addressFile, JSON.stringify({ url, fingerprint: this.#fingerprint }), { mode: 0o600 });
      return url;
    });
    return { ...host, url };
  }

  /** @returns {{url: string, fingerprint: string} | undefined} Nothing while the holder is starting. */
  #readAddress() {
    try {
      return JSON.parse(readFileSync(this.#addressFile, "utf8"));
    } catch {
      return undefined;
    }
  }

  /** Attaching would send this client's queries to services, and spend keys, that it did not choose. */
  #stepAside() {
    this.#folder = join(this.#folder, "other-settings", this.#fingerprint);
    say(`another ibid is running with other settings or another version, so this one uses ${this.#folder}`);
  }
}
