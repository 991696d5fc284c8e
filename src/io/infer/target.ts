import { quote } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import { classKey, className, MOST_CLASSES, PAIRS } from "../cells/labels.js";
import { plainNumber, writtenNumber } from "../cells/numbers.js";
import { fold, memoized, tally } from "../cells/spelling.js";
import type { Notes } from "../notes.js";
import type { TableOptions } from "../options.js";
import { list, ReadError } from "../problems.js";
import type { Schema, Task } from "../schema.js";
import { holdsNumbers } from "./column.js";

const NEGATION = /^(?:no|not|non|un)(?:[-_ ]|$)|^(?:normal|none|negative)$/;
const CLASS_NAME = /(?:^|[^a-z])(?:class|category|species|digit)(?:[^a-z]|$)/i;
const MOST_CODES = 30;

type Target = Pick<Schema, "task" | "positive" | "negative" | "classes" | "classCodes">;

/** Numbers by value, negations before other words, and those in the order of their characters. */
function compareClasses(a: string, b: string): number {
  const [first, second] = [fold(a), fold(b)];
  const negates = (word: string, other: string): number =>
    Number(NEGATION.test(word) || ["no", "not", "non", "un"].some((prefix) => word === prefix + other));
  const gap = plainNumber(a) - plainNumber(b);
  return gap || negates(second, first) - negates(first, second) || (first < second ? -1 : Number(first > second));
}

/** Whether some value is much rarer than one on each side of it, which counts seldom are. */
function hasValley(frequencies: readonly number[]): boolean {
  return frequencies.some((frequency, at) => {
    const sides = Math.min(Math.max(0, ...frequencies.slice(0, at)), Math.max(0, ...frequencies.slice(at + 1)));
    return sides >= 20 && 3 * frequency < sides;
  });
}

/**
 * Whether whole numbers count rare events, as claims do: mostly 0, at most half as often 1, and seldom more. Beside a
 * 2, a few may lie further out. `counts` says how often each came.
 */
export function looksLikeCounts(name: string, counts: ReadonlyMap<number, number>): boolean {
  const [zeros, ones, twos, threes] = [0, 1, 2, 3].map((value) => counts.get(value) ?? 0);
  const more = [...counts.values()].reduce((sum, count) => sum + count, 0) - zeros - ones;
  if (CLASS_NAME.test(name) || ![...counts.keys()].every((value) => Number.isInteger(value) && value >= 0))
    return false;
  return twos + threes > 0 && 2 * ones <= zeros && more <= ones && 20 * more <= zeros;
}

/**
 * Class codes are a few whole numbers that start near 0 and leave few gaps. Counts are too, but they
 * have one peak and their largest values are rare.
 */
function looksLikeCodes(name: string, values: readonly number[]): boolean {
  const counts = tally(values);
  if (counts.size > MOST_CODES || 2 * counts.size > values.length) return false;
  if (CLASS_NAME.test(name)) return true;
  const codes = [...counts.keys()].sort((a, b) => a - b);
  if (Math.abs(codes[0]) > 1 || codes[codes.length - 1] - codes[0] >= 1.25 * codes.length) return false;
  const frequencies = codes.map((code) => counts.get(code) as number);
  const thinTail = codes.length > 3 && 5 * frequencies[codes.length - 1] < Math.max(...frequencies);
  return !thinTail || hasValley(frequencies);
}

/** Whether all but one cell in a hundred is one of a usual pair, so that the rest are likelier slips than classes. */
function isNearlyPair(cells: readonly string[]): boolean {
  const counts = tally(cells.map(memoized(classKey)));
  return PAIRS.some(([no, yes]) => {
    const [noes, yeses] = [counts.get(no) ?? 0, counts.get(yes) ?? 0];
    const others = cells.length - noes - yeses;
    return 100 * others <= cells.length && 5 * others < Math.min(noes, yeses);
  });
}

/** Whether the cells stand class by class, so that later rows may hold classes that these lack. */
export function looksSorted(cells: readonly string[]): boolean {
  const runs = cells.filter((cell, index) => cell !== cells[index - 1]);
  return runs.length <= MOST_CODES && new Set(runs).size === runs.length;
}

function numericTask(name: string, values: readonly number[]): Task {
  if (!values.every(Number.isInteger)) return "regression";
  const distinct = [...new Set(values)];
  if (distinct.length > 2) return looksLikeCodes(name, values) ? "multiclass" : "regression";
  const repeated = distinct.length === 2 && values.length >= 4;
  return repeated || distinct.every((value) => Math.abs(value) <= 1) ? "binary" : "regression";
}

function wordTask(name: string, cells: readonly string[]): Task {
  const { size } = new Set(cells.map(classKey));
  if (size > MOST_CLASSES && 2 * size > cells.length) {
    throw new ReadError(
      "too-many-classes",
      phrase`the target has ${size} different values in ${cells.length} rows, such as ${quote(cells[0])}. Check ${setting("target")}, or use ${setting("task", "multiclass")} if these are classes.`,
      { field: name },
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
      const message = phrase`${setting("positive")} ${quote(chosen)} is not among the classes, ${list(keys.map(spelling))}.`;
      throw new ReadError("absent-class", message, { field: name });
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
export function inferTarget(name: string, cells: readonly string[], options: TableOptions, notes: Notes): Target {
  const declared = options.categorical?.some((column) => fold(column) === fold(name));
  const numbers = !declared && holdsNumbers(cells) ? cells.filter((cell) => writtenNumber(cell)) : [];
  // A number and a word, such as "0" and "fraud", are two classes.
  const numeric = numbers.length === cells.length || new Set(cells).size > 2 ? numbers : [];
  let task = options.task ?? (options.positive === undefined ? undefined : "binary");
  const inferred = task === undefined;
  if (task === undefined && cells.length === 0) {
    const message = phrase`the target has no value in the first rows. Check ${setting("target")}, or set ${setting("task")}.`;
    throw new ReadError("empty-target", message, { field: name });
  }
  const values = numeric.map((cell) => plainNumber(className(cell).replace(/^0+(?=\d)/, "")));
  if (looksLikeCounts(name, tally(values))) task ??= "regression";
  if (isNearlyPair(cells)) task ??= "binary";
  task ??= numeric.length > 0 ? numericTask(name, values) : wordTask(name, cells);
  if (task === "regression") {
    const few = inferred && new Set(numeric).size <= MOST_CODES && numeric.every((cell) => /^-?\d+$/.test(cell));
    if (few) {
      const message = phrase`The target's few whole numbers are read as amounts. If they are classes, use ${setting("task", "multiclass")}.`;
      notes.add("few-amounts", message, name);
    }
    return { task };
  }
  const labels = inferred && numeric.length > 0 ? numeric : cells;
  if (task === "binary") return { task, ...binaryTarget(name, labels, options.positive) };
  const classes = [...new Set(labels.map(className))].sort(compareClasses);
  return inferred && numeric.length > 0 ? { task, classes, classCodes: true } : { task, classes };
}
