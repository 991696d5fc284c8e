import type { SchemaElement, SchemaTree } from "hyparquet";
import type { Declared } from "../cells/survey.js";
import { cellOf } from "./objects.js";

export interface ParquetColumn {
  readonly name: string;
  /** The name as the file spells it. */
  readonly stored: string;
  /** Whether it holds lists, maps, structs or JSON. */
  readonly nested: boolean;
  readonly numeric: boolean;
  /** False if it is left out, and so is not decoded: all its values are null. */
  readonly wanted: boolean;
  /** A value of a column that is not nested, as a number or the text of a cell. */
  cell(value: unknown): string | number;
}

const PER_MILLISECOND = { MILLIS: 1, MICROS: 1e3, NANOS: 1e6 };

/** How many of a time of day's units make a millisecond, if the column holds such times. */
function timeUnit({ logical_type: logical, converted_type: converted }: SchemaElement): number | undefined {
  if (logical?.type === "TIME") return PER_MILLISECOND[logical.unit];
  return converted === "TIME_MILLIS" ? 1 : converted === "TIME_MICROS" ? 1e3 : undefined;
}

export function describeColumn({ element, children }: SchemaTree, wanted: boolean): ParquetColumn {
  const kind = element.logical_type?.type ?? element.converted_type;
  const nested =
    wanted && (children.length > 0 || element.repetition_type === "REPEATED" || kind === "JSON" || kind === "VARIANT");
  const numeric = !nested && typeOf(element) === "number";
  const unit = timeUnit(element);
  const cell = (value: unknown): string | number => {
    if (value instanceof Uint8Array) return Array.from(value, (byte) => byte.toString(16).padStart(2, "0")).join("");
    if (unit === undefined || value === null || value === undefined) return cellOf(value);
    return new Date(Number(value) / unit).toJSON()?.slice(11, -1) ?? String(value);
  };
  return { name: element.name.trim().normalize(), stored: element.name, nested, numeric, wanted, cell };
}

function typeOf(element: SchemaElement): Declared["type"] | undefined {
  const kind: string = element.logical_type?.type ?? element.converted_type ?? "";
  if (["JSON", "NULL", "VARIANT"].includes(kind)) return undefined;
  if (/^(?:DATE|TIME)/.test(kind) || element.type === "INT96") return "date";
  if (element.type === "BOOLEAN") return "boolean";
  return element.type?.endsWith("BYTE_ARRAY") && kind !== "DECIMAL" && kind !== "FLOAT16" ? "string" : "number";
}

/** The leaf that holds a field, by the rest of its path: a struct's names, a list's positions and a map's keys. */
function leafOf(node: SchemaTree, path: readonly string[]): SchemaElement | undefined {
  const { element, children } = node;
  const kind = element.logical_type?.type ?? element.converted_type;
  if (children.length === 0) return element;
  if (path.length === 0) return undefined;
  const inner =
    kind === "LIST" || kind === "MAP"
      ? (children[0].children.at(-1) ?? children[0])
      : children.find((child) => child.element.name === path[0]);
  return inner && leafOf(inner, path.slice(1));
}

/** The types that the file gives the fields of a sample. */
export function declaredTypes(columns: readonly SchemaTree[], fields: Iterable<string>): Map<string, Declared> {
  const byName = new Map(columns.map((column) => [column.element.name.trim().normalize(), column]));
  const declared = new Map<string, Declared>();
  for (const field of fields) {
    const [name, ...path] = byName.has(field) ? [field] : field.split(".");
    const column = byName.get(name);
    const leaf = column && leafOf(column, path);
    // Times of day inside lists and structs stay the numbers that they are stored as.
    const type = leaf && !(path.length > 0 && timeUnit(leaf)) ? typeOf(leaf) : undefined;
    if (type !== undefined) declared.set(field, { type });
  }
  return declared;
}
