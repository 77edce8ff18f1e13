// Gives the Worker its PUBLIC_NETWORK binding under `wrangler dev`, whose configuration has no
// words for a network service but can load a Miniflare plugin.

import { publicNetwork } from "../../lib/runtime.js";

const name = "public-network";
const binding = "PUBLIC_NETWORK";

/** @type {Record<string, import("miniflare").Plugin>} */
export const plugins = {
  [name]: {
    getBindings: ({ config }) => (config.env?.[binding] ? [{ name: binding, service: { name } }] : []),
    getNodeBindings: () => ({}),
    getServices: () => [{ name, ...publicNetwork() }],
  },
};
