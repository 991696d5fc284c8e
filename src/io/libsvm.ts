import { quote } from "../core/errors.js";
import { tally } from "./cells.js";
import type { Lines } from "./lines.js";
import { plainNumber } from "./numbers.js";
import { Problem } from "./problems.js";
import { type Binding, Records, type Sample } from "./records.js";
import { type Column, MAX_COLUMNS } from "./schema.js";

/** The name of the target, which the format leaves unnamed. */
export const LIBSVM_TARGET = "label";

/**
 * An absent index means 0, but to a model an absent feature is missing. So zeros are written out for
 * the commonest indexes. The rest belong to an adaptive model's sparse tail, where the two are the same.
 */
const WRITTEN_ZEROS = 1024;

const INDEX = /^\d{1,15}$/;

interface Entry {
  label: string;
  values: Map<string, number>;
}

function parseEntry(line: string, isMissing: (cell: string) => boolean): Entry {
  const tokens = line.split("#", 1)[0].trim().split(/\s+/);
  const label = tokens[0].includes(":") ? "" : (tokens.shift() as string);
  if (label.includes(",")) throw new Problem(`${quote(label)} is not one label. Give each line a single label`);
  const values = new Map<string, number>();
  for (const token of tokens) {
    const colon = token.indexOf(":");
    const index = token.slice(0, colon);
    if (index === "qid") continue;
    if (colon < 0 || !INDEX.test(index)) throw new Problem(`${quote(token)} is not index:value. Fix the line`);
    const name = String(Number(index));
    const cell = token.slice(colon + 1);
    // Nothing after the colon is a line cut short.
    const missing = cell !== "" && isMissing(cell);
    const value = missing ? Number.NaN : plainNumber(cell);
    if (Number.isNaN(value) && !missing) {
      throw new Problem(`${quote(cell)} is not a number. Fix the value`, name);
    }
    if (values.has(name)) throw new Problem("this index stands twice. Fix the line", name);
    values.set(name, value);
  }
  return { label, values };
}

/** The records of LIBSVM and SVMlight: a label, then index:value pairs. */
export class LibsvmRecords extends Records {
  /** The indexes in the last sample, commonest first. */
  private sampled: string[] = [];

  constructor(
    private readonly target: string,
    private readonly isMissing: (cell: string) => boolean,
  ) {
    super();
  }

  advance(lines: Lines): boolean {
    return this.advancePast(/^\s*(?:#|$)/, lines);
  }

  sample(lines: Lines): Sample {
    const entries = this.goodRecords(lines, () => parseEntry(lines.current(), this.isMissing));
    this.sampled = [...tally(entries.flatMap(({ values }) => [...values.keys()])).keys()];
    return new Map([[this.target, entries.map(({ label }) => label)]]);
  }

  /** The columns of a new schema. */
  columns(drop: readonly string[] = [], numbersOnly = false): Column[] {
    if (INDEX.test(this.target))
      throw new Problem("LIBSVM's target is the label before the indexes. Leave out --target.");
    const stray = drop.find((name) => !INDEX.test(name));
    if (stray !== undefined) throw new Problem(`--drop ${quote(stray)} is not an index, as LIBSVM's columns are.`);
    const dropped = new Set(drop.map((name) => String(Number(name))));
    const used = this.sampled.filter((name) => !dropped.has(name)).slice(0, roomFor(numbersOnly) - dropped.size);
    return [...used, ...dropped].map((name) => ({ name, type: dropped.has(name) ? "ignored" : "number" }));
  }

  bind(binding: Binding): (lines: Lines) => void {
    const { example, schema } = binding;
    const target = binding.field(this.target);
    const room = roomFor(schema.numbersOnly);
    return (lines) => {
      const { label, values } = parseEntry(lines.current(), this.isMissing);
      example.kept.fill(label);
      target.read(label);
      for (const { name, type } of schema.columns) {
        if (type !== "ignored") example.add(name, values.get(name) ?? 0);
        values.delete(name);
      }
      for (const [name, value] of values) example.add(name, value);
      if (values.size === 0 || schema.columns.length >= room) return;
      example.lessons.push(() => {
        for (const name of values.keys())
          if (schema.columns.length < room) schema.columns.push({ name, type: "number" });
      });
    };
  }
}

/** A scaler has no sparse tail, so it needs every zero. */
function roomFor(numbersOnly: boolean | undefined): number {
  return numbersOnly ? MAX_COLUMNS : WRITTEN_ZEROS;
}
