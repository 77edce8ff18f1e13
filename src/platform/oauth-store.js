// KV as the OAuth library sees it during one request. Strangers must not use up the day's writes, so changes are held
// back until the request changes a grant or a token, which takes a key, a code or a token. Otherwise they are dropped.

import { describedClient, isDescribingId } from "./oauth-clients.js";

const CLIENT = "client:";
const NEEDS_CREDENTIAL = /^(grant|token):/;
/** KV takes one write a second to a key, and a code is often exchanged sooner than that after consent. */
const RETRY_DELAYS_MS = [1100, 2200];

/** @param {() => Promise<void>} change */
async function patiently(change) {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await change();
    } catch (error) {
      if (!/\b429\b/.test(String(error))) throw error;
      await scheduler.wait(delay);
    }
  }
  return change();
}

export class OAuthStore {
  #kv;
  #isTrusted = false;
  /** @type {Map<string, {value?: string, change: () => Promise<void>}>} */
  #held = new Map();

  /** @param {KVNamespace} kv */
  constructor(kv) {
    this.#kv = kv;
  }

  /**
   * @param {string} key
   * @param {KVNamespaceGetOptions<"json">} options
   */
  async get(key, options) {
    const id = key.startsWith(CLIENT) ? key.slice(CLIENT.length) : "";
    return isDescribingId(id) ? describedClient(id) : this.#kv.get(key, options);
  }

  /** @param {KVNamespaceListOptions} options */
  list(options) {
    return this.#kv.list(options);
  }

  /**
   * @param {string} key
   * @param {string} value
   * @param {KVNamespacePutOptions} [options]
   */
  put(key, value, options) {
    return this.#change(key, () => this.#kv.put(key, value, options), value);
  }

  /** @param {string} key */
  delete(key) {
    return this.#change(key, () => this.#kv.delete(key));
  }

  /**
   * The client that this request registered.
   * @param {string} id
   * @returns {import("./oauth-clients.js").Client}
   */
  heldClient(id) {
    return JSON.parse(String(this.#held.get(CLIENT + id)?.value));
  }

  /**
   * @param {string} key
   * @param {() => Promise<void>} change
   * @param {string} [value]
   */
  async #change(key, change, value) {
    this.#isTrusted ||= NEEDS_CREDENTIAL.test(key);
    if (!this.#isTrusted) return void this.#held.set(key, { value, change });
    const earlier = Array.from(this.#held.values(), (held) => held.change());
    this.#held.clear();
    await Promise.all([patiently(change), Promise.allSettled(earlier)]);
  }
}
