import type { Command } from "commander";
import { addReadingFlags, choice, examples, list, number } from "./flags.js";
import type { ForecastFlags } from "./run-forecast.js";

const step = (text: string): string | number => (/[a-z]{2}/i.test(text) ? text : number(text));
const seasons = (text: string): number[] => (text === "none" ? [] : list(text).map(number));

export function addForecastCommand(program: Command): void {
  const command = program
    .command("forecast")
    .summary("forecast the next steps of each series in a file")
    .description(
      "Writes the next steps of each series as CSV, with intervals, and says how far off such forecasts were.",
    )
    .argument("[file]", 'as for learn; "-" or none for standard input')
    .optionsGroup("Columns:")
    .option("--time <columns>", "the column of dates, times or step numbers, or several, as in year,month")
    .option("--target <column>", "the column to forecast")
    .option("--by <column>", "forecast a series for each value of this column")
    .option("--known-ahead <columns>", "columns known in advance (default: those in last rows with no target)", list)
    .option("--drop <columns>", "columns to leave out, separated by commas", list)
    .option("--categorical <columns>", "columns of categories, even if they look like numbers", list)
    .option("--numeric <columns>", "columns of numbers, even if they look like codes", list)
    .addOption(
      choice("--aggregate <how>", "gather the rows of each step, as for a list of orders", ["sum", "mean", "count"]),
    )
    .optionsGroup("Forecast:")
    .option("--horizon <steps>", "how many steps ahead", number)
    .option("--level <share>", "the coverage of the intervals (default: 0.9)", number)
    .option("--quantiles <shares>", "add these quantiles, such as 0.5,0.95", (text) => list(text).map(number))
    .option("--total <steps>", "write the total of the next so many steps, in place of each step", number)
    .option("--sum", "with --by, write the steps of the sum over all series too")
    .option("--step <length>", 'such as "15 minutes", "business day" or "month" (default: inferred)', step)
    .option("--seasons <steps>", 'the lengths of the cycles, such as 24,168, or "none" (default: inferred)', seasons)
    .option("--time-zone <name>", "the zone whose clock the series follows, such as Europe/Paris")
    .optionsGroup("Keeping:")
    .option("--save <model>", "save what was learned")
    .option("--load <model>", "go on from a saved model, with later rows")
    .addOption(choice("--overlap <how>", "with --aggregate, for rows that the model may have had", ["add", "replace"]))
    .optionsGroup("Output:")
    .option("--json", "print the forecasts and their past errors as JSON")
    .option("--report <html>", "write a page of charts that opens offline");
  addReadingFlags(command)
    .addHelpText(
      "after",
      examples(
        "online-newton forecast sales.csv --time date --target sold --horizon 14 > next.csv",
        "online-newton forecast sales.csv --time date --target sold --horizon 14 --by shop --report next.html",
        "online-newton forecast orders.csv --time placed --target units --by item --aggregate sum --total 7 --quantiles 0.95",
        "online-newton forecast today.csv --load model.json --save model.json",
      ),
    )
    .action(async (file: string | undefined, flags: ForecastFlags) => {
      const { runForecast } = await import("./run-forecast.js");
      await runForecast(file, flags);
    });
}
