import type { Command } from "commander";
import { addReadingFlags, examples, list, number } from "./flags.js";
import type { EvaluateFlags } from "./run-evaluate.js";

export function addEvaluateCommand(program: Command): void {
  const command = program
    .command("evaluate")
    .summary("rank what other policies would have earned on a log of choices")
    .description("Ranks what ran, each fixed action, the uniform choice and saved bandits, with confidence intervals.")
    .argument(
      "[log]",
      "a bandit's log or serve's folder, or a table with an action, a probability and a reward; \"-\" for standard input",
    )
    .argument("[bandits...]", "saved bandits to rank too")
    .optionsGroup("Columns (found by their usual names unless given):")
    .option("--action <column>", "the action that was taken")
    .option("--probability <column>", "the chance that it had of being taken")
    .option("--reward <column>", "what it earned; more is better")
    .option("--default-reward <number>", "the reward of a row that has none, such as 0 for no click", number)
    .option("--context <columns>", "columns that were known before the action, which narrow the intervals", list)
    .option("--categorical <columns>", "columns of categories, even if they look like numbers", list)
    .option("--text <columns>", "columns of free text", list)
    .optionsGroup("Estimates:")
    .option("--level <share>", "how often an interval is to hold the truth (default: 0.95)", number)
    .option("--range <least,greatest>", "the possible rewards (default: the log's)", (text) => list(text).map(number))
    .option("--json", "print the ranking as JSON");
  addReadingFlags(command)
    .addHelpText(
      "after",
      examples(
        "online-newton evaluate choices.jsonl",
        "online-newton evaluate choices.jsonl new-bandit.json --json",
        "online-newton evaluate shown.csv --action item --probability p --reward sold --context age,town",
      ),
    )
    .action(async (log: string | undefined, bandits: string[], flags: EvaluateFlags) => {
      if (log === undefined && process.stdin.isTTY) command.error("error: name a log, or pipe one in");
      const { runEvaluate } = await import("./run-evaluate.js");
      await runEvaluate(log ?? "-", bandits, flags);
    });
}
