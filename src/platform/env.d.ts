declare namespace Cloudflare {
  interface Env {
    OAUTH_KV: KVNamespace;
    /** Bound by local runtimes only. */
    PUBLIC_NETWORK?: Fetcher;
  }
}
