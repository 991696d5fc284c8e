import { InputError } from "../core/errors.js";
import type { Row } from "../core/row.js";
import { plural } from "../core/words.js";
import type { Binder } from "./binder.js";
import type { Digest } from "./digest.js";
import type { Feed, Lines } from "./lines.js";
import type { Position, TableOptions } from "./options.js";
import { locate, Problem } from "./problems.js";
import type { Records } from "./records.js";
import type { Schema } from "./schema.js";

const KEPT_MESSAGES = 5;

/** A boolean for a binary task, true when positive. A string for multiclass, and a number for regression. */
export type TableLabel = boolean | string | number;
export type TableExample = [x: Record<string, number | string>, y: TableLabel, weight?: number];

/** A cursor over the rows that have arrived. Every property is overwritten by `next`. */
export interface Batch {
  /** Moves to the next good row. False when more input is needed. */
  next(): boolean;
  readonly row: Row;
  /** Undefined when the target is missing. */
  readonly label: TableLabel | undefined;
  readonly weight: number;
  readonly line: number;
  /** The cells of the `keep` columns, in a new array for each row. */
  readonly kept: readonly string[];
  /** Treats the current row as bad: throws with its place, or counts it as skipped. Takes only an `InputError`. */
  reject(error: unknown): void;
}

/** An open input. It can be read once, by `batches` or by iterating over it. */
export interface Table extends AsyncIterable<TableExample> {
  /** Gains what later rows show: a new field, the type of an empty column, a second class. */
  readonly schema: Schema;
  /** What was inferred and done, for the user to read. Later rows may add to it. */
  readonly notes: string[];
  /** The bad rows passed over, and the messages of the first few. */
  readonly skipped: { readonly count: number; readonly messages: readonly string[] };
  /** The rows so far that had no target. Iteration leaves them out, and `batches` does not. */
  readonly unlabelled: number;
  /** The records consumed so far, good and bad. Needs `track` or `resume`. */
  readonly position: Position;
  batches(): AsyncGenerator<Batch, void>;
  /** Releases the source. A read that is waiting ends as if the input had. */
  close(): void;
}

export interface Parts {
  name: string;
  feed: Feed;
  records: Records;
  binder: Binder;
  digest: Digest | undefined;
  notes: Set<string>;
  options: TableOptions;
}

export class OpenTable implements Table, Batch {
  readonly schema: Schema;
  readonly skipped = { count: 0, messages: [] as string[] };
  readonly row: Row;
  unlabelled = 0;
  private consumed = 0;
  private closed = false;
  private started = false;
  private readonly lines: Lines;
  private readonly read: (lines: Lines) => void;

  constructor(private readonly parts: Parts) {
    this.schema = parts.binder.schema;
    this.row = parts.binder.example.row;
    this.lines = parts.feed.lines;
    this.read = parts.records.bind(parts.binder);
  }

  get notes(): string[] {
    return [...this.parts.notes];
  }

  get position(): Position {
    if (this.parts.digest === undefined) throw new InputError("A table has a position only with the option track.");
    return { records: this.consumed, digest: this.parts.digest.toString() };
  }

  get label(): TableLabel | undefined {
    return this.parts.binder.example.label;
  }

  get weight(): number {
    return this.parts.binder.example.weight;
  }

  get line(): number {
    return this.parts.records.line;
  }

  get kept(): readonly string[] {
    return this.parts.binder.example.kept;
  }

  next(): boolean {
    const { binder } = this.parts;
    while (this.advance()) {
      try {
        binder.example.clear();
        this.read(this.lines);
        binder.finish();
      } catch (error) {
        this.reject(error);
        continue;
      }
      if (binder.example.label === undefined) this.unlabelled++;
      return true;
    }
    return false;
  }

  reject(error: unknown): void {
    if (!(error instanceof InputError)) throw error;
    const { name, options } = this.parts;
    const finished = error.message.endsWith(".");
    if (options.onError !== "skip") {
      throw locate(
        error,
        name,
        this.line,
        finished ? " --on-error skip passes over such rows." : ", or pass --on-error skip.",
      );
    }
    const located = locate(error, name, this.line, finished ? "" : ".");
    // The list of remedies has lost its last item, and with it the "or".
    if (!finished) located.message = located.message.replace(/, (?=[^,."]*(?:"[^"]*")?\.$)/, ", or ");
    if (this.skipped.count++ < KEPT_MESSAGES) this.skipped.messages.push(located.message);
    options.onSkip?.(located, this.line, this.kept);
  }

  async *batches(): AsyncGenerator<Batch, void> {
    if (this.started) throw new InputError("A table can be read only once. Open it again.");
    this.started = true;
    try {
      do yield this;
      while (await this.fill());
    } finally {
      this.close();
    }
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<TableExample, void> {
    if (this.schema.target === undefined) throw new InputError("Iterating over a table needs the option target.");
    for await (const batch of this.batches()) {
      while (batch.next()) {
        if (batch.label === undefined) continue;
        const x = Object.fromEntries(batch.row.entries());
        yield this.schema.weight === undefined ? [x, batch.label] : [x, batch.label, batch.weight];
      }
    }
  }

  close(): void {
    this.closed = true;
    this.parts.feed.close();
  }

  /** Passes over the records before a position without reading their cells. */
  async resume({ records, digest }: Position): Promise<void> {
    while (this.consumed < records && (this.advance() || (await this.fill())));
    if (this.consumed === records && this.position.digest === digest) return;
    const reason = this.consumed < records ? `it ends after ${this.consumed} of` : "it differs in";
    throw new Problem(
      `this is not the input of the run to resume: ${reason} the ${plural(records, "row")} already read. ` +
        "To go on learning from new input, pass --load without --resume.",
    );
  }

  private advance(): boolean {
    const { lines } = this;
    try {
      if (this.closed || !this.parts.records.advance(lines)) return false;
    } catch (error) {
      throw this.placed(error);
    }
    this.consumed++;
    this.parts.digest?.add(lines.text, lines.start, lines.end + 1);
    return true;
  }

  private async fill(): Promise<boolean> {
    if (this.lines.complete || this.closed) return false;
    try {
      await this.parts.feed.fill();
    } catch (error) {
      if (!this.closed) throw this.placed(error);
    }
    return !this.closed;
  }

  private placed(error: unknown): unknown {
    return error instanceof Problem ? locate(error, this.parts.name) : error;
  }
}
