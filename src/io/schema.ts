import { InputError } from "../core/errors.js";

export const TASKS = ["binary", "multiclass", "regression"] as const;
export const DECIMALS = [".", ","] as const;
export const DATE_ORDERS = ["dmy", "mdy", "ymd"] as const;
const COLUMN_TYPES = ["number", "boolean", "category", "text", "date", "unknown", "ignored"] as const;

/** The most columns that a table may have. */
export const MAX_COLUMNS = 100_000;

export type Task = (typeof TASKS)[number];
export type Decimal = (typeof DECIMALS)[number];
export type DateOrder = (typeof DATE_ORDERS)[number];
/** A column is "unknown" until it has held a value. */
export type ColumnType = (typeof COLUMN_TYPES)[number];

export interface Column {
  name: string;
  type: ColumnType;
  /** The sign or word beside each number, such as "$", "%" or "kg". */
  unit?: string;
  /** The order that the column's dates had, for later files that leave it open. */
  dateOrder?: DateOrder;
  /** A column of categories that came too late to be told from free text. A cell of several words is the set of them. */
  words?: boolean;
  /** An input may lack this column, whose values then count as missing. */
  optional?: boolean;
}

/** What a table's columns mean. It is plain data, saved with a model to read later files alike. */
export interface Schema {
  target?: string;
  task?: Task;
  /** The spellings of a binary target. One may be absent until the input shows it. */
  positive?: string;
  negative?: string;
  /** The classes of a multiclass target in the first rows. More may follow. */
  classes?: string[];
  /** The classes were inferred from whole numbers, so anything else is a bad row. */
  classCodes?: boolean;
  weight?: string;
  by?: string;
  /** Every column but the target, the weight and the key. */
  columns: Column[];
  /** The input was LIBSVM, and `columns` are the indexes whose zeros are written out. */
  sparse?: boolean;
  numbersOnly?: boolean;
  missing?: string[];
  /** False if "NA" and the like are words like any other in categories, classes and text. */
  defaultMissing?: boolean;
  /** The decimal mark that the input had, for later files that leave it open. */
  decimal?: Decimal;
}

/** The names of the columns that hold free text. */
export function textFields(schema: Schema): string[] {
  return schema.columns.filter((column) => column.type === "text").map((column) => column.name);
}

type Check = (value: unknown) => boolean;

const isString: Check = (value) => typeof value === "string";
const isBoolean: Check = (value) => typeof value === "boolean";
const isStrings: Check = (value) => Array.isArray(value) && value.every(isString);
const oneOf =
  (choices: readonly unknown[]): Check =>
  (value) =>
    choices.includes(value);
const optional =
  (check: Check): Check =>
  (value) =>
    value === undefined || check(value);

/** The schema by which to read only the target and the columns of these names. */
export function narrowed(schema: Schema, names: readonly string[]): Schema {
  const wanted = new Set(names);
  const columns = schema.columns.map((column): Column => {
    return wanted.has(column.name) ? column : { name: column.name, type: "ignored" };
  });
  return { ...schema, columns };
}

const COLUMN_CHECKS: Record<keyof Column, Check> = {
  name: isString,
  type: oneOf(COLUMN_TYPES),
  unit: optional(isString),
  dateOrder: optional(oneOf(DATE_ORDERS)),
  words: optional(isBoolean),
  optional: optional(isBoolean),
};

const SCHEMA_CHECKS: Record<keyof Schema, Check> = {
  target: optional(isString),
  task: optional(oneOf(TASKS)),
  positive: optional(isString),
  negative: optional(isString),
  classes: optional(isStrings),
  classCodes: optional(isBoolean),
  weight: optional(isString),
  by: optional(isString),
  columns: (value) => Array.isArray(value) && value.length <= MAX_COLUMNS,
  sparse: optional(isBoolean),
  numbersOnly: optional(isBoolean),
  missing: optional(isStrings),
  defaultMissing: optional(isBoolean),
  decimal: optional(oneOf(DECIMALS)),
};

function invalid(message: string): InputError {
  return new InputError(message, { code: "invalid-schema" });
}

function checkedCopy<T>(data: unknown, checks: Record<keyof T, Check>, what: string): T {
  if (typeof data !== "object" || data === null) throw invalid(`${what} is not an object.`);
  const copy: Record<string, unknown> = {};
  for (const [key, check] of Object.entries<Check>(checks)) {
    const value: unknown = Reflect.get(data, key);
    if (!check(value)) throw invalid(`${what} has no valid "${key}".`);
    if (value !== undefined) copy[key] = Array.isArray(value) ? [...value] : value;
  }
  return copy as T;
}

/** Checks data from outside, and returns a copy of it with its keys in a fixed order. */
export function parseSchema(data: unknown): Schema {
  const schema = checkedCopy<Schema>(data, SCHEMA_CHECKS, "The schema");
  schema.columns = schema.columns.map((column, index) =>
    checkedCopy<Column>(column, COLUMN_CHECKS, `The schema's column ${index + 1}`),
  );
  if ((schema.target === undefined) !== (schema.task === undefined)) {
    throw invalid("The schema needs both a target and a task, or neither.");
  }
  const names = columnNames(schema);
  if (new Set(names).size < names.length) throw invalid("The schema names a column twice.");
  return schema;
}

/** Every column that the schema knows, whatever its role. */
export function columnNames(schema: Schema): string[] {
  const roles = [schema.target, schema.weight, schema.by].filter((name) => name !== undefined);
  return [...roles, ...schema.columns.map((column) => column.name)];
}
