declare namespace Cloudflare {
  interface Env {
    /** Bound by local runtimes only. */
    PUBLIC_NETWORK?: Fetcher;
  }
}
