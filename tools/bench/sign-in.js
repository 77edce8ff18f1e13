// Gets an OAuth token as a client and its user would, without a browser.

import { hash, randomUUID } from "node:crypto";

/**
 * @param {string} origin
 * @param {string} key
 */
export async function signIn(origin, key) {
  const redirect_uri = `${origin}/callback`;
  const post = async (/** @type {string} */ path, /** @type {RequestInit} */ init) => {
    const response = await fetch(origin + path, { method: "POST", redirect: "manual", ...init });
    if (response.status >= 400) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return response;
  };
  const fieldsOf = async (/** @type {Response} */ response) =>
    /** @type {Record<string, string>} */ (await response.json());

  const metadata = { client_name: "Bench", redirect_uris: [redirect_uri], token_endpoint_auth_method: "none" };
  const registration = { headers: { "content-type": "application/json" }, body: JSON.stringify(metadata) };
  const { client_id } = await fieldsOf(await post("/oauth/register", registration));

  const code_verifier = randomUUID() + randomUUID();
  const challenge = { code_challenge: hash("sha256", code_verifier, "base64url"), code_challenge_method: "S256" };
  const query = new URLSearchParams({ response_type: "code", client_id, redirect_uri, ...challenge });
  const consent = { headers: { origin }, body: new URLSearchParams({ key, decision: "allow" }) };
  const { headers } = await post(`/authorize?${query}`, consent);
  const code = String(new URL(String(headers.get("location"))).searchParams.get("code"));

  const body = new URLSearchParams({ grant_type: "authorization_code", code, client_id, redirect_uri, code_verifier });
  return (await fieldsOf(await post("/oauth/token", { body }))).access_token;
}
