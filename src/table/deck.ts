import { COUNT, checkNumber } from "../core/check.js";
import { InputError } from "../core/errors.js";
import { phrase, setting } from "../core/phrase.js";
import { mix } from "./mix.js";

/** Where a shuffle puts what does not fit in memory. */
export interface Spill {
  append(bytes: Uint8Array): void;
  /** Fills `bytes` from `offset` of all that was appended. */
  read(bytes: Uint8Array, offset: number): void;
  close(): void;
}

export interface DeckOptions {
  readonly seed?: number;
  /** Without one, records that do not fit in `bytes` are refused. */
  readonly spill?: Spill;
  /** The most bytes of records in memory. */
  readonly bytes?: number;
}

export const SHUFFLE_BYTES: number = 64 * 2 ** 20;
/** A record starts with its length. */
const PREFIX = 4;
const PIECE = 2 ** 16;

/** A shuffled stretch of records in the spill, read a piece at a time. */
class Pile {
  private bytes = new Uint8Array(0);
  private at = 0;

  constructor(
    private readonly spill: Spill,
    private offset: number,
    private readonly end: number,
    public count: number,
  ) {}

  next(piece: number): Uint8Array {
    const prefix = this.take(PREFIX, piece);
    this.count--;
    return this.take(new DataView(prefix.buffer, prefix.byteOffset).getUint32(0), piece);
  }

  private take(length: number, piece: number): Uint8Array {
    if (this.at + length > this.bytes.length) {
      this.offset += this.at;
      this.at = 0;
      this.bytes = new Uint8Array(Math.min(Math.max(length, piece), this.end - this.offset));
      this.spill.read(this.bytes, this.offset);
    }
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }
}

/**
 * Records of bytes, handed back in a seeded order in which every permutation is as likely, in bounded memory.
 *
 * Each memory's worth is shuffled (Fisher and Yates) and put aside as a pile. The next record then comes from a pile
 * that is drawn in proportion to what it has left.
 */
export class Deck {
  private bytes = new Uint8Array(PIECE);
  private view = new DataView(this.bytes.buffer);
  private length = 0;
  private starts: number[] = [];
  private readonly piles: Pile[] = [];
  private spilled = 0;
  private left = 0;
  private draws = 0;
  private readonly seed: number;
  private readonly capacity: number;
  private readonly spill: Spill | undefined;

  constructor({ seed = 1, spill, bytes = SHUFFLE_BYTES }: DeckOptions) {
    this.seed = checkNumber(setting("seed"), seed, COUNT);
    this.capacity = bytes;
    this.spill = spill;
  }

  /** Room for a new record of `length` bytes, which the caller fills at once. */
  add(length: number): Uint8Array {
    if (this.length > 0 && this.length + PREFIX + length > this.capacity) this.putAside();
    const end = this.length + PREFIX + length;
    if (end > this.bytes.length) {
      const larger = new Uint8Array(Math.max(end, Math.min(2 * end, this.capacity)));
      larger.set(this.bytes);
      this.bytes = larger;
      this.view = new DataView(larger.buffer);
    }
    this.view.setUint32(this.length, length);
    this.starts.push(this.length);
    this.length = end;
    this.left++;
    return this.bytes.subarray(end - length, end);
  }

  /** Ends the adding. */
  seal(): void {
    if (this.piles.length === 0) return;
    this.putAside();
    this.bytes = new Uint8Array(0);
    this.view = new DataView(this.bytes.buffer);
  }

  /** The next record, valid until the one after it. */
  next(): Uint8Array | undefined {
    if (this.left === 0) return undefined;
    if (this.piles.length === 0) {
      this.left--;
      return this.drawFromMemory().subarray(PREFIX);
    }
    let place = this.below(this.left--);
    let pile = 0;
    while (place >= this.piles[pile].count) place -= this.piles[pile++].count;
    return this.piles[pile].next(Math.min(PIECE, Math.ceil(this.capacity / this.piles.length)));
  }

  close(): void {
    this.left = 0;
    this.spill?.close();
  }

  private below(count: number): number {
    return Math.floor(count * mix(this.draws++, this.seed));
  }

  private drawFromMemory(): Uint8Array {
    const { starts } = this;
    const place = this.below(starts.length);
    const start = starts[place];
    starts[place] = starts[starts.length - 1];
    starts.pop();
    return this.bytes.subarray(start, start + PREFIX + this.view.getUint32(start));
  }

  private putAside(): void {
    const { spill } = this;
    if (spill === undefined) {
      const megabytes = Math.round(this.capacity / 2 ** 20);
      const remedy = phrase`Use the command line, or leave out ${setting("shuffle")}.`;
      throw new InputError(phrase`The rows take more than the ${megabytes} MB that can be shuffled here. ${remedy}`, {
        code: "too-large-to-shuffle",
      });
    }
    this.piles.push(new Pile(spill, this.spilled, this.spilled + this.length, this.starts.length));
    const piece = new Uint8Array(PIECE);
    let filled = 0;
    while (this.starts.length > 0) {
      const record = this.drawFromMemory();
      if (filled + record.length > PIECE) {
        spill.append(piece.subarray(0, filled));
        filled = 0;
      }
      if (record.length > PIECE) {
        spill.append(record);
      } else {
        piece.set(record, filled);
        filled += record.length;
      }
    }
    spill.append(piece.subarray(0, filled));
    this.spilled += this.length;
    this.length = 0;
  }
}
