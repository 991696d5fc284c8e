import { createRequire } from "node:module";
import { Command } from "commander";
import { systemError } from "../node/files.js";
import { addCompareCommand } from "./compare.js";

import { addEvaluateCommand } from "./evaluate.js";
import { examples, refuseFlagsAsValues } from "./flags.js";
import { addForecastCommand } from "./forecast.js";
import { addInspectCommand } from "./inspect.js";
import { addKafkaCommand } from "./kafka.js";
import { addLearnCommand } from "./learn.js";
import { addMergeCommand } from "./merge.js";
import { addPredictCommand } from "./predict.js";
import { checkWritesToFile, remark } from "./print.js";
import { addServeCommand } from "./serve.js";
import { worded } from "./wording.js";

const { version, description } = createRequire(import.meta.url)("../../package.json") as Record<string, string>;

function commands(): Command {
  const program: Command = new Command("online-newton")
    .description(`${description}.`)
    .version(version)
    .hook("preSubcommand", (_, command) => refuseFlagsAsValues(command, process.argv))
    .addHelpText(
      "after",
      examples(
        "online-newton learn sales.csv --target sold --save model.json",
        "online-newton predict model.json new.csv --keep id",
        "online-newton inspect model.json",
        "online-newton compare sales.csv --target sold --report race.html",
        "online-newton help learn",
      ),
    );
  addLearnCommand(program);
  addPredictCommand(program);
  addInspectCommand(program);
  addCompareCommand(program);
  addForecastCommand(program);
  addEvaluateCommand(program);
  addMergeCommand(program);
  addServeCommand(program);
  addKafkaCommand(program);
  return program;
}

/** Runs the command that the process was started with. */
export async function run(): Promise<void> {
  let reported: string | undefined;

  /** Ends with the message and no stack trace. A reader that has seen enough, as `head` has, is no failure. */
  function fail(error: unknown): void {
    if ((error as NodeJS.ErrnoException | undefined)?.code === "EPIPE") return;
    // A signal that came before there was anything to save has set the status already.
    if ((error as Error | undefined)?.name === "AbortError") return;
    const message = `error: ${error instanceof Error ? worded(error) : String(error)}`;
    if (message !== reported) remark(message);
    reported = message;
    process.exitCode = 1;
  }

  function failedOutput(error: NodeJS.ErrnoException | null): void {
    if (error && error.code !== "EPIPE") fail(systemError("write", "standard output", error));
  }

  checkWritesToFile();
  // A write that fails may arrive here, through the command, and at the exit, which `--help` makes at once.
  process.stdout.on("error", failedOutput);
  process.on("exit", () => failedOutput(process.stdout.errored));
  process.stderr.on("error", () => {});
  await commands().parseAsync().catch(fail);
}
