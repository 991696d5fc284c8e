import { quote } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import type { Binder } from "../cells/binder.js";
import { bounded, type Feature } from "../cells/draft.js";
import type { Missing } from "../cells/missing.js";
import { plainNumber } from "../cells/numbers.js";
import { tally } from "../cells/spelling.js";
import type { Sample } from "../cells/survey.js";
import type { TableOptions } from "../options.js";
import { BadRow, ReadError } from "../problems.js";
import { type Column, MAX_COLUMNS } from "../schema.js";
import type { Lines } from "../text/lines.js";
import { Records } from "./records.js";

/** The name of the target, which the format leaves unnamed. */
export const LIBSVM_TARGET = "label";

/**
 * An absent index means 0, but to a model an absent feature is missing. So zeros are written out for
 * the commonest indexes. The rest belong to an adaptive model's sparse tail, where the two are the same.
 */
const WRITTEN_ZEROS = 1024;

export const INDEX = /^\d{1,15}$/;

interface Entry {
  label: string;
  values: Map<string, number>;
}

export function sparseValue(name: string, cell: string, missing: Missing): number {
  // Nothing after the colon is a line cut short.
  if (cell !== "" && missing.value(cell)) return Number.NaN;
  const value = plainNumber(cell);
  if (!Number.isNaN(value)) return value;
  throw new BadRow("not-a-number", `${quote(cell)} is not a number`, ["Fix the value"], name);
}

function parseEntry(line: string, missing: Missing): Entry {
  const tokens = line.split("#", 1)[0].trim().split(/\s+/);
  const label = tokens[0].includes(":") ? "" : (tokens.shift() as string);
  if (label.includes(",")) {
    throw new BadRow("not-libsvm", `${quote(label)} is not one label`, ["Give each line a single label"]);
  }
  const values = new Map<string, number>();
  for (const token of tokens) {
    const colon = token.indexOf(":");
    const index = token.slice(0, colon);
    if (index === "qid") continue;
    if (colon < 0 || !INDEX.test(index))
      throw new BadRow("not-libsvm", `${quote(token)} is not index:value`, ["Fix the line"]);
    const name = String(Number(index));
    if (values.has(name)) throw new BadRow("repeated-feature", "this index stands twice", ["Fix the line"], name);
    values.set(name, sparseValue(name, token.slice(colon + 1), missing));
  }
  return { label, values };
}

/** A scaler has no sparse tail, so it needs every zero. */
function roomFor(numbersOnly: boolean | undefined): number {
  return numbersOnly ? MAX_COLUMNS : WRITTEN_ZEROS;
}

/** The columns of a new schema. `sampled` are the indexes in the first rows, commonest first. */
export function sparseColumns(
  sampled: readonly string[],
  { target = "", drop = [], numbersOnly }: TableOptions,
): Column[] {
  if (INDEX.test(target)) {
    const message = phrase`LIBSVM's target is the label before the indexes. Leave out ${setting("target")}.`;
    throw new ReadError("conflicting-options", message);
  }
  const stray = drop.find((name) => !INDEX.test(name));
  if (stray !== undefined) {
    throw new ReadError(
      "absent-column",
      phrase`${setting("drop")} ${quote(stray)} is not an index, as LIBSVM's columns are.`,
    );
  }
  const dropped = new Set(drop.map((name) => String(Number(name))));
  const used = sampled.filter((name) => !dropped.has(name)).slice(0, roomFor(numbersOnly) - dropped.size);
  return [...used, ...dropped].map((name) => ({ name, type: dropped.has(name) ? "ignored" : "number" }));
}

/** Returns the function that adds a record's values, and the schema's zeros, to the binder's draft. It empties them. */
export function sparseWriter(binder: Binder): (values: Map<string, number>) => void {
  const { draft, schema } = binder;
  const room = roomFor(schema.numbersOnly);
  const features: Feature[] = [];
  return (values) => {
    for (let i = 0; i < schema.columns.length; i++) {
      const { name, type } = schema.columns[i];
      const value = values.get(name);
      features[i] ??= { name, isText: false };
      if (type !== "ignored") draft.add(features[i], bounded(value ?? 0, name));
      if (value !== undefined) values.delete(name);
    }
    for (const [name, value] of values) draft.add({ name, isText: false }, bounded(value, name));
    if (values.size === 0 || schema.columns.length >= room) return;
    draft.lessons.push(() => {
      for (const name of values.keys()) if (schema.columns.length < room) binder.publish({ name, type: "number" });
    });
  };
}

/** The records of LIBSVM and SVMlight: a label, then index:value pairs. */
export class LibsvmRecords extends Records {
  override readonly closed = true;
  /** The indexes in the last sample, commonest first. */
  sampled: string[] = [];

  constructor(
    private readonly target: string,
    private readonly missing: Missing,
  ) {
    super();
  }

  advance(lines: Lines): boolean {
    return this.advancePast(/^\s*(?:#|$)/, lines);
  }

  sample(lines: Lines): Sample {
    const entries = this.goodRecords(lines, () => parseEntry(lines.current(), this.missing));
    this.sampled = [...tally(entries.flatMap(({ values }) => [...values.keys()])).keys()];
    return new Map([[this.target, entries.map(({ label }) => label)]]);
  }

  bind(binder: Binder, lines: Lines): () => void {
    const target = binder.field(this.target);
    const write = sparseWriter(binder);
    return () => {
      const { label, values } = parseEntry(lines.current(), this.missing);
      binder.draft.kept.fill(label);
      target?.read(label);
      write(values);
    };
  }
}
