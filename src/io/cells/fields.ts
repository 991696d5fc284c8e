import { quote } from "../../core/errors.js";
import { isSet, packSet } from "../../core/sets.js";
import { wordsOf } from "../../features/words.js";
import { adopt, holdsWords, inferColumn, TEXT_WORDS, withDateOrder } from "../infer/column.js";
import { BadRow } from "../problems.js";
import type { Column } from "../schema.js";
import { calendarReader } from "./calendar.js";
import type { Context } from "./context.js";
import { bounded } from "./draft.js";
import { type CellReader, Field, type Role } from "./field.js";
import { classReader } from "./labels.js";
import { asMissing, retyping } from "./remedies.js";
import { fold, memoized, ownText } from "./spelling.js";

const BOOLEANS = new Map(Object.entries({ true: 1, yes: 1, 1: 1, false: 0, no: 0, 0: 0 }));
/** A column with more categories than this holds IDs, and its later ones are not worth a lasting code. */
const MOST_LASTING_CATEGORIES = 1 << 14;

/** A field that adds its own features. */
function composite({ draft }: Context, name: string, add: (cell: string, exact?: number) => void): Field {
  return new Field(draft, "none", { name, isText: false }, (cell, exact) => {
    add(cell, exact);
    return Number.NaN;
  });
}

function numberField(context: Context, role: Role, name: string, cells: readonly string[], column?: Column): Field {
  const { draft, missing } = context;
  const { read, plain, doubtsPoints } = context.numbers.reader(name, cells, column);
  const parse: CellReader = (cell, exact) => {
    const value = missing.value(cell) ? Number.NaN : bounded(read(cell, exact), name);
    if (role !== "weight" || !(value < 0)) return value;
    throw new BadRow("negative-weight", `the weight ${quote(cell)} is negative`, ["Fix the cell"], name);
  };
  const shortcuts = { plain, doubtsPoints, codes: missing.codes, repeats: true };
  return new Field(draft, role, { name, isText: false }, parse, shortcuts);
}

function booleanField({ draft, missing, options }: Context, name: string): Field {
  const parse: CellReader = (cell) => {
    const value = missing.value(cell) ? Number.NaN : BOOLEANS.get(cell.toLowerCase());
    if (value !== undefined) return value;
    const remedies = ["Fix the cell", ...asMissing(cell), ...retyping(options, name, "categorical")];
    throw new BadRow("not-a-boolean", `${quote(cell)} is not true or false`, remedies, name);
  };
  return new Field(draft, "feature", { name, isText: false }, parse, { repeats: true });
}

/** A field of categories or keys. `spell` gives a cell's text, or undefined if it is missing. */
function wordField({ draft }: Context, role: Role, name: string, spell: (cell: string) => string | undefined): Field {
  const textOf = memoized(spell);
  let lasting = 0;
  const parse: CellReader = (cell) => {
    const text = textOf(cell);
    if (text === undefined) return Number.NaN;
    if (lasting === MOST_LASTING_CATEGORIES) return draft.textCode(text);
    const known = draft.block.words.length;
    const code = draft.wordCode(text);
    lasting += draft.block.words.length - known;
    return code;
  };
  return new Field(draft, role, { name, isText: true }, parse, { repeats: true });
}

/** Pandas writes the code 12 as 12.0 once its column has a gap. */
function categoryName(cell: string): string {
  return ownText(cell.replace(/^(-?\d+)\.0$/, "$1"));
}

function categoryOrWords(cell: string): string {
  const isText = !isSet(cell) && cell.split(/\s+/, TEXT_WORDS).length === TEXT_WORDS;
  return isText ? packSet(wordsOf(cell)) : categoryName(cell);
}

/** A column that has been empty takes its type from its first value in a good row. */
function unknownField(context: Context, column: Column): Field {
  const { schema, draft, missing, options, notes } = context;
  const { name } = column;
  let typed: Field | undefined;
  return composite(context, name, (cell, exact) => {
    if (column.type !== "unknown") return typed?.read(cell, exact);
    if (missing.value(cell)) {
      if (!context.lists(column)) draft.lessons.push(() => context.publish(column));
      return;
    }
    const alone = inferColumn(name, [cell], { ...options, numbersOnly: schema.numbersOnly });
    let inferred = withDateOrder(alone, schema.columns);
    if (schema.numbersOnly && holdsWords(inferred)) {
      const remedies = ["Fix the cell", ...retyping(options, name, "drop")];
      throw new BadRow("not-a-number", `${quote(cell)} is not a number`, remedies, name);
    }
    // A model learns which fields are text when it is made, so later text comes to it as sets of words.
    if (holdsWords(inferred)) inferred = { ...inferred, type: "category", words: true };
    const candidate = fieldFor(context, name, inferred, [cell]);
    candidate?.read(cell, exact);
    draft.lessons.push(() => {
      typed = candidate;
      const message = `Column ${quote(name)} has the type ${inferred.type}, from its first value, ${quote(cell)}.`;
      notes.add("late-column", message, name);
      context.publish(Object.assign(column, adopt(inferred, notes)));
    });
  });
}

function featureField(context: Context, column: Column, cells: readonly string[]): Field {
  const { draft, missing } = context;
  const { name, type } = column;
  if (type === "number") return numberField(context, "feature", name, cells, column);
  if (type === "boolean") return booleanField(context, name);
  if (type === "date") return composite(context, name, calendarReader(context, column, cells));
  if (type === "category") {
    const spell = column.words ? categoryOrWords : categoryName;
    return wordField(context, "feature", name, (cell) => (missing.word(cell) ? undefined : spell(cell)));
  }
  if (type !== "text") return unknownField(context, column);
  const parse: CellReader = (cell) => (missing.word(cell) ? Number.NaN : draft.textCode(ownText(cell)));
  return new Field(draft, "feature", { name, isText: true }, parse);
}

/**
 * The field of a feature column, or else of the target, weight or key. `cells` are its sampled values.
 * A column that is left out has none.
 */
export function fieldFor(
  context: Context,
  name: string,
  column: Column | undefined,
  cells: readonly string[],
): Field | undefined {
  const { schema, draft, options } = context;
  if (column !== undefined) return column.type === "ignored" ? undefined : featureField(context, column, cells);
  if (name === schema.weight) return numberField(context, "weight", name, cells);
  // Only a blank key is missing: "NA" may well be a region.
  if (name !== schema.target)
    return wordField(context, "key", name, (cell) => (cell === "" ? undefined : ownText(cell)));
  if (options.schema && options.drop?.some((dropped) => fold(dropped) === fold(name))) return undefined;
  if (schema.task === "regression") return numberField(context, "label", name, cells);
  const feature = { name, isText: schema.task === "multiclass" };
  return new Field(draft, "label", feature, classReader(context, name), { repeats: true });
}
