import { InputError } from "../core/errors.js";
import { type Block, type Memory, newBlock } from "./block.js";
import type { Binder } from "./cells/binder.js";
import { noteMissingLabels } from "./cells/labels.js";
import type { Input } from "./formats/records.js";
import type { TableNote } from "./notes.js";
import type { Position } from "./options.js";
import { locate, locateRow, ReadError, toRefusal } from "./problems.js";
import type { DateOrder, Schema } from "./schema.js";
import type { Digest } from "./text/digest.js";

/** What is known of an input before its first block, as plain data that can cross threads. */
export interface Opening {
  readonly schema: Schema;
  readonly notes: readonly TableNote[];
  /** What the numbers in `Block.lines` count. */
  readonly unit: "line" | "row";
  /** Where the first block starts, if positions are tracked. */
  readonly position: Position | undefined;
  /** For each kept column, the orders of day and month that its sample allows. */
  readonly dateOrders: readonly (readonly DateOrder[])[];
}

/** The blocks of an input, from this thread or another. */
export interface Blocks {
  readonly opening: Opening;
  /** The share of the input that has been read, if its size is known. */
  readonly share: number | undefined;
  /** The next block, or undefined at the end. The one before may be overwritten. */
  next(): Promise<Block | undefined>;
  close(): void;
}

/** Small enough for a processor's cache, and for a slow model to heed a signal soon. */
export function emptyBlock(memory?: Memory): Block {
  return newBlock(2048, 1 << 15, memory);
}

export interface Parts {
  readonly opening: Opening;
  readonly input: Input;
  readonly binder: Binder;
  readonly digest: Digest | undefined;
  readonly source: { readonly share: number | undefined; release(): void };
}

/** Fills blocks with an input's records. */
export class BlockReader implements Blocks {
  readonly opening: Opening;
  private own: Block | undefined = undefined;
  /** How many of the binder's notes have been handed on. */
  private told: number;
  private ended = false;
  /** What ends the reading, once the records before it have been handed on. */
  private failure: unknown = undefined;

  constructor(private readonly parts: Parts) {
    this.opening = parts.opening;
    this.told = parts.opening.notes.length;
  }

  get share(): number | undefined {
    return this.parts.source.share;
  }

  /** Waits only if no record has arrived, so a live input's rows are handed on at once. */
  async next(block?: Block): Promise<Block | undefined> {
    const { input, binder } = this.parts;
    this.own ??= block ?? emptyBlock();
    const filled = block ?? this.own;
    binder.draft.open(filled);
    try {
      while (this.failure === undefined && !this.ended) {
        this.take();
        if (filled.count > 0) break;
        this.ended = !(await input.fill());
      }
    } catch (error) {
      this.failure = error instanceof ReadError ? locate(error, { file: binder.options.name }) : error;
    }
    if (this.ended) noteMissingLabels(binder);
    this.tell();
    if (filled.count > 0 || filled.changes.length > 0) return filled;
    if (this.failure !== undefined) throw this.failure;
    return undefined;
  }

  close(): void {
    this.parts.source.release();
  }

  private take(): void {
    const { input, binder, digest } = this.parts;
    const { draft, notes } = binder;
    for (let going = true; going && !draft.full && input.advance(); ) {
      draft.clear();
      try {
        input.read();
        binder.finish();
      } catch (error) {
        going = this.refuse(error);
      }
      if (notes.list.length > this.told) this.tell();
      if (digest !== undefined) {
        input.hash(digest);
        digest.writeTo(draft.block.digests, draft.block.count);
      }
      draft.close(input.line());
      if (going) input.readRun?.(digest);
    }
  }

  /** Marks the current record as bad. False if the run will stop there. */
  private refuse(error: unknown): boolean {
    const { input, binder } = this.parts;
    if (!(error instanceof InputError)) throw error;
    const place = { file: binder.options.name, [this.opening.unit]: input.line() };
    if (error.code === "wrong-encoding") throw locate(error, place);
    const skips = binder.options.onError === "skip";
    binder.draft.report({ kind: "refusal", refusal: toRefusal(locateRow(error, place, skips)) });
    return skips;
  }

  private tell(): void {
    const { draft, notes } = this.parts.binder;
    while (this.told < notes.list.length) draft.report({ kind: "note", note: notes.list[this.told++] });
  }
}
