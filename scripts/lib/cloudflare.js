// The wrangler commands that a deployment needs.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Failure } from "../../lib/failure.js";
import { root, wranglerProgram } from "./checkout.js";

/**
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} options
 */
function wrangler(args, options = {}) {
  return spawnSync(process.execPath, [wranglerProgram, ...args], { cwd: root, ...options, encoding: "utf8" });
}

/** @type {(...args: Parameters<typeof wrangler>) => void} */
function runOrFail(args, options) {
  if (wrangler(args, { stdio: "inherit", ...options }).status !== 0) throw new Failure(`wrangler ${args[0]} failed`);
}

/** Wrangler offers this itself only when it has the terminal, which it lacks while its output is read. */
export function signIn() {
  if (process.stdin.isTTY && wrangler(["whoami", "--json"]).status !== 0) runOrFail(["login"]);
}

/** @returns {string[]} None before the first deployment. */
export function listSecretNames() {
  const { status, stdout, stderr } = wrangler(["secret", "list", "--format", "json"]);
  if (status === 0) {
    // Notices, such as one about a proxy, may come first.
    const list = stdout.slice(stdout.search(/^\[/m));
    return JSON.parse(list).map((/** @type {{name: string}} */ secret) => secret.name);
  }
  if (/Worker ".*" not found/.test(stderr)) return [];
  throw new Failure(`cannot list the Worker's secrets, so nothing was changed.\n${stderr.trim()}`);
}

/** @param {Record<string, string | null>} secrets `null` deletes one. */
export function changeSecrets(secrets) {
  runOrFail(["secret", "bulk"], { input: JSON.stringify(secrets), stdio: ["pipe", "inherit", "inherit"] });
}

/**
 * Uploads code and secrets as one version. Secrets that are not named stay as they are.
 * @param {Record<string, string>} secrets
 * @param {{dryRun?: boolean}} options
 * @returns {string[]} The Worker's addresses.
 */
export function deployWorker(secrets, { dryRun } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "ibid-deploy-"));
  // Ctrl-C then ends only wrangler, and the file of secrets is still removed.
  process.once("SIGINT", () => {});
  try {
    const secretsFile = join(folder, "secrets.json");
    const outputFile = join(folder, "output.jsonl");
    writeFileSync(secretsFile, JSON.stringify(secrets), { mode: 0o600 });
    runOrFail(["deploy", "--secrets-file", secretsFile, ...(dryRun ? ["--dry-run"] : [])], {
      env: { ...process.env, WRANGLER_OUTPUT_FILE_PATH: outputFile },
    });
    const events = readFileSync(outputFile, "utf8").trim().split("\n");
    const targets = events.flatMap((line) => JSON.parse(line).targets ?? []);
    return targets.filter((target) => target.startsWith("https://"));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
