import type { Command } from "commander";
import { quote } from "../core/errors.js";
import { plural } from "../core/words.js";
import type { PredictOptions } from "../node/predict-file.js";
import { addPredictionFlags, addReadingFlags, examples, list, number, numbers } from "./flags.js";
import { remark, remarkOn } from "./print.js";

export function addPredictCommand(program: Command): void {
  const command = program
    .command("predict")
    .summary("write a saved model's prediction for each row of a file")
    .description("Writes a line for each row to standard output, with probabilities or an interval. Learns nothing.")
    .argument("<model>", "a file that learn saved")
    .argument("[file]", 'the rows, with or without the target; "-" or none for standard input')
    .optionsGroup("Model:")
    .option("--recent", "use the live model, for rows that directly follow the last one learned")
    .option("--threshold <probability>", "predict the positive class from this probability up", number)
    .optionsGroup("Output:")
    .option("--quantiles <shares>", "a column for each of a regression's quantiles, such as 0.1,0.5,0.9", numbers);
  addReadingFlags(addPredictionFlags(command))
    .option("--numeric <columns>", "take these numbers as they are, though their unit differs from the model's", list)
    .option("--categorical <columns>", 'take "Total" in these columns as a value, and not as a row of totals', list)
    .addHelpText(
      "after",
      examples(
        "online-newton predict model.json new.csv --keep id > scored.csv",
        "online-newton predict delays.json orders.csv --quantiles 0.1,0.5,0.9",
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
  let said = 0;
  let unlearned = 0;
  let unknown = 0;
  const table = await predictFile(model, file, {
    ...flags,
    // A live pipe may never end, so its notes cannot wait for that.
    onStart({ codedNotes: notes }): void {
      said = notes.length;
      notes.forEach(remark);
    },
    onUnlearnedKey(key, line): void {
      if (unlearned++ > 0) return;
      remark(`The key ${quote(key)}, on line ${line}, has no model. Such rows get empty cells.`);
    },
    onUnknownQuantile(quantile, line): void {
      if (unknown++ > 0) return;
      remark(
        `The model has learned too few rows to tell the quantile ${quantile} on line ${line}. Such cells are left empty.`,
      );
    },
    onChange: ({ message }) => remark(message),
    onProgress: bar?.update,
  }).finally(bar?.stop);
  remarkOn(table, said);
  if (unlearned > 1) remark(`${plural(unlearned, "row")} had a key with no model.`);
}
