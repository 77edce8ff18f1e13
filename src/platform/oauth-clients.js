// A registered client's id describes the client, so registering stores nothing and has no allowance to use up.
// The id needs no signature: anyone may register anything, and a changed id is another client, with no grants.

/// <reference lib="es2026" />

/** @typedef {import("@cloudflare/workers-oauth-provider").ClientInfo} Client */

/** No random id of the library's has a dot. */
const PREFIX = "ibid.";
const LONGEST_NAME = 100;
/** It must fit in the consent page's address and in a token request. */
export const LONGEST_ID = 4096;

/** @type {(value: unknown) => boolean} */
const isText = (value) => typeof value === "string";
/** @type {(value: unknown) => boolean} */
const isList = (value) => Array.isArray(value) && value.every(isText);
/** @type {(value: unknown) => boolean} */
const isOptionalText = (value) => value === null || isText(value);

/** In the order in which ids hold them. `clientSecret` is the hash of a random secret. */
const FIELDS = Object.entries({
  clientId: isText,
  clientName: isOptionalText,
  redirectUris: isList,
  grantTypes: isList,
  responseTypes: isList,
  tokenEndpointAuthMethod: isText,
  authMethodExplicit: (/** @type {unknown} */ value) => value === null || value === true,
  clientSecret: isOptionalText,
});

/** @param {Client} client */
export function describingId(client) {
  /** @type {Record<string, unknown>} */
  const fields = { ...client, clientName: client.clientName?.slice(0, LONGEST_NAME).toWellFormed() };
  const bytes = new TextEncoder().encode(JSON.stringify(FIELDS.map(([name]) => fields[name])));
  return PREFIX + bytes.toBase64({ alphabet: "base64url", omitPadding: true });
}

/** @param {string} id */
export const isDescribingId = (id) => id.startsWith(PREFIX);

/**
 * @param {string} id
 * @returns {object | null} The library's record of the client, unless the id is damaged.
 */
export function describedClient(id) {
  try {
    const bytes = Uint8Array.fromBase64(id.slice(PREFIX.length), { alphabet: "base64url" });
    const values = JSON.parse(new TextDecoder().decode(bytes));
    if (!FIELDS.every(([, isValid], index) => isValid(values[index]))) return null;
    return { ...Object.fromEntries(FIELDS.map(([name], index) => [name, values[index] ?? undefined])), clientId: id };
  } catch {
    return null;
  }
}
