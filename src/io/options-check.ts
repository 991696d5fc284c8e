import { COUNT, checkNumber, checkOptions, refuse } from "../core/check.js";
import { InputError, quote } from "../core/errors.js";
import { phrase, setting } from "../core/phrase.js";
import { fold } from "./cells/spelling.js";
import { FORMATS, type TableOptions } from "./options.js";
import { list } from "./problems.js";
import { DATE_ORDERS, DECIMALS, TASKS } from "./schema.js";

const CHOICES = {
  format: FORMATS,
  task: TASKS,
  decimal: DECIMALS,
  dateOrder: DATE_ORDERS,
  onError: ["stop", "skip"],
} as const;
const STRINGS = ["name", "delimiter", "encoding", "target", "positive", "weight", "by"] as const;
const LISTS = ["columns", "missing", "drop", "categorical", "numeric", "text", "keep"] as const;
const SWITCHES = ["quotes", "defaultMissing"] as const;
const OTHERS = ["skipRows", "schema", "numbersOnly", "live", "onSkip", "track", "resume"] as const;

export function checkTableOptions(options: TableOptions): void {
  const choices = Object.keys(CHOICES) as (keyof typeof CHOICES)[];
  checkOptions("openTable", options, [...STRINGS, ...choices, ...LISTS, ...SWITCHES, ...OTHERS]);
  for (const option of choices) {
    const [value, allowed]: [string | undefined, readonly string[]] = [options[option], CHOICES[option]];
    if (value !== undefined && !allowed.includes(value)) refuse(setting(option), value, `one of ${list(allowed)}`);
  }
  for (const option of STRINGS) {
    if (typeof (options[option] ?? "") !== "string") refuse(setting(option), options[option], "a string");
  }
  for (const option of LISTS) {
    const value = options[option] ?? [];
    if (!Array.isArray(value) || value.some((item) => typeof item !== "string")) {
      refuse(setting(option), value, "an array of strings");
    }
  }
  for (const option of SWITCHES) {
    if (typeof (options[option] ?? true) !== "boolean") refuse(setting(option), options[option], "true or false");
  }
  checkNumber(setting("skipRows"), options.skipRows ?? 0, COUNT);
  if (options.positive !== undefined && (options.task ?? "binary") !== "binary") {
    const message = phrase`${setting("positive")} belongs to a binary task, not to ${setting("task", options.task)}.`;
    throw new InputError(message, { code: "conflicting-options" });
  }
  for (const option of ["target", "task", "positive", "weight", "by"] as const) {
    const [given, saved] = [options[option], options.schema?.[option]];
    if (options.schema === undefined || given === undefined || (saved !== undefined && fold(given) === fold(saved)))
      continue;
    const learned = saved === undefined ? "none" : quote(saved);
    throw new InputError(
      phrase`${setting(option)} is ${quote(given)}, but the model was learned with ${learned}. Leave it out.`,
      { code: "conflicting-options" },
    );
  }
}
