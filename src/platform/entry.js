// The Worker's entry module: the Rust Worker, with the two things that Rust cannot do for itself.

import Worker from "../../build/index.js";
import { OAuth, publicFetch } from "./oauth.js";
import * as sandbox from "./sandbox.js";

export { Account, Job } from "../../build/index.js";

Object.assign(globalThis, { ibidPublicFetch: publicFetch, ibidSandbox: sandbox });

/** @type {ExportedHandler<Cloudflare.Env>} */
export default {
  fetch(request, env, context) {
    return new Worker(context, { ...env, OAUTH: new OAuth(request, env, context) }).fetch(request);
  },
};
