import type { Command } from "commander";
import type { PredictOptions } from "../node/predict-file.js";
import { addPredictionFlags, addReadingFlags, examples } from "./flags.js";
import { remarkOn } from "./print.js";

export function addPredictCommand(program: Command): void {
  const command = program
    .command("predict")
    .summary("write a saved model's prediction for each row of a file")
    .description("Writes a line for each row to standard output, with probabilities or an interval. Learns nothing.")
    .argument("<model>", "a file from learn --save")
    .argument("[file]", 'the rows, with or without the target; "-" or none for standard input')
    .optionsGroup("Output:");
  addReadingFlags(addPredictionFlags(command))
    .addHelpText(
      "after",
      examples(
        "online-newton predict model.json new.csv --keep id > scored.csv",
        "tail -f events.jsonl | online-newton predict model.json --output-format jsonl",
      ),
    )
    .action(async (model: string, file: string | undefined, flags: PredictOptions) => {
      if (file === undefined && process.stdin.isTTY) command.error("error: name a file, or pipe one in");
      await predict(model, file ?? "-", flags);
    });
}

async function predict(path: string, file: string, flags: PredictOptions): Promise<void> {
  const { loadTableModel } = await import("../node/starting-point.js");
  const { predictFile } = await import("../node/predict-file.js");
  const { progressBar } = await import("./progress.js");
  const model = await loadTableModel(path);
  const bar = await progressBar(() => "", process.stdout.isTTY);
  remarkOn(await predictFile(model, file, { ...flags, onProgress: bar?.update }).finally(bar?.stop));
}
