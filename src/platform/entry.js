// The Worker's entry module: the Rust Worker, with the OAuth library as one more binding.

import Worker from "../../build/index.js";
import { OAuth } from "./oauth.js";

export { Account, Job } from "../../build/index.js";

/** @type {ExportedHandler<Cloudflare.Env>} */
export default {
  fetch(request, env, context) {
    return new Worker(context, { ...env, OAUTH: new OAuth(request, env, context) }).fetch(request);
  },
};
