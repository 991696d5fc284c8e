import { InputError, word } from "../core/errors.js";
import type { Row } from "../core/row.js";
import type { RowBlock } from "../core/row-block.js";
import { type Block, newBlock } from "./block.js";
import type { Blocks } from "./block-reader.js";
import { Extremes, targetSentinels } from "./infer/sentinels.js";
import type { TableNote } from "./notes.js";
import type { Position, TableOptions } from "./options.js";
import { fromRefusal, locate, locateRow } from "./problems.js";
import type { DateOrder, Schema } from "./schema.js";
import { digestText, isWordwise } from "./text/digest.js";
import { type TimeReader, timeReader } from "./time-reader.js";
import { Unpacker } from "./unpacker.js";

const KEPT_MESSAGES = 5;
const NO_BLOCK = /* @__PURE__ */ newBlock(0, 0);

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
  /** In Parquet, which has no lines, the number of the row. */
  readonly line: number;
  /** The cells of the `keep` columns, in a new array for each row. */
  readonly kept: readonly string[];
  /** Treats the current row as bad: throws with its place, or counts it as skipped. Takes only an `InputError`. */
  reject(error: unknown): void;
  /** @internal The good rows that follow the current one, as far as they can be had together. */
  ahead?(): RowBlock | undefined;
  /** @internal Moves past so many of those, which all have a target. */
  pass?(count: number): void;
}

/** An open input. It can be read once, by `batches` or by iterating over it. */
export interface Table extends AsyncIterable<TableExample> {
  /** Gains what later rows show: a new field, the type of an empty column, a second class. */
  readonly schema: Schema;
  /** What was inferred and done, for the user to read. Later rows may add to it. */
  readonly notes: string[];
  /** @internal The same notes, with their codes and settings. */
  readonly codedNotes: readonly TableNote[];
  /** The bad rows passed over, and the messages of the first few. */
  readonly skipped: {
    readonly count: number;
    readonly messages: readonly string[];
    /** @internal */
    readonly errors: readonly InputError[];
  };
  /** The rows so far that had no target. Iteration leaves them out, and `batches` does not. */
  readonly unlabelled: number;
  /** The records consumed so far, good and bad. Needs `track` or `resume`. */
  readonly position: Position;
  /** @internal The position just before the current record. */
  readonly positionBefore: Position;
  /** @internal The share of the input that has been read, if its size is known. */
  readonly share: number | undefined;
  batches(): AsyncGenerator<Batch, void>;
  /** @internal The first block of rows as a table of its own, which takes none from this one. Ask before reading. */
  preview?(): Promise<Table>;
  /** @internal `Batch.reject`, for a row that was read earlier. */
  rejectAt(error: unknown, line: number, kept: readonly string[]): void;
  /** @internal Throws with the place of a row, even if bad rows are skipped. */
  refuseAt(error: InputError, line: number): never;
  /** @internal Reads the cells of the `keep` column at this index as moments. */
  timeReader(index: number, savedOrder?: DateOrder): TimeReader;
  /** Releases the source. A read that is waiting ends as if the input had. */
  close(): void;
}

/** A cursor over an input's blocks, which applies each change when it reaches its record. */
export class OpenTable implements Table, Batch {
  readonly schema: Schema;
  readonly codedNotes: TableNote[];
  readonly skipped: { count: number; messages: string[]; errors: InputError[] } = {
    count: 0,
    messages: [],
    errors: [],
  };
  readonly row: Row;
  unlabelled = 0;
  kept: readonly string[] = [];
  private readonly unpacker = new Unpacker();
  private readonly keptCount: number;
  private readonly targets: Extremes | undefined;
  private block: Block = NO_BLOCK;
  private lastLine = 0;
  /** The current record in the block, the next change, and the record that it belongs to. */
  private index = -1;
  private change = 0;
  private changeAt = -1;
  /** The positions at the end of the block before, and one record earlier. */
  private earlier: [last: Position, before: Position] | undefined;
  private closed = false;
  private started = false;

  constructor(
    private readonly blocks: Blocks,
    private readonly options: TableOptions,
  ) {
    const { schema, notes, position } = blocks.opening;
    this.schema = schema;
    this.codedNotes = [...notes];
    this.row = this.unpacker.row;
    this.keptCount = options.keep?.length ?? 0;
    this.targets = schema.task === "regression" ? new Extremes() : undefined;
    this.earlier = position && [position, position];
    // Programs compare and print what they know: the count and the messages.
    Object.defineProperty(this.skipped, "errors", { enumerable: false });
  }

  get notes(): string[] {
    return this.codedNotes.map((note) => word(note.phrase));
  }

  get share(): number | undefined {
    return this.blocks.share;
  }

  get position(): Position {
    return this.positionAt(this.index);
  }

  get positionBefore(): Position {
    return this.positionAt(this.index - 1);
  }

  get label(): TableLabel | undefined {
    return this.unpacker.label(this.index, this.schema.task);
  }

  get weight(): number {
    return this.block.weights[this.index];
  }

  get line(): number {
    return this.index < 0 ? this.lastLine : this.block.lines[this.index];
  }

  next(): boolean {
    const { block, keptCount } = this;
    while (this.index + 1 < block.count && !this.closed) {
      const index = ++this.index;
      if (keptCount > 0) this.kept = block.kept.slice(index * keptCount, (index + 1) * keptCount);
      if (index === this.changeAt && !this.applyChanges()) continue;
      try {
        this.unpacker.next();
      } catch (error) {
        this.reject(error);
        continue;
      }
      if (Number.isNaN(block.labels[index])) this.unlabelled++;
      else this.targets?.add(block.labels[index]);
      return true;
    }
    return false;
  }

  ahead(): RowBlock | undefined {
    const first = this.index + 1;
    const count = (this.changeAt < 0 ? this.block.count : this.changeAt) - first;
    return count > 0 && !this.closed ? this.unpacker.ahead(first, count, this.schema.task) : undefined;
  }

  pass(count: number): void {
    const { targets, block } = this;
    for (let i = 1; targets !== undefined && i <= count; i++) targets.add(block.labels[this.index + i]);
    this.index += count;
    this.unpacker.skip(count);
  }

  reject(error: unknown): void {
    this.rejectAt(error, this.line, this.kept);
  }

  rejectAt(error: unknown, line: number, kept: readonly string[]): void {
    if (!(error instanceof InputError)) throw error;
    const { name = "input", onError } = this.options;
    this.skip(locateRow(error, { file: name, [this.blocks.opening.unit]: line }, onError === "skip"), line, kept);
  }

  refuseAt(error: InputError, line: number): never {
    throw locate(error, { file: this.options.name ?? "input", [this.blocks.opening.unit]: line });
  }

  timeReader(index: number, savedOrder?: DateOrder): TimeReader {
    const { options } = this;
    return timeReader(options.keep?.[index] ?? "", this.blocks.opening.dateOrders[index], options, savedOrder);
  }

  async preview(): Promise<Table> {
    await this.load();
    const first = [this.block];
    const opening = { ...this.blocks.opening, schema: structuredClone(this.schema) };
    const blocks: Blocks = { opening, share: undefined, next: async () => first.pop(), close() {} };
    return new OpenTable(blocks, { onError: "skip" });
  }

  async *batches(): AsyncGenerator<Batch, void> {
    if (this.started) throw new InputError("A table can be read only once. Open it again.", { code: "already-read" });
    this.started = true;
    try {
      for (let more = true; more && !this.closed; ) {
        const { index } = this;
        yield this;
        // Rows that a caller has left come again, unless it reads none.
        if (this.index === index) while (this.next());
        if (this.index + 1 === this.block.count) more = await this.load();
      }
    } finally {
      if (this.targets) this.codedNotes.push(...targetSentinels(this.schema, this.targets, this.codedNotes));
      this.close();
    }
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<TableExample, void> {
    if (this.schema.target === undefined) {
      throw new InputError("Iterating over a table needs the option target.", { code: "missing-option" });
    }
    for await (const batch of this.batches()) {
      while (batch.next()) {
        const { label, weight } = batch;
        if (label === undefined) continue;
        const x = Object.fromEntries(batch.row.entries());
        yield this.schema.weight === undefined && weight === 1 ? [x, label] : [x, label, weight];
      }
    }
  }

  close(): void {
    this.closed = true;
    this.blocks.close();
  }

  private positionAt(index: number): Position {
    if (this.earlier === undefined) {
      throw new InputError("A table has a position only with the option track.", { code: "missing-option" });
    }
    if (index < 0) return this.earlier[-1 - index];
    const [{ records, digest }] = this.earlier;
    const { digests } = this.block;
    return {
      records: records + index + 1,
      digest: digestText(isWordwise(digest), digests[2 * index], digests[2 * index + 1]),
    };
  }

  /** False if the record is bad. */
  private applyChanges(): boolean {
    const { changes } = this.block;
    const at = this.changeAt;
    let error: InputError | undefined;
    for (; this.changeAt === at; this.changeAt = changes[this.change]?.at ?? -1) {
      const { change } = changes[this.change++];
      if (change.kind === "shape") this.unpacker.reshape(change.names, change.texts);
      else if (change.kind === "column") this.schema.columns[change.index] = change.column;
      else if (change.kind === "class") this.schema[change.side] = change.name;
      else if (change.kind === "note") this.codedNotes.push(change.note);
      else error = fromRefusal(change.refusal);
    }
    if (error !== undefined) this.skip(error, this.line, this.kept);
    return error === undefined;
  }

  private skip(error: InputError, line: number, kept: readonly string[]): void {
    if (this.options.onError !== "skip") throw error;
    if (this.skipped.count++ < KEPT_MESSAGES) {
      this.skipped.messages.push(error.message);
      this.skipped.errors.push(error);
    }
    this.options.onSkip?.(error, line, kept);
  }

  /** Moves on to the next block. False if there is none. */
  private async load(): Promise<boolean> {
    if (this.changeAt >= 0) this.applyChanges();
    this.earlier &&= [this.position, this.positionBefore];
    this.lastLine = this.line;
    this.index = -1;
    this.block = NO_BLOCK;
    let block: Block | undefined;
    try {
      block = this.closed ? undefined : await this.blocks.next();
    } catch (error) {
      if (!this.closed) throw error;
    }
    if (block === undefined) return false;
    this.block = block;
    this.unpacker.load(block);
    this.change = 0;
    this.changeAt = block.changes[0]?.at ?? -1;
    return true;
  }
}
