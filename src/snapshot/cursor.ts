import { notJson, parseJson } from "./format.js";

/** Fills as much of `bytes` as it can from a position in the file, and returns how much. */
export type ReadAt = (bytes: Uint8Array, position: number) => number;

/** A list or record of up to this many bytes is parsed at once. A larger one is read item by item. */
export const SHORT = 2 ** 16;
const WINDOW = 16 * SHORT;

const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const OPEN_LIST = 0x5b;
const CLOSE_LIST = 0x5d;
const OPEN_RECORD = 0x7b;
const CLOSE_RECORD = 0x7d;

function isSpace(byte: number): boolean {
  return byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;
}

/** Walks a JSON file through a small window. It only finds where values end: `JSON.parse` reads and checks them. */
export class Cursor {
  position = 0;
  private readonly buffer = new Uint8Array(WINDOW);
  private readonly decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  /** The part of the file that the buffer holds. */
  private from = 0;
  private to = 0;
  /** The last value whose end was found, since a value is first asked its size and then read. */
  private measured = -1;
  private measuredEnd = -1;

  constructor(
    readonly size: number,
    private read: ReadAt,
  ) {}

  /** The file's descriptor may be reused for another, so a late read has to fail. */
  close(): void {
    this.to = 0;
    this.read = (): never => {
      throw new Error("A saved state was read after its file was loaded.");
    };
  }

  /** Moves past white space, and returns the next character, or "" at the end. */
  peek(): string {
    for (; this.position < this.size; this.position++) {
      const byte = this.buffer[this.locate(this.position)];
      if (!isSpace(byte)) return String.fromCharCode(byte);
    }
    return "";
  }

  /** Whether the next value is a list or a record too large to be parsed at once. */
  atLarge(): boolean {
    const first = this.peek();
    return (first === "[" || first === "{") && this.endOfValue(this.position + SHORT) < 0;
  }

  /** Moves past the next value, and returns where it began. */
  skip(): number {
    this.peek();
    const start = this.position;
    const end = this.endOfValue(this.size);
    if (end < 0) throw notJson();
    this.position = end;
    return start;
  }

  /** Parses the next value whole. */
  parse(): unknown {
    const start = this.skip();
    return parseJson(this.text(start, this.position));
  }

  /** Stops before each item of the list here, for the caller to read or skip it. */
  *items(open = "[", close = "]"): Generator<number> {
    this.expect(open);
    for (let index = 0; this.peek() !== close; index++) {
      if (index > 0) this.expect(",");
      yield index;
    }
    this.position++;
  }

  /** Stops before each value of the record here, and gives its name. */
  *fields(): Generator<string> {
    for (const _ of this.items("{", "}")) {
      if (this.peek() !== '"') throw notJson();
      const field = this.parse() as string;
      this.expect(":");
      yield field;
    }
  }

  text(start: number, end: number): string {
    let text = "";
    for (let at = start; at < end; at = this.to) {
      const bytes = this.buffer.subarray(this.locate(at), Math.min(end, this.to) - this.from);
      text += this.decoder.decode(bytes, { stream: end > this.to });
    }
    return text;
  }

  private expect(character: string): void {
    if (this.peek() !== character) throw notJson();
    this.position++;
  }

  /** Brings a position into the buffer, and returns its index there. */
  private locate(position: number): number {
    if (position < this.from || position >= this.to) {
      // Some of what came before is kept, as a value is read again from its start once its end is found.
      this.from = Math.max(0, position - SHORT);
      this.to = this.from + this.read(this.buffer, this.from);
      if (position >= this.to) throw notJson();
    }
    return position - this.from;
  }

  /** The position after the value that begins here, or -1 if it does not end before `limit`. */
  private endOfValue(limit: number): number {
    if (this.position === this.measured) return this.measuredEnd <= limit ? this.measuredEnd : -1;
    const end = this.scan(Math.min(limit, this.size));
    if (end >= 0) [this.measured, this.measuredEnd] = [this.position, end];
    return end;
  }

  private scan(limit: number): number {
    const { buffer } = this;
    let depth = 0;
    let quoted = false;
    for (let at = this.position; at < limit; ) {
      let i = this.locate(at);
      const { from } = this;
      for (const stop = Math.min(this.to, limit) - from; i < stop; i++) {
        const byte = buffer[i];
        if (quoted) {
          if (byte === BACKSLASH) i++;
          else if (byte === QUOTE) {
            quoted = false;
            if (depth === 0) return from + i + 1;
          }
        } else if (byte === QUOTE) quoted = true;
        else if (byte === OPEN_LIST || byte === OPEN_RECORD) depth++;
        else if (byte === CLOSE_LIST || byte === CLOSE_RECORD) {
          if (depth === 0) return from + i;
          if (--depth === 0) return from + i + 1;
        } else if (depth === 0 && byte === COMMA) return from + i;
      }
      at = from + i;
    }
    return -1;
  }
}
