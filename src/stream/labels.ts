import { quote } from "../core/errors.js";
import { fold, memoized, ownText, tally } from "./cells.js";
import { holdsNumbers } from "./infer-column.js";
import { plainNumber, writtenNumber } from "./numbers.js";
import type { TableOptions } from "./options.js";
import { list, Problem } from "./problems.js";
import type { Schema, Task } from "./schema.js";

/** Negative and positive spellings. */
const PAIRS = [
  ["0", "1"],
  ["-1", "1"],
  ["false", "true"],
  ["no", "yes"],
  ["n", "y"],
  ["f", "t"],
  ["negative", "positive"],
  ["failure", "success"],
];
const NEGATION = /^(?:no|not|non|un)(?:[-_ ]|$)|^(?:normal|none|negative)$/;
const CLASS_NAME = /(?:^|[^a-z])(?:class|label|category|species|digit)(?:[^a-z]|$)/i;
const MOST_CODES = 30;
const MOST_CLASSES = 100;

type Target = Pick<Schema, "task" | "positive" | "negative" | "classes" | "classCodes">;

/** A class's name. "1.0" and "+1" are "1", while "007" stays as it is. */
export function className(cell: string): string {
  const value = /^0\d|\d{16}/.test(cell) ? Number.NaN : plainNumber(cell.replace(/,0{1,2}$/, ""));
  return Number.isNaN(value) ? ownText(cell) : String(value);
}

function classKey(cell: string): string {
  return fold(className(cell));
}

/** Numbers by value, negations before other words, and those in the order of their characters. */
function compareClasses(a: string, b: string): number {
  const [first, second] = [fold(a), fold(b)];
  const negates = (word: string, other: string): number =>
    Number(NEGATION.test(word) || ["no", "not", "non", "un"].some((prefix) => word === prefix + other));
  const gap = plainNumber(a) - plainNumber(b);
  return gap || negates(second, first) - negates(first, second) || (first < second ? -1 : Number(first > second));
}

/**
 * Class codes are a few whole numbers that start near 0 and leave few gaps. Counts are too, but their
 * largest values are rare.
 */
function looksLikeCodes(name: string, values: readonly number[]): boolean {
  const counts = tally(values);
  if (counts.size > MOST_CODES || 2 * counts.size > values.length) return false;
  if (CLASS_NAME.test(name)) return true;
  const [least, most] = [Math.min(...counts.keys()), Math.max(...counts.keys())];
  const [commonest] = counts.values();
  const thinTail = (counts.get(most) as number) * 5 < (counts.size > 3 ? commonest : 0);
  return Math.abs(least) <= 1 && most - least < 1.25 * counts.size && !thinTail;
}

function numericTask(name: string, numbers: readonly string[]): Task {
  const values = numbers.map((cell) => plainNumber(className(cell).replace(/^0+(?=\d)/, "")));
  if (!values.every(Number.isInteger)) return "regression";
  const distinct = [...new Set(values)];
  if (distinct.length > 2) return looksLikeCodes(name, values) ? "multiclass" : "regression";
  const repeated = distinct.length === 2 && values.length >= 4;
  return repeated || distinct.every((value) => Math.abs(value) <= 1) ? "binary" : "regression";
}

function wordTask(name: string, cells: readonly string[]): Task {
  const { size } = new Set(cells.map(classKey));
  if (size > MOST_CLASSES && 2 * size > cells.length) {
    throw new Problem(
      `the target has ${size} different values in ${cells.length} rows, such as ${quote(cells[0])}. ` +
        "Check --target, or pass --task multiclass if these are classes.",
      name,
    );
  }
  return size > 2 ? "multiclass" : "binary";
}

function binaryTarget(name: string, cells: readonly string[], chosen: string | undefined): Target {
  // Beside the two commonest classes, any other is a bad row.
  const keys = [...tally(cells.map(classKey)).keys()];
  const spelling = (key: string): string => className(cells.find((cell) => classKey(cell) === key) ?? key);
  if (chosen !== undefined) {
    const others = keys.filter((key) => key !== classKey(chosen));
    if (keys.length > 1 && others.length === keys.length) {
      throw new Problem(`--positive ${quote(chosen)} is not among the classes, ${list(keys.map(spelling))}.`, name);
    }
    const positive = others.length < keys.length ? spelling(classKey(chosen)) : className(chosen);
    return others.length === 0 ? { positive } : { positive, negative: spelling(others[0]) };
  }
  const [first, second] = keys.slice(0, 2).map(spelling).sort(compareClasses);
  if (first === undefined) return {};
  if (second !== undefined) return { positive: second, negative: first };
  const pair = PAIRS.find((spellings) => spellings.includes(keys[0]));
  if (pair === undefined) return { negative: first };
  if (pair[0] === keys[0]) return { positive: pair[1], negative: first };
  return keys[0] === "1" ? { positive: first } : { positive: first, negative: pair[0] };
}

/** Infers the task and the classes from the target's cells that are not missing. */
export function inferTarget(name: string, cells: readonly string[], options: TableOptions): Target {
  const declared = options.categorical?.some((column) => fold(column) === fold(name));
  const numbers = !declared && holdsNumbers(cells) ? cells.filter((cell) => writtenNumber(cell)) : [];
  // A number and a word, such as "0" and "fraud", are two classes.
  const numeric = numbers.length === cells.length || new Set(cells).size > 2 ? numbers : [];
  let task = options.task ?? (options.positive === undefined ? undefined : "binary");
  const inferred = task === undefined;
  if (task === undefined && cells.length === 0) {
    throw new Problem("the target has no value in the first rows. Check --target, or set --task.", name);
  }
  task ??= numeric.length > 0 ? numericTask(name, numeric) : wordTask(name, cells);
  if (task === "regression") return { task };
  const labels = inferred && numeric.length > 0 ? numeric : cells;
  if (task === "binary") return { task, ...binaryTarget(name, labels, options.positive) };
  const classes = [...new Set(labels.map(className))].sort(compareClasses);
  return inferred && numeric.length > 0 ? { task, classes, classCodes: true } : { task, classes };
}

/** Returns a function from a cell to whether it is the positive class. It fills in a class that `schema` lacks. */
export function binaryReader(column: string, schema: Schema): (cell: string) => boolean {
  return memoized((cell) => {
    const key = classKey(cell);
    if (schema.positive !== undefined && key === classKey(schema.positive)) return true;
    schema.negative ??= className(cell);
    if (key === classKey(schema.negative)) return false;
    schema.positive ??= className(cell);
    if (key === classKey(schema.positive)) return true;
    const classes = `${quote(schema.negative)} and ${quote(schema.positive)}`;
    const regression = writtenNumber(cell) ? " or --task regression" : "";
    throw new Problem(
      `${quote(cell)} is a third value in a target that has ${classes}. Fix the cell, pass --task multiclass${regression}`,
      column,
    );
  });
}

/** Returns a function from a cell to its class. */
export function classReader(column: string, schema: Schema): (cell: string) => string {
  return memoized((cell) => {
    const name = className(cell);
    if (!schema.classCodes || /^-?\d+$/.test(name)) return name;
    throw new Problem(
      `${quote(cell)} is not a whole number like the other classes. Fix the cell, set --task multiclass or regression`,
      column,
    );
  });
}
