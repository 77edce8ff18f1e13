// Progress on stderr: one line that rewrites itself at a terminal, plain lines in a log.

let shown = "";

/**
 * Text from web pages must not be able to steer the terminal.
 * @param {string} text
 */
export function printable(text) {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}

export function clearProgress() {
  if (shown && process.stderr.isTTY) process.stderr.write("\r\x1b[K");
  shown = "";
}

/** @param {string} message */
export function showProgress(message) {
  const line = printable(message).replace(/\s+/g, " ");
  if (line === shown) return;
  shown = line;
  // Wrapping is off while the line is written, since a wrapped one could not be rewritten.
  process.stderr.write(process.stderr.isTTY ? `\r\x1b[K\x1b[?7l${line}\x1b[?7h` : `${line}\n`);
}
