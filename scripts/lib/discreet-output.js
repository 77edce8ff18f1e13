// Loaded into wrangler, which prints the address of each request and has no option to print less.

const HIDDEN = "[hidden]";
/** Also one that was cut short, and whatever path it is in. */
const REPORT_ID = /[\da-f]{24,}/gi;
/** A query may hold a code, a token or a key. */
const QUERY = /(?<=\/\S{0,200}\?)\S+/g;

const keys = (process.env.ACCESS_KEYS ?? "")
  .split(",")
  .map((entry) => entry.slice(entry.indexOf(":") + 1).trim())
  .filter((key) => key.length >= 16);

/** @param {string} text */
function withoutSecrets(text) {
  const keyless = keys.reduce((rest, key) => rest.replaceAll(key, HIDDEN), text);
  return keyless.replace(QUERY, HIDDEN).replace(REPORT_ID, HIDDEN);
}

for (const stream of [process.stdout, process.stderr]) {
  const write = stream.write;
  stream.write = (/** @type {string | Uint8Array} */ chunk, /** @type {unknown[]} */ ...rest) =>
    Reflect.apply(write, stream, [typeof chunk === "string" ? withoutSecrets(chunk) : chunk, ...rest]);
}
