import { type Command, InvalidArgumentError, Option } from "commander";
import { printable } from "../core/errors.js";
import { FORMATS } from "../io/options.js";

/** `Number` alone would read "" as 0 and "0x10" as 16. */
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

export function number(text: string): number {
  if (!DECIMAL.test(text)) throw new InvalidArgumentError("It is not a number.");
  return Number(text);
}

/** Names separated by commas, where `\,` is a comma within a name. The flag may be repeated. */
export function list(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(/(?<!\\),/).map((name) => name.replaceAll("\\,", ",").trim())];
}

/** Numbers separated by commas. The flag may be repeated. */
export function numbers(text: string, earlier: readonly number[] = []): number[] {
  const items = list(text);
  if (!items.every((item) => DECIMAL.test(item))) {
    throw new InvalidArgumentError("It is not a list of numbers, such as 0.1,0.5,0.9.");
  }
  return [...earlier, ...items.map(Number)];
}

export function choice(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices);
}

/** The flags that say what a table's columns mean. Their names are those of `openTable`'s options. */
export function addColumnFlags(command: Command): Command {
  return command
    .optionsGroup("Columns (inferred from the first rows unless given):")
    .option("--target <column>", "the column to predict")
    .addOption(choice("--task <task>", "what kind of target it is", ["binary", "multiclass", "regression"]))
    .option("--positive <label>", "the positive class of a binary target")
    .option("--drop <columns>", "columns to leave out, separated by commas", list)
    .option("--categorical <columns>", "columns of categories, even if they look like numbers", list)
    .option("--numeric <columns>", "columns of numbers, even if they look like codes", list)
    .option("--text <columns>", "columns of free text, learned word by word", list)
    .option("--weight <column>", "the column of sample weights");
}

/** The flags that say how a file is written. Their names are those of `openTable`'s options. */
export function addReadingFlags(command: Command): Command {
  return command
    .optionsGroup("Reading:")
    .addOption(choice("--format <format>", "the input's format, if its name or first line misleads", FORMATS))
    .option("--delimiter <character>", 'the character between cells, "tab" or "spaces" (default: detected)')
    .option("--no-quotes", "quotes are characters like any other")
    .setOptionValue("quotes", undefined)
    .option("--encoding <name>", "such as windows-1252 or utf-16le (default: utf-8)")
    .option("--skip-rows <count>", "lines to pass over before the header", number)
    .option("--columns <names>", "the column names of a file with no header", list)
    .addOption(choice("--decimal <mark>", "the decimal mark, where the numbers leave it open", [".", ","]))
    .addOption(choice("--date-order <order>", "where the dates leave it open", ["dmy", "mdy", "ymd"]))
    .option("--missing <words>", "more spellings of a missing value", list)
    .option("--no-default-missing", '"NA", "null" and the like are categories or classes like any other')
    .setOptionValue("defaultMissing", undefined)
    .addOption(choice("--on-error <action>", "what a bad row does (default: stop)", ["stop", "skip"]));
}

/** The flags that choose among the models that need no tuning. Their names are those of `Settings`, and are unset unless given. */
export function addModelFlags(command: Command): Command {
  return command
    .addOption(choice("--model <kind>", "a linear model, or trees (default: adaptive)", ["adaptive", "boosted"]))
    .option("--no-drift", "the order of the rows means nothing, so follow no trend in it")
    .setOptionValue("drift", undefined);
}

export function addShuffleFlags(command: Command): Command {
  return command
    .option("--shuffle", "read the whole input, then learn it in a random order")
    .option("--no-shuffle", "keep the order even of a file that is sorted")
    .option("--seed <number>", "which order (default: 1)", number);
}

export function addPredictionFlags(command: Command): Command {
  return command
    .option("--keep <columns>", "columns to copy to the predictions, such as an ID", list)
    .addOption(choice("--output-format <format>", "the predictions' format", ["csv", "jsonl"]))
    .option("--level <share>", "the coverage of a regression's intervals (default: 0.9)", number);
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}

/** Commander takes whatever follows a flag as its value, so `--save --json` would write a file named "--json". */
export function refuseFlagsAsValues(command: Command, words: readonly string[]): void {
  const takesValue = (word: string): boolean => command.options.some(({ long, required }) => required && long === word);
  for (let i = 0; i < words.length && words[i] !== "--"; i++) {
    if (!takesValue(words[i])) continue;
    const [flag, value = ""] = [words[i], words[++i]];
    if (!/^(?:--[a-z][a-z-]*(?:=|$)|-h$)/.test(value)) continue;
    const remedy = `If that is the value, write ${flag}=${printable(value)}.`;
    command.error(`error: ${flag} needs a value, and is followed by ${printable(value)}. ${remedy}`);
  }
}
