// Runs Ibid's scripts and its bin as a user would.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { until } from "../until.js";

export const root = join(import.meta.dirname, "..", "..", "..");

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "ibid-test-")));
after(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

export const newFolder = () => mkdtempSync(join(scratch, "f-"));

export function writeEnvFile(path, settings) {
  mkdirSync(dirname(path), { recursive: true });
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(path, lines.join(""));
  return path;
}

/** The environment of a new user, who has none of the tester's settings, keys or sign-ins. */
export function newUser() {
  const home = newFolder();
  return { PATH: process.env.PATH, HOME: home, TMPDIR: home, NO_COLOR: "1", IBID_SKIP_BUILD: "1" };
}

/** A built checkout with a `.env` and state of its own. */
export function newCheckout() {
  const folder = newFolder();
  const copied = ["scripts", "lib", "dist", "build", "src/platform", "wrangler.toml", "package.json"];
  for (const path of copied) cpSync(join(root, path), join(folder, path), { recursive: true });
  symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
  return folder;
}

/** The result's `stdout` and `stderr` grow as the program writes. It ends with the test `t`. */
export function start(t, [command, ...args], options) {
  const child = spawn(command, args, options);
  const program = { child, stdout: "", stderr: "", ended: once(child, "close").then(([status]) => status) };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      program[name] += text;
    });
  }
  t.after(() => {
    child.kill();
    return program.ended;
  });
  return program;
}

export async function run(t, command, options) {
  const program = start(t, command, options);
  program.child.stdin.end();
  const status = await program.ended;
  return { status, stdout: program.stdout, stderr: program.stderr, output: program.stdout + program.stderr };
}

function liveProcesses() {
  const table = execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" });
  return Array.from(table.matchAll(/^\s*(\d+)\s+(\d+)\s+([^Z\s]\S*)\s+(.*)$/gm), ([, pid, parent, , command]) => ({
    pid: Number(pid),
    parent: Number(parent),
    command,
  }));
}

export function descendantsOf(pid, all = liveProcesses()) {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

const untilGone = (processes) =>
  until(() => !liveProcesses().some(({ pid }) => processes.some((other) => other.pid === pid)));

export const runsWorker = ({ pid }) => descendantsOf(pid).some(({ command }) => command.includes("workerd"));

/** Calls `end`, and waits until the process that runs the Worker has gone with all that it started. */
export async function endWithChildren(parent, end) {
  assert.ok(runsWorker(parent));
  const children = descendantsOf(parent.pid);
  end();
  await untilGone([parent, ...children]);
}

/**
 * A command prefix under which `name` resolves to loopback, through a hosts file that only that command sees.
 * Where the system has no user namespaces, skips the test `t` and gives nothing.
 */
export function resolvingToLoopback(t, name) {
  const hosts = join(newFolder(), "hosts");
  writeFileSync(hosts, `127.0.0.1 localhost ${name}\n`);
  const prefix = [
    "unshare",
    "--map-root-user",
    "--mount",
    "sh",
    "-c",
    'mount --bind "$0" /etc/hosts && exec "$@"',
    hosts,
  ];
  return spawnSync(prefix[0], [...prefix.slice(1), "true"]).status === 0 ? prefix : t.skip("needs user namespaces");
}
