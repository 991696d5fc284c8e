import { type Command, InvalidArgumentError } from "commander";
import type { ServiceOptions } from "../serve/index.js";
import { choice, examples, list, number } from "./flags.js";
import { remark } from "./print.js";
import { STOP_SIGNALS } from "./signals.js";
import { addLateLabelFlags, addStreamModelFlags, EVENTS, secondsToMilliseconds } from "./stream-flags.js";

/** The other flags have the names of the service's options. */
type Flags = Omit<ServiceOptions, "load" | "token" | "log"> & { load?: string };

/** Names separated by commas, or a JSON list, whose actions may have features. */
function actions(text: string): unknown {
  try {
    return text.trimStart().startsWith("[") ? JSON.parse(text) : list(text);
  } catch {
    throw new InvalidArgumentError("It starts as a JSON list, but is not one.");
  }
}

async function run(folder: string, { load, ...flags }: Flags): Promise<void> {
  // By default V8 lets garbage grow to three times what is in use, and a busy service makes it at once.
  (await import("node:v8")).setFlagsFromString("--heap-growing-percent=100");
  const { openService } = await import("../serve/index.js");
  const start = load === undefined ? undefined : (await import("../node/model-file.js")).loadFile(load);
  // From the environment, because every user of a machine can read a process's flags.
  const token = process.env.ONLINE_NEWTON_TOKEN || undefined;
  const service = await openService(folder, { ...flags, load: start, token, log: remark });
  try {
    // Once, so that a second signal ends the process there and then, which loses nothing.
    const stopped = new Promise((stop) => STOP_SIGNALS.map((name) => process.once(name, stop)));
    console.log(`Listening on ${await service.listen()}`);
    await stopped;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    throw new Error(`${(error as Error).message}. Choose another with --port, or a free one with --port 0.`);
  } finally {
    await service.close();
  }
}

export function addServeCommand(program: Command): void {
  const command = program
    .command("serve")
    .summary("put a model behind HTTP, learning as labels come")
    .description("Starts or resumes a service that predicts, learns, and loses nothing that it has answered.")
    .argument("<folder>", "where the models, events and settings live; a restart needs no flags")
    .optionsGroup("Model (a new folder needs --task or --load):")
    .addOption(choice("--task <task>", "what the labels are", ["binary", "multiclass", "regression", "bandit"]))
    .option("--load <file>", "start from a saved model, and read its columns as learn did");
  addStreamModelFlags(command)
    .optionsGroup("Bandit:")
    .option("--actions <names>", "what to choose from, separated by commas or as a JSON list", actions)
    .option("--epsilon <share>", "the share of uniform choices (default: 0.002)", number)
    .option("--seed <number>", "fixes the random draws", number);
  addLateLabelFlags(command)
    .optionsGroup("Server:")
    .option("--port <number>", "0 picks a free one (default: 8080)", number)
    .option("--host <address>", "any but loopback needs a secret in ONLINE_NEWTON_TOKEN (default: 127.0.0.1)")
    .option("--max-keys <count>", "the most keys, each with a model of its own (default: 100000)", number)
    .option(
      "--retention <seconds>",
      "how long events and answers are kept (default: seven days)",
      secondsToMilliseconds,
    )
    .addHelpText("after", EVENTS)
    .addHelpText(
      "after",
      examples(
        "online-newton serve clicks --task binary --default-label false --max-age 1800",
        `curl localhost:8080/events -d '{"id": "v1", "features": {"price": 3}}'`,
        "online-newton serve prices --load model.json",
        "online-newton serve offers --task bandit --actions shipping,discount --default-label 0 --max-age 600",
      ),
    )
    .action(run);
}
