// The relay's folder: NAME.prompt asks, NAME.reply answers, and the file `ended` says that no more will come.

import { hash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const POLL_MS = 200;
/** Parts a prompt's instructions from its data. */
export const DIVIDER = "\n\n-------- data --------\n\n";

export class RelayFolder {
  /** @param {string} out */
  constructor(out) {
    this.path = join(out, "relay");
  }

  /** Replies of an earlier run stay, and answer the same prompts again. */
  open() {
    mkdirSync(this.path, { recursive: true });
    for (const name of ["ended", ...this.pending().map((name) => `${name}.prompt`)])
      rmSync(join(this.path, name), { force: true });
  }

  /** The file appears whole or not at all. @type {(name: string, text: string) => string} */
  write(name, text) {
    const file = join(this.path, name);
    writeFileSync(`${file}.new`, text);
    renameSync(`${file}.new`, file);
    return file;
  }

  /** @param {string} name */
  read(name) {
    const file = join(this.path, name);
    return existsSync(file) ? readFileSync(file, "utf8") : "";
  }

  /** The names of the prompts that have no reply. */
  pending() {
    const files = existsSync(this.path) ? readdirSync(this.path).sort() : [];
    const names = files.flatMap((file) => file.match(/^(.*)\.prompt$/)?.[1] ?? []);
    return names.filter((name) => !files.includes(`${name}.reply`));
  }

  /** @type {(label: string, prompt: import("../bench/web.js").Prompt) => Promise<string>} */
  async ask(label, { kind, system, user }) {
    const text = system + DIVIDER + user;
    const name = `${label}-${kind}-${hash("sha1", text).slice(0, 4)}`;
    if (this.read(`${name}.prompt`) !== text) rmSync(join(this.path, `${name}.reply`), { force: true });
    this.write(`${name}.prompt`, text);
    while (!this.read(`${name}.reply`)) await sleep(POLL_MS, undefined, { ref: false });
    return this.read(`${name}.reply`).trim();
  }
}
