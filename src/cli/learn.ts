import type { Command } from "commander";
import { prepareReader } from "../node/reader-pool.js";
import {
  addColumnFlags,
  addModelFlags,
  addPredictionFlags,
  addReadingFlags,
  addShuffleFlags,
  choice,
  examples,
  number,
} from "./flags.js";
import type { LearnFlags } from "./run-learn.js";

export function addLearnCommand(program: Command): void {
  const command = program
    .command("learn")
    .summary("score and learn each row of a file, and print the metrics")
    .description("Predicts each row, scores the prediction, then learns the row. Prints the metrics.")
    .argument("[file]", 'CSV, TSV, JSON, Parquet (a file or a folder), ARFF or LIBSVM; "-" or none for standard input');
  addColumnFlags(command)
    .option("--by <column>", "learn a model for each value of this column")
    .optionsGroup("Model (with nothing to tune, unless --optimizer is given):");
  addShuffleFlags(addModelFlags(command))
    .addOption(
      choice("--optimizer <name>", "learn a scaled linear model", ["newton", "sgd", "adagrad", "adam", "nesterov"]),
    )
    .option("--lr <number>", "the optimizer's learning rate", number)
    .option("--eps <number>", "the eps of newton, adagrad or adam", number)
    .option("--forgetting <number>", "what newton keeps of its past at each row, such as 0.99", number)
    .option("--delay <rows>", "learn each label this many rows after its own", number)
    .option("--max-keys <count>", "the most models that --by may make (default: 100000)", number)
    .option("--max-classes <count>", "the most classes that the target may have (default: 100)", number)
    .optionsGroup("Keeping:")
    .option("--save <model>", "save the model at the end, and on SIGINT, SIGTERM and SIGHUP")
    .option("--save-frozen <model>", "save only what predict needs: a small file that holds none of the rows")
    .option("--checkpoint-every <rows>", "also save after every so many rows", number)
    .option("--load <model>", "go on learning from new input")
    .option("--resume", "continue the run that --save names, on the same input")
    .optionsGroup("Output:")
    .option("--json", "print the result as JSON")
    .option("--report <html>", "write a page of charts that opens offline")
    .option("--predictions <file>", 'write each prediction, made before its row is learned; "-" for standard output');
  addReadingFlags(addPredictionFlags(command))
    .addHelpText(
      "after",
      examples(
        "online-newton learn sales.csv --target sold",
        "online-newton learn flowers.csv --target species --model boosted --save-frozen model.json",
        "online-newton learn sales.csv --target sold --optimizer newton --lr 1 --eps 1 --json",
        "online-newton learn year.csv.gz --target demand --save model.json --checkpoint-every 100000 --resume",
        "tail -n +1 -f clicks.jsonl | online-newton learn --target clicked --predictions -",
      ),
    )
    .action(async (file: string | undefined, flags: LearnFlags) => {
      if (file === undefined && process.stdin.isTTY) command.error("error: name a file, or pipe one in");
      if (file !== undefined) prepareReader(file);
      const { runLearn } = await import("./run-learn.js");
      await runLearn(file ?? "-", flags);
    });
}
