import { type Lines, textOf } from "./lines.js";

/** Marks a digest that was taken four bytes at a time. One without it was taken by character, as version 1 did. */
const WORDWISE = "2:";

export function isWordwise(digest: string | undefined): boolean {
  return digest === undefined || digest.startsWith(WORDWISE);
}

export function digestText(wordwise: boolean, high: number, low: number): string {
  const halves = [high, low].map((half) => (half >>> 0).toString(16).padStart(8, "0"));
  return (wordwise ? WORDWISE : "") + halves.join("");
}

/** A running 64-bit hash of records. It notices another or an edited input, and is no defence against forgery. */
export class Digest {
  /** The high half and the low one. */
  readonly halves: Int32Array = Int32Array.of(0x9e3779b9, 0x811c9dc5);

  private readonly bits = new DataView(new ArrayBuffer(8));

  constructor(readonly wordwise: boolean) {}

  addText(text: string): void {
    let high = this.halves[0];
    let low = this.halves[1];
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      low = Math.imul(low ^ code, 0x01000193);
      high = Math.imul(high ^ (high >>> 15) ^ code, 0x2c1b3c6d);
    }
    this.halves[0] = high;
    this.halves[1] = low;
  }

  addNumber(value: number): void {
    this.bits.setFloat64(0, value);
    this.addBytes(this.bits, 0, 7);
  }

  /** Adds the current line or record, with its line end. */
  addLine({ bytes, view, start, end }: Lines): void {
    if (this.wordwise) this.addBytes(view, start, end);
    else this.addText(textOf(bytes, start, end + 1));
  }

  /** `end` is the last byte to add. */
  private addBytes(view: DataView, start: number, end: number): void {
    let high = this.halves[0];
    let low = this.halves[1];
    for (let at = start; at <= end; at += 4) {
      let four = view.getInt32(at, true);
      if (end - at < 3) four <<= 8 * (3 - (end - at));
      low = Math.imul(((low << 13) | (low >>> 19)) ^ four, 0x01000193);
      high = Math.imul(high ^ (high >>> 15) ^ four, 0x2c1b3c6d);
    }
    this.halves[0] = high;
    this.halves[1] = low;
  }

  /** Notes the present value as that after one record of a block. */
  writeTo(digests: Int32Array, record: number): void {
    digests[2 * record] = this.halves[0];
    digests[2 * record + 1] = this.halves[1];
  }

  toString(): string {
    return digestText(this.wordwise, this.halves[0], this.halves[1]);
  }
}
