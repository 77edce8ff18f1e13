// Loaded into wrangler. Cloudflare overwrites a caller's CF-Connecting-IP, but Miniflare keeps it and has no option not
// to, so a guesser could claim a new address for each key. This changes that one condition as Miniflare reads its
// entry Worker: the header is kept only from wrangler's own proxy, which has set it.

import fs from "node:fs";
import { join } from "node:path";

const ENTRY_WORKER = join("workers", "core", "entry.worker.js");
const KEEPS_ANY = 'clientIp && !request.headers.get("CF-Connecting-IP")';
const KEEPS_THE_PROXYS = "clientIp && !proxySharedSecret";

fs.readFileSync = new Proxy(fs.readFileSync, {
  apply(read, self, args) {
    const content = Reflect.apply(read, self, args);
    if (!String(args[0]).endsWith(ENTRY_WORKER)) return content;
    if (!content.includes(KEEPS_ANY)) throw new Error(`Miniflare has changed; update ${import.meta.filename}`);
    return content.replace(KEEPS_ANY, KEEPS_THE_PROXYS);
  },
});
