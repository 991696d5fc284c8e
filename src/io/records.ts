import type { Example } from "./example.js";
import type { Lines } from "./lines.js";
import { Problem } from "./problems.js";
import type { Schema } from "./schema.js";

/** The first records of an input, by column. */
export type Sample = Map<string, string[]>;

/** What a column's cells do to the example. */
export interface Field {
  /** The feature under which a plain number may be added without `read`, if there is one. */
  readonly feature: string | undefined;
  /** Whether a number like 1.234 needs `read` all the same, as it may be thousands. */
  readonly doubtsPoints: boolean;
  /** Takes a trimmed cell and, where the format has numbers of its own, the `exact` one that it spells. */
  read(cell: string, exact?: number): void;
}

export const IGNORED: Field = { feature: undefined, doubtsPoints: false, read() {} };

/** What a reader needs to turn records into examples. */
export interface Binding {
  readonly schema: Schema;
  readonly example: Example;
  /** The input's names of the columns to keep. */
  readonly kept: readonly string[];
  /** The field of a column in the sample. */
  field(name: string): Field;
  /** The field of a name that may be new. `siblings` are the other names in its record. */
  lateField(name: string, siblings: ReadonlyMap<string, unknown>): Field;
}

/** One format's reader. */
export abstract class Records {
  /** Whether every column stands in the sample, as it does when there is a header. */
  readonly closed: boolean = false;
  /** The line on which the current record starts. */
  line = 0;
  /** Why the last sample has no record, if it met only bad ones. */
  failure: Problem | undefined = undefined;

  /** Makes the next record the current line of `lines`. False if more text is needed. */
  abstract advance(lines: Lines): boolean;
  /** Reads the cells of `lines`, passing over bad records. */
  abstract sample(lines: Lines): Sample;
  /** Returns the function that reads the current record into the example, or throws a `Problem`. */
  abstract bind(binding: Binding): (lines: Lines) => void;

  /** The records that `parse` accepts. The others are met again, and reported, when their turn comes. */
  protected goodRecords<Parsed>(lines: Lines, parse: () => Parsed): Parsed[] {
    const records: Parsed[] = [];
    let first: Problem | undefined;
    for (let more = true; more; ) {
      try {
        more = false;
        more = this.advance(lines);
        if (more) records.push(parse());
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        first ??= more ? new Problem(`${error.message}.`, error.column, this.line) : error;
      }
    }
    this.failure = records.length === 0 ? first : undefined;
    return records;
  }

  /** `advance` for formats with one record a line. */
  protected advancePast(skipped: RegExp, lines: Lines): boolean {
    while (lines.advance()) {
      this.line = lines.number;
      if (!skipped.test(lines.current())) return true;
    }
    return false;
  }
}
