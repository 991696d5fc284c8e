import { quote } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import { plural } from "../../core/words.js";
import type { Notes } from "../notes.js";
import { list, type Wording } from "../problems.js";
import type { ColumnType, Schema } from "../schema.js";

const TYPE_TITLES: Record<ColumnType, string> = {
  number: "Numbers",
  boolean: "True or false",
  category: "Categories",
  text: "Free text",
  date: "Dates and times, read as days since 1970, month, weekday and hour",
  unknown: "Empty so far",
  ignored: "Left out",
};

function describeTask({ task, positive, negative, classes = [], classCodes }: Schema): Wording {
  if (task === "regression") return "regression";
  if (task === "multiclass") {
    const other = classCodes ? phrase` (use ${setting("task", "regression")} if they are amounts)` : "";
    return phrase`multiclass, with the classes ${list(classes)} in the first rows${other}`;
  }
  if (positive === undefined) {
    const first = negative === undefined ? "the first value" : quote(negative);
    return phrase`binary, with ${first} as negative and any other value as positive (set ${setting("positive")} to choose)`;
  }
  return `binary, with ${quote(positive)} as positive${negative === undefined ? "" : ` and ${quote(negative)} as negative`}`;
}

/** Tells the user what a new schema says. */
export function describe(schema: Schema, notes: Notes): void {
  const { target, columns } = schema;
  if (target !== undefined) notes.add("task", phrase`Target ${quote(target)}: ${describeTask(schema)}.`, target);
  if (schema.sparse) {
    notes.add("column-types", "LIBSVM features are numbers, and an absent index is 0.");
    return;
  }
  for (const [type, title] of Object.entries(TYPE_TITLES)) {
    const names = columns.filter((column) => column.type === type).map((column) => column.name);
    if (names.length > 0) notes.add("column-types", `${title} (${plural(names.length, "column")}): ${list(names)}.`);
  }
}
