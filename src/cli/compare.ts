import type { Command } from "commander";
import { addColumnFlags, addReadingFlags, addShuffleFlags, examples, number } from "./flags.js";
import type { CompareFlags } from "./run-compare.js";

export function addCompareCommand(program: Command): void {
  const command = program
    .command("compare")
    .summary("race seven learners over a file, and rank them")
    .description(
      "Races the adaptive and boosted models, Newton, SGD, AdaGrad, Adam and a baseline in one pass, and ranks them.",
    )
    .argument("[file]", 'as for learn; "-" for standard input, or none for the built-in Phishing data');
  addColumnFlags(command)
    .optionsGroup("Learners (at their defaults unless given):")
    .option("--lr <number>", "Newton's learning rate", number)
    .option("--eps <number>", "Newton's eps", number)
    .option("--forgetting <number>", "what Newton keeps of its past at each row, such as 0.99", number)
    .option("--delay <rows>", "all learn each label this many rows after its own", number)
    .option("--max-classes <count>", "the most classes that the target may have (default: 100)", number)
    .option("--no-drift", "tell the adaptive and boosted models that the order of the rows means nothing")
    .setOptionValue("drift", undefined);
  addShuffleFlags(command)
    .optionsGroup("Output:")
    .option("--json", "print the ranking as JSON")
    .option("--report <html>", "write a page of charts that opens offline");
  addReadingFlags(command)
    .addHelpText(
      "after",
      examples(
        "online-newton compare",
        "online-newton compare sales.csv --target sold --report race.html",
        "online-newton compare sales.csv --target sold --lr 1 --eps 1 --json",
      ),
    )
    .action(async (file: string | undefined, flags: CompareFlags) => {
      const { runCompare } = await import("./run-compare.js");
      await runCompare(file, flags);
    });
}
