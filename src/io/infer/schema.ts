import { quote } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import { plural } from "../../core/words.js";
import { tooManyFields } from "../cells/binder.js";
import { isUsuallyMissing, Missing } from "../cells/missing.js";
import { fold, nameFinder, parentsOf } from "../cells/spelling.js";
import type { Sample, Survey } from "../cells/survey.js";
import type { Notes } from "../notes.js";
import type { TableOptions } from "../options.js";
import { absentColumn, list, ReadError } from "../problems.js";
import { MAX_COLUMNS, type Schema } from "../schema.js";
import { adopt, holdsWords, type Inferred, inferColumn, numberColumn, withDateOrder } from "./column.js";
import { noteSentinels } from "./sentinels.js";
import { inferTarget } from "./target.js";

const NAMING = ["target", "weight", "by", "drop", "categorical", "numeric", "text"] as const;
const SHORT_CODE = /^[A-Z]{2,5}$/;

/** The option that names each column. */
type Naming = Map<string, (typeof NAMING)[number]>;

/** In an input with no header, a named column may yet appear. */
function namedColumns({ sample, closed }: Survey, options: TableOptions): Naming {
  const find = nameFinder([...sample.keys()]);
  const naming: Naming = new Map();
  for (const option of NAMING) {
    for (const given of [options[option] ?? []].flat()) {
      const name = find(given);
      const mayAppear = !closed && Array.isArray(options[option]);
      if (name === undefined && !mayAppear) {
        throw absentColumn(phrase`${setting(option)} ${quote(given)} is not a column`, sample.keys());
      }
      const earlier = naming.get(name ?? given);
      if (earlier === undefined) naming.set(name ?? given, option);
      else if (earlier !== option && !(option === "categorical" && (earlier === "target" || earlier === "by"))) {
        const message = phrase`${setting(earlier)} and ${setting(option)} both name ${quote(given)}. Choose one.`;
        throw new ReadError("conflicting-options", message);
      }
    }
  }
  for (const given of options.keep ?? []) {
    const name = find(given) ?? given;
    if (!naming.has(name)) naming.set(name, "drop");
  }
  return naming;
}

/** Lets an option that names an object or an array reach the fields in it, and remarks on one that names nothing. */
function spreadNaming(sample: Sample, naming: Naming, notes: Notes): void {
  const absent = new Map([...naming].filter(([name]) => !sample.has(name)).map((entry) => [fold(entry[0]), entry]));
  if (absent.size === 0) return;
  const unmet = new Set(absent.values());
  for (const name of sample.keys()) {
    const parent = parentsOf(fold(name))
      .map((path) => absent.get(path))
      .findLast(Boolean);
    if (parent === undefined) continue;
    unmet.delete(parent);
    if (!naming.has(name)) naming.set(name, parent[1]);
    // A dropped parent stays in the schema, for the fields that it gains later.
    if (parent[1] !== "drop") naming.delete(parent[0]);
  }
  for (const [name] of unmet) {
    notes.add("absent-fields", `No field is named ${quote(name)} in the first rows. Check its spelling.`, name);
  }
}

/** A file that states its types has its own way to leave a value out, so "NA" among its words is a word. */
function statesMissingWords({ sample, declared }: Survey): boolean {
  return [...(declared ?? [])].some(([name, { type, values = sample.get(name) }]) => {
    return (type === "category" || type === "string") && values?.some(isUsuallyMissing);
  });
}

function targetOf(
  name: string,
  { sample, declared }: Survey,
  missing: Missing,
  options: TableOptions,
  notes: Notes,
): Partial<Schema> {
  const { type, values: classes = [], amounts } = declared?.get(name) ?? {};
  const asWords = { ...options, categorical: [name] };
  const words = missing.words([...classes, ...(sample.get(name) ?? [])]);
  if (type === "category" || type === "string") {
    const task = options.task ?? (classes.length > 2 && options.positive === undefined ? "multiclass" : undefined);
    return inferTarget(name, words, { ...asWords, task }, notes);
  }
  const isAmount = amounts && options.positive === undefined && !options.categorical?.map(fold).includes(fold(name));
  const task = options.task ?? (isAmount ? "regression" : undefined);
  const values = missing.values(sample.get(name));
  const target = inferTarget(name, values.length > 0 ? values : words, { ...options, task }, notes);
  return target.task === "regression" || words.length === values.length
    ? target
    : inferTarget(name, words, asWords, notes);
}

/** "NA" among codes such as "EU" and "APAC" is likely one of them. */
function noteMissingCode(name: string, cells: readonly string[], missing: Missing, notes: Notes): void {
  const count = cells.filter((cell) => cell === "NA").length;
  if (count === 0 || !missing.word("NA") || missing.declared("NA")) return;
  if (!missing.words(cells).every((cell) => SHORT_CODE.test(cell))) return;
  const message = phrase`Column ${quote(name)} is "NA" in ${count} of the first ${plural(cells.length, "row")}, which counts as missing. If that is a category, use ${setting("defaultMissing", false)}.`;
  notes.add("missing-category", message, name);
}

function refuseWords({ columns }: Schema): void {
  const words = columns.filter(holdsWords).map((column) => column.name);
  if (words.length === 0) return;
  throw new ReadError(
    "numbers-only",
    phrase`${list(words)} ${words.length > 1 ? "hold" : "holds"} words, and this model takes only numbers. Leave out ${setting("optimizer")} to use the adaptive model, or use ${setting("categorical", words)} or ${setting("drop", words)}.`,
  );
}

/** Infers a schema from the options and the first rows. */
export function inferSchema(survey: Survey, options: TableOptions, notes: Notes): Schema {
  const { sample, closed, declared } = survey;
  if (sample.size > MAX_COLUMNS) throw tooManyFields([...sample.keys()][MAX_COLUMNS]);
  const naming = namedColumns(survey, options);
  if (!closed) spreadNaming(sample, naming, notes);
  const schema: Schema = { columns: [] };
  if (options.numbersOnly) schema.numbersOnly = true;
  if (options.missing?.length) schema.missing = [...options.missing];
  if (options.defaultMissing === false || statesMissingWords(survey)) schema.defaultMissing = false;
  const missing = new Missing({ schema });
  const numbers: Sample = new Map();
  const columns: Inferred[] = [];
  for (const name of new Set([...sample.keys(), ...naming.keys()])) {
    const option = naming.get(name);
    if (option === "target" || option === "weight" || option === "by") schema[option] = name;
    else if (option === "drop") columns.push({ name, type: "ignored" });
    else if (option === "categorical") columns.push({ name, type: "category" });
    else if (option === "text") columns.push({ name, type: "text" });
    else {
      const cells = missing.values(sample.get(name));
      const column = option ? numberColumn(name, cells) : inferColumn(name, cells, options, declared?.get(name));
      columns.push(column);
      if (column.type === "number") numbers.set(name, cells);
      if (column.type === "category") noteMissingCode(name, sample.get(name) ?? [], missing, notes);
    }
  }
  schema.columns = columns.map((column) => adopt(withDateOrder(column, columns), notes));
  if (schema.target !== undefined) {
    Object.assign(schema, targetOf(schema.target, survey, missing, options, notes));
    if (schema.task === "regression") numbers.set(schema.target, missing.values(sample.get(schema.target)));
  }
  if (options.numbersOnly) refuseWords(schema);
  noteSentinels(numbers, notes);
  return schema;
}
