// Errors that the user can fix, as opposed to faults in this program.

export class Failure extends Error {}

/** @param {string} line */
export function say(line) {
  console.error(`ibid: ${line}`);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Runs a program, and ends it with one line instead of a stack trace on a `Failure`.
 * @param {() => unknown} main
 */
export async function runProgram(main) {
  try {
    await main();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    say(error.message);
    process.exit(1);
  }
}
