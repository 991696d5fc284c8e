import type { SchemaElement, SchemaTree } from "hyparquet";
import type { Missing } from "../cells/missing.js";
import type { Declared, Sample } from "../cells/survey.js";
import { holdsNumbers } from "../infer/column.js";
import { namesRows } from "./csv-columns.js";
import { cellOf } from "./objects.js";
import { kindOf, leafCells, scaleOf, unscaled } from "./parquet-cells.js";
import type { PandasColumn } from "./parquet-pandas.js";

/** One column of one file. */
export interface ParquetColumn {
  readonly name: string;
  /** The name as the file spells it. */
  readonly stored: string;
  /** Whether it holds lists, maps, structs or JSON. */
  readonly nested: boolean;
  /** The kind of number that it stores, if those numbers are its values. */
  readonly numbers: "double" | "float" | undefined;
  /** A stored value as a number or the text of a cell. A nested one gives the same shape, with cells at its leaves. */
  cell(value: unknown): unknown;
  /** What stands for a stored value in the input's digest. */
  digested(value: unknown): unknown;
  /** The type that the file gives the field at a path within it, whose sampled cells are these. */
  declare(path: readonly string[], cells: readonly string[]): Declared | undefined;
}

type Convert = (value: never) => unknown;

export function columnName(stored: string): string {
  return stored.trim().normalize();
}

function unlessNull(convert: Convert | undefined, value: unknown): unknown {
  return value === null || value === undefined || convert === undefined ? value : convert(value as never);
}

/** What a list or a map holds, or undefined for any other node. */
function itemOf({ element, children }: SchemaTree): SchemaTree | undefined {
  const kind = kindOf(element);
  if ((kind !== "LIST" && kind !== "MAP") || children.length === 0) return undefined;
  const [repeated] = children;
  return kind === "LIST" && repeated.children.length > 1 ? repeated : (repeated.children.at(-1) ?? repeated);
}

/** Converts the leaves of a nested value. Undefined if none needs it. */
function nestedCells(node: SchemaTree): Convert | undefined {
  const { element, children } = node;
  if (kindOf(element) === "VARIANT") return undefined;
  const item = itemOf(node);
  // Times of day inside lists and structs stay the numbers that they are stored as.
  const leaf = children.length === 0 && !isTimeOfDay(element) ? leafCells(element) : undefined;
  const inner = item ? nestedCells(item) : leaf;
  const fields = new Map(item ? [] : children.map((child) => [child.element.name, nestedCells(child)]));
  if (inner === undefined && ![...fields.values()].some(Boolean)) return undefined;
  const convert = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((each) => unlessNull(convert, each));
    if (leaf || (item && kindOf(element) === "LIST")) return unlessNull(inner, value);
    const entries = Object.entries(value as object);
    return Object.fromEntries(entries.map(([key, each]) => [key, unlessNull(inner ?? fields.get(key), each)]));
  };
  return convert;
}

function isTimeOfDay(element: SchemaElement): boolean {
  return /^TIME(?:_|$)/.test(kindOf(element) ?? "");
}

function typeOf(element: SchemaElement): Declared["type"] | undefined {
  const kind = kindOf(element) ?? "";
  if (["JSON", "NULL", "VARIANT"].includes(kind)) return undefined;
  if (/^(?:DATE|TIME)/.test(kind) || element.type === "INT96") return "date";
  if (element.type === "BOOLEAN") return "boolean";
  return element.type?.endsWith("BYTE_ARRAY") && kind !== "DECIMAL" && kind !== "FLOAT16" ? "string" : "number";
}

/** The leaf that holds a field, by the rest of its path: a struct's names, a list's positions and a map's keys. */
function leafOf(node: SchemaTree, path: readonly string[]): SchemaElement | undefined {
  if (node.children.length === 0) return node.element;
  if (path.length === 0) return undefined;
  const inner = itemOf(node) ?? node.children.find((child) => child.element.name === path[0]);
  return inner && leafOf(inner, path.slice(1));
}

/** Whole numbers may be IDs or dates, and strings may be numerals, so those are inferred as they are in CSV. */
function declare(leaf: SchemaElement, cells: readonly string[]): Declared | undefined {
  const type = typeOf(leaf);
  const isWhole = kindOf(leaf) === "DECIMAL" ? scaleOf(leaf) === 0 : leaf.type?.startsWith("INT");
  const isOpen = type === "number" ? isWhole && cells.length > 0 : type === "string" && holdsNumbers(cells);
  return type === undefined || isOpen ? undefined : { type };
}

export function describeColumn(node: SchemaTree, pandas: PandasColumn | undefined): ParquetColumn {
  const { element, children } = node;
  const kind = kindOf(element);
  const nested = children.length > 0 || element.repetition_type === "REPEATED" || kind === "JSON" || kind === "VARIANT";
  const period = element.type === "INT64" ? pandas?.period : undefined;
  const convert = nested ? nestedCells(node) : (period ?? leafCells(element));
  const isDecimal = !nested && kind === "DECIMAL";
  const isPlain = !nested && !isDecimal && !period && typeOf(element) === "number";
  return {
    name: columnName(element.name),
    stored: element.name,
    nested,
    numbers: isPlain ? (element.type === "FLOAT" ? "float" : "double") : undefined,
    cell: (value) => (nested ? unlessNull(convert, value) : cellOf(unlessNull(convert, value))),
    digested(value: unknown): unknown {
      if (isDecimal) return value === null ? Number.NaN : Number(unscaled(value as bigint)) / 10 ** scaleOf(element);
      if (period) return Number(value ?? Number.NaN);
      return element.type === "BYTE_ARRAY" && value instanceof Uint8Array ? convert?.(value as never) : value;
    },
    declare(path: readonly string[], cells: readonly string[]): Declared | undefined {
      if (pandas?.isIndex && !period && typeOf(element) !== "date" && namesRows(cells)) return { type: "index" };
      if (pandas?.isCategorical && typeOf(element) !== "date") return { type: "category" };
      if (period) return { type: "date" };
      const leaf = leafOf(node, path);
      return leaf === undefined || (nested && isTimeOfDay(leaf)) ? undefined : declare(leaf, cells);
    },
  };
}

/** The types that the file gives the fields of a sample. */
export function declaredTypes(
  columns: readonly ParquetColumn[],
  sample: Sample,
  missing: Missing,
): Map<string, Declared> {
  const byName = new Map(columns.map((column) => [column.name, column]));
  const declared = new Map<string, Declared>();
  for (const [field, cells] of sample) {
    const [name, ...path] = byName.has(field) ? [field] : field.split(".");
    const type = byName.get(name)?.declare(path, missing.values(cells));
    if (type !== undefined) declared.set(field, type);
  }
  return declared;
}
