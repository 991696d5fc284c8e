import { quote } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import { plural } from "../../core/words.js";
import { BadRow } from "../problems.js";
import type { Context } from "./context.js";
import type { CellReader } from "./field.js";
import { isPunctuation } from "./missing.js";
import { notePunctuation } from "./number-styles.js";
import { plainNumber, writtenNumber } from "./numbers.js";
import { asMissing } from "./remedies.js";
import { fold, memoized, ownText } from "./spelling.js";

export const MOST_CLASSES = 100;

/** Negative and positive spellings. */
export const PAIRS: readonly (readonly string[])[] = [
  ["0", "1"],
  ["-1", "1"],
  ["false", "true"],
  ["no", "yes"],
  ["n", "y"],
  ["f", "t"],
  ["negative", "positive"],
  ["failure", "success"],
];

/** A class's name. "1.0" and "+1" are "1", while "007" stays as it is. */
export function className(cell: string): string {
  const value = /^0\d|\d{16}/.test(cell) ? Number.NaN : plainNumber(cell.replace(/,0{1,2}$/, ""));
  return Number.isNaN(value) ? ownText(cell) : String(value);
}

/** What the spellings of one class of a binary target have in common. */
export function classKey(cell: string): string {
  return fold(className(cell));
}

function isNumeral(name: string | undefined): boolean {
  return name !== undefined && !Number.isNaN(plainNumber(name));
}

/** 1 for the positive class and 0 for the negative. A class that the schema lacks is the first other value. */
function binaryReader({ schema, draft, options, notes }: Context, column: string): CellReader {
  const known = memoized((cell) => {
    const [positive, negative] = [schema.positive, schema.negative].map((name) => name && classKey(name));
    return classKey(cell) === positive ? 1 : classKey(cell) === negative ? 0 : undefined;
  });
  return (cell) => {
    const label = known(cell);
    if (label !== undefined) return label;
    const { positive, negative } = schema;
    if (isPunctuation(cell) && isNumeral(positive ?? negative)) return notePunctuation(notes, column);
    if (positive !== undefined && negative !== undefined) {
      const amounts = writtenNumber(cell) && isNumeral(positive) && isNumeral(negative);
      const tasks = phrase`${setting("task", "multiclass")}${amounts ? phrase` or ${setting("task", "regression")}` : ""}`;
      const instead = options.positive === undefined ? "" : phrase` in place of ${setting("positive")}`;
      throw new BadRow(
        "third-class",
        `${quote(cell)} is a third value in a target that has ${quote(negative)} and ${quote(positive)}`,
        ["Fix the cell", options.schema ? phrase`learn a new model with ${tasks}` : phrase`use ${tasks}${instead}`],
        column,
      );
    }
    const soundsPositive = positive === undefined && PAIRS.some(([, yes]) => yes === classKey(cell));
    const side = negative !== undefined || soundsPositive ? "positive" : "negative";
    draft.lessons.push(() => {
      schema[side] = className(cell);
      draft.report({ kind: "class", side, name: className(cell) });
      notes.add("second-class", `Took ${quote(cell)} as the ${side} class.`, column);
    });
    return Number(side === "positive");
  };
}

/** "a" and "A" may be two classes or a slip, so they stay apart and the user is told once. */
function multiclassReader({ schema, draft, options, notes }: Context, column: string): CellReader {
  const spellings = new Map<string, string>();
  let told = false;
  const remark = (name: string): void => {
    const twin = spellings.get(fold(name));
    if (twin === undefined && spellings.size < MOST_CLASSES) spellings.set(fold(name), name);
    if (told || twin === undefined || twin === name) return;
    told = true;
    const message = `The target holds ${quote(twin)} and ${quote(name)}, which count as different classes.`;
    notes.add("letter-case", message, column);
  };
  schema.classes?.forEach(remark);
  const nameOf = memoized((cell) => {
    const name = className(cell);
    remark(name);
    if (!schema.classCodes || /^-?\d+$/.test(name)) return name;
    const task = setting("task", writtenNumber(cell) ? "regression" : "multiclass");
    const remedies = [
      "Fix the cell",
      ...asMissing(cell),
      phrase`${options.schema ? "learn a new model with" : "use"} ${task}`,
    ];
    throw new BadRow("not-a-class", `${quote(cell)} is not a whole number like the other classes`, remedies, column);
  });
  return (cell) =>
    schema.classCodes && isPunctuation(cell) ? notePunctuation(notes, column) : draft.wordCode(nameOf(cell));
}

/** Reads a target of classes. Among words, a missing one such as "NA" could be a class, so those are counted. */
export function classReader(context: Context, column: string): CellReader {
  const { schema, draft, missing, missingLabels } = context;
  const read = (schema.task === "binary" ? binaryReader : multiclassReader)(context, column);
  const numerals = schema.classCodes || isNumeral(schema.positive ?? schema.negative);
  return (cell) => {
    if (!missing.word(cell)) return read(cell);
    if (!numerals && !missing.declared(cell)) {
      draft.lessons.push(() => missingLabels.set(cell, (missingLabels.get(cell) ?? 0) + 1));
    }
    return Number.NaN;
  };
}

/** Tells, once the input has ended, how many rows had such a word for a class. */
export function noteMissingLabels({ schema, options, notes, missingLabels }: Context): void {
  if (missingLabels.size === 0) return;
  const counts = [...missingLabels].map(([cell, count]) => `${quote(cell)} in ${plural(count, "row")}`).join(" and ");
  const remedy = phrase`${options.schema ? "learn a new model with" : "use"} ${setting("defaultMissing", false)}`;
  const message = phrase`The target is ${counts}, which counts as missing. If that is a class, ${remedy}.`;
  notes.add("missing-labels", message, schema.target);
}
