import { quote } from "../core/errors.js";
import { plural } from "../core/words.js";
import { fold, missingTest, nameFinder, parentsOf } from "./cells.js";
import { type Inferred, inferColumn, numberColumn } from "./infer-column.js";
import { inferTarget } from "./labels.js";
import type { TableOptions } from "./options.js";
import { AbsentColumn, list, Problem } from "./problems.js";
import type { Sample } from "./records.js";
import type { Column, ColumnType, Schema } from "./schema.js";

const TYPE_NOTES: Record<ColumnType, string> = {
  number: "Numbers",
  boolean: "True or false",
  category: "Categories",
  text: "Free text",
  date: "Dates and times, read as days since 1970, month, weekday and hour",
  unknown: "Empty so far",
  ignored: "Left out",
};

/** The flag that names each column. In an input with no header, a named column may yet appear. */
function namedColumns(sample: Sample, closed: boolean, options: TableOptions): Map<string, string> {
  const find = nameFinder([...sample.keys()]);
  const flags = new Map<string, string>();
  for (const option of ["target", "weight", "by", "drop", "categorical", "numeric", "text"] as const) {
    for (const given of [options[option] ?? []].flat()) {
      const name = find(given);
      const mayAppear = !closed && Array.isArray(options[option]);
      if (name === undefined && !mayAppear)
        throw new AbsentColumn(`--${option} ${quote(given)} is not a column`, sample.keys());
      const earlier = flags.get(name ?? given);
      if (earlier === undefined) flags.set(name ?? given, option);
      else if (earlier !== option && !(option === "categorical" && (earlier === "target" || earlier === "by"))) {
        throw new Problem(`--${earlier} and --${option} both name ${quote(given)}. Choose one.`);
      }
    }
  }
  for (const given of options.keep ?? []) {
    const name = find(given) ?? given;
    if (!flags.has(name)) flags.set(name, "drop");
  }
  return flags;
}

/** Lets a flag that names an object or an array reach the fields in it, and remarks on one that names nothing. */
function spreadFlags(sample: Sample, flags: Map<string, string>, notes: Set<string>): void {
  const absent = new Map([...flags].filter(([name]) => !sample.has(name)).map((entry) => [fold(entry[0]), entry]));
  if (absent.size === 0) return;
  const unmet = new Set(absent.values());
  for (const name of sample.keys()) {
    const parent = parentsOf(fold(name))
      .map((path) => absent.get(path))
      .findLast(Boolean);
    if (parent === undefined) continue;
    unmet.delete(parent);
    if (!flags.has(name)) flags.set(name, parent[1]);
    // A dropped parent stays in the schema, for the fields that it gains later.
    if (parent[1] !== "drop") flags.delete(parent[0]);
  }
  for (const [name] of unmet) notes.add(`No field is named ${quote(name)} in the first rows. Check its spelling.`);
}

/** Takes an inferred column into a schema, and its remark into the notes. */
export function adopt({ remark, ...column }: Inferred, notes: Set<string>): Column {
  if (remark !== undefined) notes.add(`Column ${quote(column.name)} ${remark}.`);
  return column;
}

export function holdsWords(column: Column): boolean {
  return column.type === "category" || column.type === "text";
}

function describeTask({ task, positive, negative, classes = [], classCodes }: Schema): string {
  if (task === "regression") return "regression";
  if (task === "multiclass") {
    const other = classCodes ? " (pass --task regression if they are amounts)" : "";
    return `multiclass, with the classes ${list(classes)} in the first rows${other}`;
  }
  if (positive === undefined) {
    const first = negative === undefined ? "the first value" : quote(negative);
    return `binary, with ${first} as negative and any other value as positive (set --positive to choose)`;
  }
  return `binary, with ${quote(positive)} as positive${negative === undefined ? "" : ` and ${quote(negative)} as negative`}`;
}

export function describe(schema: Schema): string[] {
  const notes = schema.target === undefined ? [] : [`Target ${quote(schema.target)}: ${describeTask(schema)}.`];
  if (schema.sparse) return [...notes, "LIBSVM features are numbers, and an absent index is 0."];
  for (const [type, title] of Object.entries(TYPE_NOTES)) {
    const names = schema.columns.filter((column) => column.type === type).map((column) => column.name);
    if (names.length > 0) notes.push(`${title} (${plural(names.length, "column")}): ${list(names)}.`);
  }
  return notes;
}

/** Infers a schema from the options and the first rows. */
export function inferSchema(sample: Sample, closed: boolean, options: TableOptions, notes: Set<string>): Schema {
  const flags = namedColumns(sample, closed, options);
  if (!closed) spreadFlags(sample, flags, notes);
  const isMissing = missingTest(options.missing);
  const schema: Schema = { columns: [] };
  if (options.numbersOnly) schema.numbersOnly = true;
  if (options.missing?.length) schema.missing = [...options.missing];
  for (const name of new Set([...sample.keys(), ...flags.keys()])) {
    const flag = flags.get(name);
    const cells = sample.get(name)?.filter((cell) => !isMissing(cell)) ?? [];
    if (flag === "target" || flag === "weight" || flag === "by") schema[flag] = name;
    else if (flag === "drop") schema.columns.push({ name, type: "ignored" });
    else if (flag === "categorical") schema.columns.push({ name, type: "category" });
    else if (flag === "text") schema.columns.push({ name, type: "text" });
    else schema.columns.push(adopt(flag ? numberColumn(name, cells) : inferColumn(name, cells, options), notes));
  }
  if (schema.target !== undefined)
    Object.assign(
      schema,
      inferTarget(schema.target, sample.get(schema.target)?.filter((cell) => !isMissing(cell)) ?? [], options, notes),
    );
  const words = options.numbersOnly ? schema.columns.filter(holdsWords).map((column) => column.name) : [];
  if (words.length > 0) {
    throw new Problem(
      `${list(words)} ${words.length > 1 ? "hold" : "holds"} words, and this model takes only numbers. ` +
        "Leave out --optimizer to use the adaptive model, or pass --categorical or --drop.",
    );
  }
  return schema;
}
