import { quote } from "../core/errors.js";
import { calendarReader } from "./calendar.js";
import { fold, memoized, ownText } from "./cells.js";
import { surveyDates } from "./dates.js";
import { checkMagnitude, type Example } from "./example.js";
import { adopt, holdsWords } from "./infer.js";
import { inferColumn } from "./infer-column.js";
import { classKey, className, MOST_CLASSES } from "./labels.js";
import type { NumberStyles } from "./number-styles.js";
import { writtenNumber } from "./numbers.js";
import type { TableOptions } from "./options.js";
import { Problem } from "./problems.js";
import { type Field, IGNORED } from "./records.js";
import type { Column, Schema } from "./schema.js";

const BOOLEANS = new Map(Object.entries({ true: 1, yes: 1, 1: 1, false: 0, no: 0, 0: 0 }));

/** What every field of one table shares. */
export interface Context {
  readonly schema: Schema;
  readonly example: Example;
  readonly isMissing: (cell: string) => boolean;
  /** Whether a number, such as -999, stands for a missing value. */
  readonly hasMissingCode: boolean;
  readonly numbers: NumberStyles;
  readonly options: TableOptions;
  readonly notes: Set<string>;
}

function field(read: Field["read"]): Field {
  return { feature: undefined, doubtsPoints: false, read };
}

/** Advises flags that change a column's type, unless a saved schema has fixed it. */
function retyping({ options }: Context, flags: string): string {
  return options.schema ? "" : `, name the column in ${flags}`;
}

/** Whether a cell is the positive class. A class that the schema lacks is the first other value. */
function binaryReader({ schema, example, options, notes }: Context, column: string): (cell: string) => boolean {
  const known = memoized((cell) => {
    const [positive, negative] = [schema.positive, schema.negative].map((name) => name && classKey(name));
    return classKey(cell) === positive || (classKey(cell) === negative ? false : undefined);
  });
  return (cell) => {
    const label = known(cell);
    if (label !== undefined) return label;
    if (schema.positive !== undefined && schema.negative !== undefined) {
      const classes = `${quote(schema.negative)} and ${quote(schema.positive)}`;
      const tasks = writtenNumber(cell) ? "--task multiclass or --task regression" : "--task multiclass";
      const remedy = options.schema ? `learn a new model with ${tasks}` : `set ${tasks}`;
      throw new Problem(
        `${quote(cell)} is a third value in a target that has ${classes}. Fix the cell, ${remedy}`,
        column,
      );
    }
    const side = schema.negative === undefined ? "negative" : "positive";
    example.lessons.push(() => {
      schema[side] = className(cell);
      notes.add(`Took ${quote(cell)} as the ${side} class.`);
    });
    return side === "positive";
  };
}

/** "a" and "A" may be two classes or a slip, so they stay apart and the user is told once. */
function classReader({ schema, notes }: Context, column: string): (cell: string) => string {
  const spellings = new Map<string, string>();
  let told = false;
  const remark = (name: string): void => {
    const twin = spellings.get(fold(name));
    if (twin === undefined && spellings.size < MOST_CLASSES) spellings.set(fold(name), name);
    if (told || twin === undefined || twin === name) return;
    told = true;
    notes.add(`The target holds ${quote(twin)} and ${quote(name)}, which count as different classes.`);
  };
  schema.classes?.forEach(remark);
  return memoized((cell) => {
    const name = className(cell);
    remark(name);
    if (!schema.classCodes || /^-?\d+$/.test(name)) return name;
    throw new Problem(
      `${quote(cell)} is not a whole number like the other classes. Fix the cell, set --task multiclass or regression`,
      column,
    );
  });
}

function targetField(context: Context, name: string, cells: readonly string[]): Field {
  const { example, schema, options, isMissing } = context;
  if (options.schema && options.drop?.some((dropped) => fold(dropped) === fold(name))) return IGNORED;
  const read: (cell: string, exact?: number) => Example["label"] =
    schema.task === "regression"
      ? context.numbers.reader(name, cells).read
      : (schema.task === "binary" ? binaryReader : classReader)(context, name);
  return field((cell, exact) => {
    const label = isMissing(cell) ? undefined : read(cell, exact);
    if (typeof label === "number") checkMagnitude(label, name);
    example.label = label;
  });
}

function weightField({ example, numbers, isMissing }: Context, name: string, cells: readonly string[]): Field {
  const { read } = numbers.reader(name, cells);
  return field((cell, exact) => {
    const weight = isMissing(cell) ? Number.NaN : read(cell, exact);
    if (weight < 0) throw new Problem(`the weight ${quote(cell)} is negative. Fix the cell`, name);
    checkMagnitude(weight, name);
    example.weight = weight;
  });
}

/** Only a blank key is missing: "NA" may well be a region. */
function keyField({ example }: Context, name: string): Field {
  const key = memoized(ownText);
  return field((cell) => {
    if (cell === "") return;
    example.key = key(cell);
    example.add(name, Number.NaN, example.key);
  });
}

function readBoolean(context: Context, column: string, cell: string): number {
  const value = BOOLEANS.get(cell.toLowerCase());
  if (value !== undefined) return value;
  throw new Problem(`${quote(cell)} is not true or false. Fix the cell${retyping(context, "--categorical")}`, column);
}

/** Pandas writes the code 12 as 12.0 once its column has a gap. */
function categoryName(cell: string): string {
  return ownText(cell.replace(/^(-?\d+)\.0$/, "$1"));
}

function dateField(context: Context, { name, dateOrder }: Column, cells: readonly string[]): Field {
  const { orders } = surveyDates(cells);
  const order = context.options.dateOrder ?? (orders.length === 1 ? orders[0] : dateOrder);
  if (orders.length > 1 && context.options.dateOrder === undefined) {
    if (order === undefined) {
      throw new Problem(`${quote(cells[0])} does not show which part is the day. Set --date-order.`, name);
    }
    context.notes.add(`Column ${quote(name)} is read in the order ${order}, as when the model was learned.`);
  }
  const remedy = retyping(context, "--drop or --categorical");
  const add = calendarReader(context.example, name, order, context.schema.numbersOnly === true, remedy);
  return field((cell) => {
    if (!context.isMissing(cell)) add(cell);
  });
}

/** A column that has been empty takes its type from its first value in a good row. */
function unknownField(context: Context, column: Column): Field {
  const { schema, options, notes } = context;
  const { name } = column;
  let typed: Field | undefined;
  return field((cell, exact) => {
    if (typed !== undefined) return typed.read(cell, exact);
    if (context.isMissing(cell)) return;
    const inferred = inferColumn(name, [cell], { ...options, numbersOnly: schema.numbersOnly });
    if (schema.numbersOnly && holdsWords(inferred)) {
      throw new Problem(`${quote(cell)} is not a number. Fix the cell${retyping(context, "--drop")}`, name);
    }
    // A model learns which fields are text when it is made.
    if (inferred.type === "text")
      Object.assign(inferred, { type: "category", remark: "may be free text. --text says so" });
    const candidate = featureField(context, inferred, [cell]);
    candidate.read(cell, exact);
    context.example.lessons.push(() => {
      typed = candidate;
      notes.add(`Column ${quote(name)} has the type ${inferred.type}, from its first value, ${quote(cell)}.`);
      Object.assign(column, adopt(inferred, notes));
    });
  });
}

function featureField(context: Context, column: Column, cells: readonly string[]): Field {
  const { example, isMissing } = context;
  const { name, type } = column;
  if (type === "ignored") return IGNORED;
  if (type === "unknown") return unknownField(context, column);
  if (type === "date") return dateField(context, column, cells);
  if (type === "category" || type === "text") {
    const text = type === "text" ? ownText : memoized(categoryName);
    return field((cell) => example.add(name, Number.NaN, isMissing(cell) ? undefined : text(cell)));
  }
  const { read, plain, doubtsPoints } =
    type === "number"
      ? context.numbers.reader(name, cells, column)
      : { read: (cell: string) => readBoolean(context, name, cell), plain: false, doubtsPoints: false };
  return {
    feature: plain && !context.hasMissingCode ? name : undefined,
    doubtsPoints,
    read: (cell, exact) => example.add(name, isMissing(cell) ? Number.NaN : read(cell, exact)),
  };
}

/** The field of a feature column, or else of the target, weight or key. `cells` are its sampled values. */
export function fieldFor(context: Context, name: string, column: Column | undefined, cells: readonly string[]): Field {
  if (column !== undefined) return featureField(context, column, cells);
  if (name === context.schema.target) return targetField(context, name, cells);
  return name === context.schema.weight ? weightField(context, name, cells) : keyField(context, name);
}
