import { LONGEST_NUMBER, writeNumber } from "./decimal.js";

/** UTF-8 takes at most three bytes for each code unit of a string. */
const WIDEST_UNIT = 3;

/** Collects text as UTF-8, with no string made for a number or a line. */
export class ByteBuffer {
  length = 0;
  private bytes = new Uint8Array(2 ** 16);
  private readonly encoder = new TextEncoder();

  byte(code: number): void {
    this.reserve(1);
    this.bytes[this.length++] = code;
  }

  number(value: number): void {
    this.reserve(LONGEST_NUMBER);
    this.length = writeNumber(this.bytes, this.length, value);
  }

  text(text: string): void {
    this.reserve(WIDEST_UNIT * text.length);
    const { bytes, length } = this;
    let all = 0;
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      bytes[length + i] = code;
      all |= code;
    }
    this.length += all < 0x80 ? text.length : this.encoder.encodeInto(text, bytes.subarray(length)).written;
  }

  /** What was collected, which the next write overwrites. */
  take(): Uint8Array {
    const taken = this.bytes.subarray(0, this.length);
    this.length = 0;
    return taken;
  }

  private reserve(count: number): void {
    if (this.length + count <= this.bytes.length) return;
    const larger = new Uint8Array(2 * (this.length + count));
    larger.set(this.bytes);
    this.bytes = larger;
  }
}
