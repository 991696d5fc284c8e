import { quote } from "../../core/errors.js";
import { isSet, membersOf, packSet } from "../../core/sets.js";
import { fieldName } from "../../features/paths.js";
import { holdsStrings, MAX_DEPTH } from "../../features/records.js";
import { unwrapped } from "../../features/scalars.js";
import { type Binder, tooManyFields } from "../cells/binder.js";
import type { Field } from "../cells/field.js";
import { fold } from "../cells/spelling.js";
import type { Sample } from "../cells/survey.js";
import type { TableOptions } from "../options.js";
import { BadRow } from "../problems.js";
import { columnNames, MAX_COLUMNS } from "../schema.js";

/** A record's fields by their path, as in "user.age" and "scores.0". Each is a number or the text of a cell. */
export type Fields = Map<string, string | number>;

/** A value that holds no others, as a number or the text of a cell. */
export function cellOf(value: unknown): string | number {
  if (typeof value === "number") return Number.isFinite(value) ? value : Number.isNaN(value) ? "" : String(value);
  if (typeof value === "bigint" && Number.isSafeInteger(Number(value))) return Number(value);
  return (value instanceof Date && value.toJSON()) || String(value ?? "").trim();
}

/** Turns objects, as JSON, Parquet and programs give them, into fields. */
export class Flattener {
  /** The arrays whose items are known by their position, so that their strings are no set. */
  private readonly positional = new Set<string>();

  constructor({ schema, target, by, keep, drop, categorical, numeric, text }: TableOptions) {
    for (const name of [schema && columnNames(schema), target, by, keep, drop, categorical, numeric, text].flat()) {
      const array = name && /^(.*)\.\d+$/s.exec(name)?.[1];
      if (array) this.positional.add(fold(array));
    }
  }

  flatten(record: object): Fields {
    const fields: Fields = new Map();
    this.addFields(fields, undefined, record, 1);
    return fields;
  }

  add(fields: Fields, name: string, given: unknown, depth = 1): void {
    const value = unwrapped(given);
    let cell: string | number;
    if (typeof value !== "object" || value === null || value instanceof Date) cell = cellOf(value);
    else {
      const items = value instanceof Set ? [...value] : value;
      if (!this.isSet(name, items)) {
        this.addFields(fields, name, items, depth + 1);
        return;
      }
      cell = packSet(items.filter((item) => typeof item === "string"));
    }
    const { size } = fields;
    if (size === MAX_COLUMNS) throw tooManyFields(name);
    if (fields.set(name, cell).size > size) return;
    throw new BadRow("repeated-feature", "a nested field and a flat one share this name", ["Rename one"], name);
  }

  /** A list of nothing but gaps may as well be one of numbers. */
  private isSet(name: string, items: object): items is unknown[] {
    if (!Array.isArray(items) || items.length > MAX_COLUMNS || !holdsStrings(items)) return false;
    return (items.length === 0 || items.some((item) => typeof item === "string")) && !this.positional.has(fold(name));
  }

  private addFields(fields: Fields, parent: string | undefined, owner: object, depth: number): void {
    if (depth > MAX_DEPTH)
      throw new BadRow("too-deep", `the record is nested more than ${MAX_DEPTH} deep`, ["Flatten it"]);
    if (Array.isArray(owner) || ArrayBuffer.isView(owner)) {
      const items = owner as ArrayLike<unknown>;
      for (let i = 0; i < items.length; i++) this.add(fields, fieldName(parent, i), items[i], depth);
    } else if (owner instanceof Map) {
      for (const [key, value] of owner) this.add(fields, fieldName(parent, key), value, depth);
    } else {
      for (const key of Object.keys(owner))
        this.add(fields, fieldName(parent, key), (owner as Record<string, unknown>)[key], depth);
    }
  }
}

/** The records' cells by column. Names that differ only in letter case are one, unless a record holds both. */
export function sampleOf(records: Iterable<Fields>): Sample {
  const sample: Sample = new Map();
  const spellings = new Map<string, string>();
  for (const record of records) {
    for (const [name, value] of record) {
      const known = spellings.get(fold(name)) ?? name;
      const cells = sample.get(name) ?? (record.has(known) ? undefined : sample.get(known));
      if (cells === undefined) sample.set(name, [String(value)]);
      else cells.push(String(value));
      spellings.set(fold(name), known);
    }
  }
  return sample;
}

export function readValue(field: Field, value: string | number): void {
  if (typeof value === "string") {
    if (isSet(value) && field.role !== "feature" && field.role !== "none") {
      throw new BadRow("invalid-value", `${quote(keptText(value))} is a list`, ["Give one value"], field.feature.name);
    }
    field.read(value);
  } else if (field.takes(value)) field.put(value);
  else field.read(String(value), value);
}

function keptText(value: string | number = ""): string {
  return typeof value === "string" && isSet(value) ? JSON.stringify(membersOf(value)) : String(value);
}

/** Returns the function that reads a record into the binder's draft. A field may first appear in any record. */
export function objectReader(binder: Binder): (record: Fields) => void {
  const { draft, kept } = binder;
  const fields = new Map<string, Field | undefined>();
  return (record) => {
    for (const [index, name] of kept.entries()) {
      const spelling = record.has(name) ? name : [...record.keys()].find((key) => fold(key) === fold(name));
      draft.kept[index] = keptText(record.get(spelling ?? name));
    }
    for (const [name, value] of record) {
      let field = fields.get(name);
      if (field === undefined && !fields.has(name)) {
        field = binder.lateField(name, record);
        fields.set(name, field);
      }
      if (field !== undefined) readValue(field, value);
    }
  };
}
