// The installed Chromium, unable to look up any name.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

function executable() {
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const found = process.env.CHROMIUM_PATH ?? onPath.find(existsSync);
  if (!found) throw new Error("Install Chromium, or give its path in CHROMIUM_PATH.");
  return found;
}

export async function launchBrowser() {
  // Loaded on demand, since it takes half a second and most test files need no browser.
  const { chromium } = await import("playwright-core");
  return chromium.launch({
    executablePath: executable(),
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
}
