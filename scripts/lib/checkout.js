// The checkout that the scripts run in.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { Failure } from "../../lib/failure.js";

export const root = join(import.meta.dirname, "..", "..");
export const wranglerProgram = join(root, "node_modules", "wrangler", "bin", "wrangler.js");

export function build() {
  const { status } = spawnSync(join(root, "scripts", "build"), { stdio: "inherit" });
  if (status !== 0) throw new Failure("the build failed");
}
