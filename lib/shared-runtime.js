// One runtime holds a data folder. Every other `ibid` attaches to it, and takes over when it exits.

import { createHash, randomBytes } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { holdsJobs, sideFolder } from "./data-folder.js";
import { Failure, say } from "./failure.js";
import { tryLockFolder } from "./folder-lock.js";
import { readManifest } from "./manifest.js";
import { startHost } from "./start-host.js";

/** @typedef {{url: string, secret: string, fingerprint: string}} Address Only the folder's owner can read it. */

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
  #isVisit;
  #isBrief;
  #takeover;
  #stopped = false;
  /** @type {ReturnType<typeof startHost> & {address: Promise<Address>} | undefined} */
  #host;

  /**
   * @param {string} folder
   * @param {import("./settings.js").Settings} settings
   * @param {object} options
   * @param {boolean} [options.isVisit] A visit is for the jobs in the folder, so it attaches whatever the settings.
   * @param {boolean} [options.isBrief] Leaves no address, so others wait for the folder, and neither attach nor step aside.
   */
  constructor(folder, settings, { isVisit = false, isBrief = false } = {}) {
    this.#folder = folder;
    this.#settings = settings;
    this.#fingerprint = fingerprintOf(settings);
    this.#isVisit = isVisit;
    this.#isBrief = isBrief;
    if (isVisit) return;
    // A client that once stepped aside goes back there, so that its unfinished jobs go on.
    const side = sideFolder(folder, this.#fingerprint);
    if (holdsJobs(side)) this.#folder = side;
    // Running jobs must go on even if this client sends nothing. Its next request reports any failure.
    this.#takeover = setInterval(() => this.address().catch(() => {}), TAKEOVER_CHECK_MS).unref();
  }

  get folder() {
    return this.#folder;
  }

  /** Differs between builds, and between settings. */
  get fingerprint() {
    return this.#fingerprint;
  }

  /** Where the Worker is now. Starts it if nobody else runs it. */
  async address() {
    const deadline = Date.now() + ADDRESS_WAIT_MS;
    while (!this.#stopped && Date.now() < deadline) {
      this.#host ??= this.#tryToHost();
      if (this.#host) return this.#host.address;

      const holder = this.#readAddress();
      if (holder && (this.#isVisit || holder.fingerprint === this.#fingerprint)) return holder;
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

    const secret = randomBytes(32).toString("hex");
    const host = startHost({ settings: this.#settings, dataFolder: this.#folder, secret });
    host.ended.then(() => {
      this.#host = undefined;
      forgetAddress();
      unlock();
    });
    const address = host.url.then((url) => {
      const address = { url, secret, fingerprint: this.#fingerprint };
      if (!this.#isBrief) writeFileSync(this.#addressFile, JSON.stringify(address), { mode: 0o600, flag: "wx" });
      return address;
    });
    return { ...host, address };
  }

  /** @returns {Address | undefined} Nothing while the holder is starting. */
  #readAddress() {
    try {
      return JSON.parse(readFileSync(this.#addressFile, "utf8"));
    } catch {
      return undefined;
    }
  }

  /** Attaching would send this client's queries to services, and spend keys, that it did not choose. */
  #stepAside() {
    this.#folder = sideFolder(this.#folder, this.#fingerprint);
    say(`another ibid is running with other settings or another version, so this one uses ${this.#folder}`);
  }
}
