import { wrongEncoding } from "./source.js";

/** The most characters in one line, or in one record that spans lines. */
export const MAX_LINE = 4_000_000;
export const LINE_FEED = 10;
/** Up to this length, ASCII is turned into a string faster by hand than by a decoder. */
const SHORT_TEXT = 12;

const decoder = /* @__PURE__ */ new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function textOf(bytes: Uint8Array, start: number, end: number): string {
  if (end - start <= SHORT_TEXT) {
    let text = "";
    let at = start;
    while (at < end && bytes[at] < 128) text += String.fromCharCode(bytes[at++]);
    if (at === end) return text;
  }
  try {
    return decoder.decode(bytes.subarray(start, end));
  } catch {
    throw wrongEncoding("utf-8");
  }
}

export function countCharacters(bytes: Uint8Array, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) if ((bytes[at] & 0xc0) !== 0x80) count++;
  return count;
}

/** A cursor over whole lines of UTF-8, each ending in a line feed. Moving allocates nothing. */
export class Lines {
  /** The current line, without its line end. */
  start = 0;
  end = -1;
  /** The number of the current line, from 1. */
  number = 0;
  /** Where the whole lines end. At least three more bytes follow, so that four can be loaded at a time. */
  limit = 0;
  /** No more lines will follow. */
  complete = false;
  /** How often the bytes have moved or changed. */
  moves = 0;
  bytes: Uint8Array;
  view: DataView;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer);
  }

  /** The number of bytes in the lines after the current one. */
  get unread(): number {
    return this.limit - this.end - 1;
  }

  advance(): boolean {
    if (this.unread === 0) return false;
    this.start = this.end + 1;
    this.end = this.bytes.indexOf(LINE_FEED, this.start);
    this.number++;
    return true;
  }

  current(): string {
    return textOf(this.bytes, this.start, this.end);
  }

  /** Another cursor over the next `count` lines, or fewer if they pass `size` bytes. It lasts until more are read. */
  head(count = Number.POSITIVE_INFINITY, size = Number.POSITIVE_INFINITY): Lines {
    const { end, number, limit } = this;
    const head = Object.assign(new Lines(this.bytes), { end, number, limit });
    while (head.number - number < count && head.end - end <= size && head.advance());
    return Object.assign(head, { complete: this.complete && head.unread === 0, limit: head.end + 1, end, number });
  }

  /** The text of the lines after the current one. */
  rest(): string {
    return textOf(this.bytes, this.end + 1, this.limit);
  }
}
