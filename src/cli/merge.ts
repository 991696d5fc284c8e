import type { Command } from "commander";
import { printable } from "../core/errors.js";
import { plural } from "../core/words.js";
import { examples } from "./flags.js";

interface Flags {
  save: string;
  base?: string;
}

export function addMergeCommand(program: Command): void {
  program
    .command("merge")
    .summary("combine models that learned different rows")
    .description("Combines adaptive models into one that has the evidence of all their rows, and can go on learning.")
    .argument("<models...>", "files that learn saved")
    .requiredOption("--save <model>", "where to save the result")
    .option("--base <model>", "the model that they all started from, whose rows then count once")
    .addHelpText(
      "after",
      examples(
        "online-newton merge east.json west.json --save all.json",
        "online-newton merge east.json west.json --base all.json --save all.json",
      ),
    )
    .action(async (paths: string[], { save, base }: Flags) => {
      const { mergeFiles } = await import("../node/merge-files.js");
      const { rows } = await mergeFiles(paths, save, base);
      console.log(
        printable(`Merged ${plural(paths.length, "model")} into ${save}, which has learned ${plural(rows, "row")}.`),
      );
    });
}
