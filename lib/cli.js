// The command line. Options carry the tools' own argument names, and the Worker validates them.

import { Command } from "commander";
import packageJson from "../package.json" with { type: "json" };
import { defaultDataFolder, defaultEnvFile, openUserRuntime } from "./user-runtime.js";

/** @typedef {import("./reports.js").Session} Session */

/**
 * @param {import("./settings.js").Settings} defaults
 * @param {(session: Session) => Promise<number>} work
 */
async function runAndExit(defaults, work) {
  const session = openUserRuntime(program.opts(), defaults);
  const [status] = await Promise.all([work(session), session.runtimes.own.address()]);
  await session.runtimes.stop();
  // Exiting with output still queued for a pipe would cut it short.
  process.stdout.write("", () => process.exit(status));
}

// The two modules below are loaded late, so that the runtime boots while the SDK loads.

function serve() {
  if (program.args.length > 0) program.error(`error: unknown command '${program.args[0]}'`);
  if (process.stdin.isTTY) console.error("Serving MCP on stdio. For the terminal commands, see `ibid --help`.");
  return runAndExit({}, async (session) => {
    await (await import("./bridge.js")).serveStdio(session);
    return 0;
  });
}

/** @param {"search" | "read" | "research" | "result" | "doctor"} name */
function terminalCommand(name) {
  /** @this {Command} */
  return function action() {
    // A reader such as `head` may stop early.
    process.stdout.on("error", () => process.exit());
    return runAndExit({ LOG_LEVEL: "error" }, async (session) =>
      (await import("./terminal.js"))[name](session, this.args.join(" "), this.opts()),
    );
  };
}

/** @param {Command} command */
function withFilters(command) {
  return command
    .option("--language <code>", "the results' language (default: the query's)")
    .option("--time-range <range>", "day, week, month or year")
    .option("--include-domains <list>", "only these comma-separated domains")
    .option("--exclude-domains <list>", "none of these comma-separated domains");
}

export const program = new Command("ibid")
  .description(`${packageJson.description}.\nWith no command, serves MCP on stdio.`)
  .version(packageJson.version)
  .option("--env-file <path>", `the settings to read instead of ${defaultEnvFile}`)
  .option("--data-dir <path>", "where jobs, cache and reports are kept", defaultDataFolder)
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("See `ibid --help`.")
  .helpCommand(true)
  .action(serve);

withFilters(program.command("search <query...>"))
  .description("search the web and read the results")
  .option("--quick", "titles and snippets only")
  .option("--max-results <n>", "1 to 20")
  .option("--max-length <n>", "characters of content")
  .option("--mode <mode>", "auto, passages or summary")
  .option("--format <format>", "markdown or json")
  .action(terminalCommand("search"));

program
  .command("read <url>")
  .description("print a page, PDF or text file as Markdown")
  .option("--query <text>", "only the passages that answer this")
  .option("--max-length <n>", "characters of content (default: the whole text)")
  .option("--offset <n>", "the character to start at")
  .option("--fresh", "skip the cache")
  .option("--format <format>", "markdown or json")
  .action(terminalCommand("read"));

withFilters(program.command("research <topic...>"))
  .description("research a topic and print a cited report")
  .option("--max-turns <n>", "rounds of searching and reading, 1 to 50")
  .option("--words <n>", "the report's length, 200 to 10000")
  .option("--continue-from <id>", "build on an earlier job")
  .option("--format <format>", "markdown, json or bullet")
  .action(terminalCommand("research"));

program
  .command("result [id]")
  .description("wait for a research job and print its report; with no id, list the jobs")
  .option("--format <format>", "markdown, json or bullet")
  .action(terminalCommand("result"));

program
  .command("doctor")
  .description("check each configured service and name the fix")
  .action(terminalCommand("doctor"));

// So that `serve` can name a mistyped command. It comes last, or the commands would inherit it.
program.allowExcessArguments();
