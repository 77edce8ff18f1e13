// Deploys the Worker with its settings, and manages the team's access keys.

import { existsSync } from "node:fs";
import { isIP } from "node:net";
import { join } from "node:path";
import { Command, Option } from "commander";
import { Failure, runProgram, say } from "../../lib/failure.js";
import { readManifest } from "../../lib/manifest.js";
import { pickSettings, readEnvFile, warnOfUnknownNames } from "../../lib/settings.js";
import {
  deployedKeys,
  isMarker,
  keysFile,
  parseKeys,
  publishKeys,
  recordedKeys,
  settlePendingKeys,
  withKey,
  withoutKey,
} from "./access-keys.js";
import { build, root } from "./checkout.js";
import { changeSecrets, deployWorker, listSecretNames, signIn } from "./cloudflare.js";

/**
 * @typedef {{dryRun?: boolean, envFile?: string, addKey?: string, removeKey?: string, resetKeys?: boolean}} Options
 * @typedef {import("./access-keys.js").Keys} Keys
 */

const FIRST_KEY_NAME = "owner";

/** @param {import("../../lib/settings.js").Settings} settings */
function warnOfUnreachableServices(settings) {
  for (const [name, value] of Object.entries(settings)) {
    const host = name.endsWith("_URL") ? URL.parse(value)?.hostname : undefined;
    if (host && (isIP(host) || !host.includes(".") || /\.(localhost|local|lan|internal|home\.arpa)$/.test(host))) {
      say(`warning: ${name} points at ${host}, which Cloudflare's edge cannot reach. It needs a public host name.`);
    }
  }
}

/** @param {string | undefined} namedFile */
function readSecrets(namedFile) {
  const file = namedFile ?? join(root, ".env");
  const variables = namedFile || existsSync(file) ? readEnvFile(file) : {};
  warnOfUnknownNames(variables);
  const { ACCESS_KEYS: chosenKeys, ALLOW_PRIVATE_HOSTS: privateHosts, ...secrets } = pickSettings(variables);
  if (privateHosts) say("ALLOW_PRIVATE_HOSTS is for local runs and is not uploaded");
  warnOfUnreachableServices(secrets);
  say(`secrets to upload from ${file}: ${Object.keys(secrets).join(", ") || "none"}`);
  return { secrets, chosenKeys: parseKeys(chosenKeys ?? "") };
}

/**
 * A new key goes to a terminal only: anything else may be a log.
 * @param {Keys} keys
 * @param {Keys} known
 */
function announceKeys(keys, known) {
  for (const [name, key] of keys) {
    if (!known.has(name)) console.log(`New access key for ${name}: ${process.stdout.isTTY ? key : `see ${keysFile}`}`);
  }
  console.log(`Access keys for ${[...keys.keys()].join(", ")} are recorded in ${keysFile}. Back that file up.`);
}

/**
 * Changes the keys of a deployed Worker, and leaves its code and settings alone.
 * @param {Options} options
 * @param {string[]} secretNames
 */
function changeKeys({ addKey, removeKey, resetKeys }, secretNames) {
  const known = resetKeys ? new Map() : deployedKeys(secretNames);
  if (!known) {
    throw new Failure(
      `the deployed keys were set elsewhere, and a change from here would drop them. Copy the current ` +
        `.access-keys to ${keysFile}, or end every key and start again with --reset-keys.`,
    );
  }
  const keys = removeKey === undefined ? withKey(known, addKey ?? FIRST_KEY_NAME) : withoutKey(known, removeKey);
  const oldMarkers = Object.fromEntries(secretNames.filter(isMarker).map((name) => [name, null]));
  publishKeys(keys, (secrets) => changeSecrets({ ...oldMarkers, ...secrets }));
  announceKeys(keys, known);
}

/**
 * @param {Options} options
 * @param {string[]} secretNames
 */
function deploy({ envFile, addKey, dryRun }, secretNames) {
  build();
  const { secrets, chosenKeys } = readSecrets(envFile);
  if (dryRun) return void deployWorker(secrets, { dryRun });

  const { settings } = readManifest();
  const kept = secretNames.filter((name) => settings.includes(name) && !(name in secrets));
  if (kept.length > 0) say(`secrets that stay as deployed: ${kept.join(", ")}`);

  const upload = (keySecrets = {}) => {
    for (const address of deployWorker({ ...secrets, ...keySecrets })) {
      console.log(`MCP endpoint: ${address}/mcp\nSet-up page:  ${address}/`);
    }
  };
  if (secretNames.includes("ACCESS_KEYS")) {
    if (chosenKeys.size > 0) say("ACCESS_KEYS in the file is not uploaded again; use --add-key and --remove-key");
    return upload();
  }
  const known = chosenKeys.size > 0 ? chosenKeys : (recordedKeys()[0] ?? new Map());
  const keys = addKey === undefined && known.size > 0 ? known : withKey(known, addKey ?? FIRST_KEY_NAME);
  publishKeys(keys, upload);
  announceKeys(keys, known);
}

/** @param {Options} options */
function main(options) {
  if (options.dryRun) return deploy(options, []);
  signIn();
  const secretNames = listSecretNames();
  settlePendingKeys(secretNames);

  const hasKeys = secretNames.includes("ACCESS_KEYS");
  const changesKeys = (options.addKey ?? options.removeKey ?? options.resetKeys) !== undefined;
  if (hasKeys && changesKeys) return changeKeys(options, secretNames);
  if (options.removeKey !== undefined) throw new Failure("no keys are deployed yet");
  deploy(options, secretNames);
}

const program = new Command("scripts/deploy")
  .description("Builds Ibid and deploys it to Cloudflare with the settings in .env.")
  .addOption(
    new Option("--dry-run", "build and check, with no account").conflicts(["addKey", "removeKey", "resetKeys"]),
  )
  .option("--env-file <path>", "the settings to upload instead of .env")
  .option("--add-key <name>", "make an access key for a person")
  .addOption(new Option("--remove-key <name>", "end a person's access").conflicts(["addKey", "resetKeys"]))
  .option("--reset-keys", "end every key and make a new first one")
  .action(main);

await runProgram(() => program.parse());
