import { InputError, word } from "../core/errors.js";
import { type Note, phrase, setting } from "../core/phrase.js";
import type { Position } from "../io/options.js";
import type { Schema } from "../io/schema.js";
import type { Batch, Table, TableExample } from "../io/table.js";
import { Deck, type DeckOptions } from "./deck.js";
import { RowCodec } from "./row-codec.js";

export interface ShuffleOptions extends DeckOptions {
  /** Go on from the position of an earlier shuffle of the same input with the same seed. */
  readonly resume?: Position;
  /** Why the rows are shuffled, if nobody asked for it. */
  readonly reason?: Note;
}

/** After so many rows, signals and progress get their turn. */
const BATCH_ROWS = 4096;

/** A table that has been read to its end, dealing its rows from a deck. */
class ShuffledTable extends RowCodec implements Table, Batch {
  private total = 0;
  private dealt = 0;
  private batchEnd = 0;

  constructor(
    private readonly source: Table,
    private readonly deck: Deck,
    private readonly reason: Note | undefined,
  ) {
    super();
  }

  get schema(): Schema {
    return this.source.schema;
  }

  get notes(): string[] {
    return this.codedNotes.map((note) => word(note.phrase));
  }

  get codedNotes(): Table["codedNotes"] {
    return this.reason ? [...this.source.codedNotes, this.reason] : this.source.codedNotes;
  }

  get skipped(): Table["skipped"] {
    return this.source.skipped;
  }

  get unlabelled(): number {
    return this.source.unlabelled;
  }

  get share(): number {
    return this.dealt / this.total;
  }

  /** The order depends on every row, so the digest is that of the whole input. */
  get position(): Position {
    return { records: this.dealt, digest: this.source.position.digest };
  }

  get positionBefore(): Position {
    return { ...this.position, records: this.dealt - 1 };
  }

  async fill(resume: Position | undefined): Promise<void> {
    const room = (length: number): Uint8Array => this.deck.add(length);
    for await (const batch of this.source.batches()) for (; batch.next(); this.total++) this.encode(batch, room);
    this.deck.seal();
    if (resume === undefined) return;
    if (resume.digest !== this.position.digest) {
      const remedy = phrase`To go on learning from new input, pass ${setting("load")} without ${setting("resume")}.`;
      throw new InputError(phrase`This is not the input that the run to resume had shuffled. ${remedy}`, {
        code: "cannot-resume",
      });
    }
    while (this.dealt < resume.records && this.deck.next()) this.dealt++;
  }

  next(): boolean {
    const bytes = this.dealt < this.batchEnd ? this.deck.next() : undefined;
    if (bytes === undefined) return false;
    this.dealt++;
    this.decode(bytes);
    return true;
  }

  reject(error: unknown): void {
    this.rejectAt(error, this.line, this.kept);
  }

  rejectAt(error: unknown, line: number, kept: readonly string[]): void {
    this.source.rejectAt(error, line, kept);
  }

  refuseAt(...refusal: Parameters<Table["refuseAt"]>): never {
    return this.source.refuseAt(...refusal);
  }

  timeReader(...column: Parameters<Table["timeReader"]>): ReturnType<Table["timeReader"]> {
    return this.source.timeReader(...column);
  }

  async *batches(): AsyncGenerator<Batch, void> {
    try {
      do {
        this.batchEnd = this.dealt + BATCH_ROWS;
        yield this;
        await new Promise((resolve) => setTimeout(resolve));
      } while (this.dealt < this.total);
    } finally {
      this.close();
    }
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<TableExample, void> {
    for await (const batch of this.batches()) {
      while (batch.next())
        if (batch.label !== undefined) yield [Object.fromEntries(batch.row.entries()), batch.label, batch.weight];
    }
  }

  close(): void {
    this.total = this.dealt;
    this.deck.close();
    this.source.close();
  }
}

/** Reads a table to its end, and gives its good rows in a seeded random order. */
export async function shuffled(table: Table, { resume, reason, ...options }: ShuffleOptions = {}): Promise<Table> {
  const mixed = new ShuffledTable(table, new Deck(options), reason);
  try {
    await mixed.fill(resume);
    return mixed;
  } catch (error) {
    mixed.close();
    throw error;
  }
}
