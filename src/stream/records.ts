import type { Example } from "./example.js";
import type { Lines } from "./lines.js";
import type { Schema } from "./schema.js";

/** The first records of an input, by column. */
export type Sample = Map<string, string[]>;

/** What a column's cells do to the example. */
export interface Field {
  /** Takes a trimmed cell. */
  read(cell: string): void;
  /** The feature under which a plain number may be added without `read`, if there is one. */
  readonly feature: string | undefined;
}

/** What a reader needs to turn records into examples. */
export interface Binding {
  readonly schema: Schema;
  readonly example: Example;
  /** The field of a column in the sample. */
  field(name: string): Field;
  /** The field of a name that was not in the sample. `siblings` are the other names in its record. */
  lateField(name: string, siblings: ReadonlyMap<string, unknown>): Field;
  /** The input's names of the columns to keep. */
  readonly kept: readonly string[];
}

/** One format's reader. */
export interface Records {
  /** Whether every column stands in the sample, as it does when there is a header. */
  readonly closed: boolean;
  /** Reads the cells of `lines`, passing over bad records. */
  sample(lines: Lines): Sample;
  /** Makes the next record the current line of `lines`. False if more text is needed. */
  advance(lines: Lines): boolean;
  /** The line on which the current record starts. */
  readonly line: number;
  /** Returns the function that reads the current record into the example, or throws a `Problem`. */
  bind(binding: Binding): (lines: Lines) => void;
}

/** Formats with one record a line. Blank lines and those that `skips` matches hold none. */
export abstract class LineRecords {
  readonly closed = false;
  line = 0;

  constructor(private readonly skips: RegExp) {}

  advance(lines: Lines): boolean {
    while (lines.advance()) {
      this.line = lines.number;
      if (!this.skips.test(lines.current())) return true;
    }
    return false;
  }
}

export function addCell(sample: Sample, name: string, cell: string): void {
  const cells = sample.get(name);
  if (cells === undefined) sample.set(name, [cell]);
  else cells.push(cell);
}
