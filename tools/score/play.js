// For whoever plays the model: hands in replies, then waits for the next prompts and prints them all.

import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure, runProgram } from "../../lib/failure.js";
import { DIVIDER, POLL_MS, RelayFolder } from "./folder.js";

const USAGE = `Usage: scripts/relay FOLDER           waits for the prompts of \`scripts/score --relay --out FOLDER\`, and prints them
       scripts/relay FOLDER --reply   first reads replies from standard input, each under a line "=== NAME"
Answer each prompt as its instructions say, from its own data alone.`;
/** Calls that are made side by side have all arrived once none has for this long. */
const QUIET_MS = 3000;
const LONGEST_WAIT_MS = 240_000;
/** In characters. Agents' tools cut off a longer output, or a longer file. */
const [LONGEST_OUTPUT, LONGEST_FILE] = [28_000, 85_000];

/** @type {(folder: RelayFolder, input: string) => void} */
function handIn(folder, input) {
  const [, ...parts] = input.split(/^=== *(\S+) *\r?$/m);
  const [pending, names] = [folder.pending(), parts.filter((_, index) => index % 2 === 0)];
  if (names.length === 0) throw new Failure(`no line "=== NAME" was given\n${USAGE}`);
  for (const [index, name] of names.entries()) {
    const reply = parts[index * 2 + 1].trim();
    if (pending.includes(name) && reply) folder.write(`${name}.reply`, reply);
    else console.log(`Skipped ${name}: it is not waiting, or its reply is empty.`);
  }
}

/** @param {RelayFolder} folder */
async function settled(folder) {
  let [names, changed] = [folder.pending(), Date.now()];
  for (const began = Date.now(); Date.now() - began < LONGEST_WAIT_MS && !folder.read("ended"); await sleep(POLL_MS)) {
    const now = folder.pending();
    if (now.join() !== names.join()) [names, changed] = [now, Date.now()];
    if (names.length > 0 && Date.now() - changed > QUIET_MS) break;
  }
  return names;
}

/** Each prompt, with instructions that several share given once. @type {(folder: RelayFolder, names: string[]) => string[]} */
function shown(folder, names) {
  const firsts = new Map();
  return names.map((name) => {
    const [system, ...data] = folder.read(`${name}.prompt`).split(DIVIDER);
    const instructions = firsts.has(system) ? `(The instructions of ${firsts.get(system)}.)` : system;
    if (!firsts.has(system)) firsts.set(system, name);
    return `=== ${name}\n${[instructions, ...data].join(DIVIDER)}\n\n`;
  });
}

/** @type {(folder: RelayFolder, prompts: string[]) => string} */
function inFiles(folder, prompts) {
  const parts = [""];
  for (const prompt of prompts) {
    if (parts.at(-1) && `${parts.at(-1)}${prompt}`.length > LONGEST_FILE) parts.push("");
    parts[parts.length - 1] += prompt;
  }
  const files = parts.map((part, index) => folder.write(`waiting-${index + 1}.txt`, part));
  return `The prompts are too long to print. Read all of:\n${files.join("\n")}\n\n`;
}

await runProgram(async () => {
  const [out, flag, ...rest] = process.argv.slice(2);
  if (out === "--help") return console.log(USAGE);
  if (!out || rest.length > 0 || (flag && flag !== "--reply")) throw new Failure(USAGE);
  const folder = new RelayFolder(out);
  if (flag) handIn(folder, await text(process.stdin));
  const names = await settled(folder);
  if (folder.read("ended")) return console.log(folder.read("ended"));
  if (names.length === 0) return console.log("No prompt has come. Check that scripts/score runs, and wait again.");
  const prompts = shown(folder, names);
  const whole = prompts.join("");
  console.log(`${whole.length > LONGEST_OUTPUT ? inFiles(folder, prompts) : whole}Waiting: ${names.join(" ")}`);
});
