import type { InputError } from "../../core/errors.js";
import type { Binder } from "../cells/binder.js";
import type { Declared, Sample, Survey } from "../cells/survey.js";
import { BadRow, ReadError } from "../problems.js";
import type { Digest } from "../text/digest.js";
import type { Lines } from "../text/lines.js";

/** An input's records, one at a time. */
export interface Input {
  /** The line on which the current record starts, or its number if the format has no lines. */
  line(): number;
  /** Moves to the next record. False if more input is needed. */
  advance(): boolean;
  /** Reads the current record into the binder's draft, or throws a `BadRow`. */
  read(): void;
  hash(digest: Digest): void;
  /** Reads, hashes and closes as many of the next records as can be taken together. */
  readRun?(digest: Digest | undefined): void;
  /** Waits for more input. False at its end. */
  fill(): Promise<boolean>;
}

/** An input whose start has been read. */
export interface Surveyed extends Survey {
  readonly unit: "line" | "row";
  /** The columns' names as the input gives them. */
  readonly heading: readonly string[];
  /** The target of a format that has its own. */
  readonly target?: string | undefined;
  /** The indexes in LIBSVM's sample, commonest first. */
  readonly indexes?: readonly string[] | undefined;
  /** Adds what the format knows to an error about a column that is absent. */
  explain?(error: InputError): InputError;
  connect(binder: Binder): Input;
}

/** The reader of one format of text. */
export abstract class Records {
  /** Whether every column stands in the sample, as it does when there is a header. */
  readonly closed: boolean = false;
  readonly declared: ReadonlyMap<string, Declared> | undefined = undefined;
  /** What `line` counts. */
  unit: "line" | "row" = "line";
  /** The line on which the current record starts. */
  line = 0;
  /** Why the last sample has no record, if it met only bad ones. */
  failure: InputError | undefined = undefined;

  /** Makes the next record the current line of `lines`. False if more text is needed. */
  abstract advance(lines: Lines): boolean;
  /** Reads the cells of `lines`, passing over bad records. */
  abstract sample(lines: Lines): Sample;
  /** Returns the function that reads the current record into the draft, or throws a `BadRow`. */
  abstract bind(binder: Binder, lines: Lines): () => void;

  /** `Input.readRun`, once it is bound. */
  readRun?(digest: Digest | undefined): void;

  /** The records that `parse` accepts. The others are met again, and reported, when their turn comes. */
  protected goodRecords<Parsed>(lines: Lines, parse: () => Parsed): Parsed[] {
    const records: Parsed[] = [];
    let first: InputError | undefined;
    for (let more = true; more; ) {
      try {
        more = this.advance(lines);
        if (more) records.push(parse());
      } catch (error) {
        more = error instanceof BadRow;
        if (error instanceof BadRow)
          first ??= new ReadError(error.code, error.phrase, { ...error.place, [this.unit]: this.line });
        else if (error instanceof ReadError && error.code === "open-quote") first ??= error;
        else throw error;
      }
    }
    this.failure = records.length === 0 ? first : undefined;
    return records;
  }

  /** `advance` for formats with one record a line. */
  protected advancePast(skipped: RegExp, lines: Lines): boolean {
    while (lines.advance()) {
      this.line = lines.number;
      const first = lines.bytes[lines.start];
      // Whatever is skipped starts with a space or a comment's mark, which come before the plus sign.
      if ((first >= 43 && first < 128) || !skipped.test(lines.current())) return true;
    }
    return false;
  }
}
