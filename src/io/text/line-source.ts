import { plural } from "../../core/words.js";
import { ReadError } from "../problems.js";
import { countCharacters, LINE_FEED, Lines, MAX_LINE } from "./lines.js";

const RETURN = 13;
const PADDING = 4;
const BYTE_ORDER_MARK = [0xef, 0xbb, 0xbf];
const FINAL_LINE_END = /* @__PURE__ */ Uint8Array.of(LINE_FEED);

/** Brings chunks of UTF-8 into one reused buffer, with a line feed for every kind of line end. */
export class LineSource {
  readonly lines: Lines = new Lines(new Uint8Array(1 << 16));
  /** Where the bytes end. Those past `lines.limit` start a line whose end has not come yet. */
  private filled = 0;
  private partialCharacters = 0;
  private afterReturn = false;
  private started = false;
  private pending: Promise<IteratorResult<Uint8Array>> | undefined = undefined;

  constructor(private readonly chunks: AsyncIterator<Uint8Array>) {}

  /** Whether the last read timed out. */
  get stalled(): boolean {
    return this.pending !== undefined;
  }

  /** Reads one chunk. False if `timeout` settles first. */
  async fill(timeout?: Promise<undefined>): Promise<boolean> {
    this.pending ??= this.chunks.next();
    const result = await (timeout ? Promise.race([this.pending, timeout]) : this.pending);
    if (result === undefined) return false;
    this.pending = undefined;
    if (!result.done) this.append(result.value);
    else if (this.filled > this.lines.limit) this.append(FINAL_LINE_END);
    this.lines.complete = result.done === true;
    return true;
  }

  /** Reads until the cursor holds `count` unread lines or `size` bytes, or `timeout` settles. */
  async buffer(count: number, size: number, timeout?: Promise<undefined>): Promise<void> {
    const { lines } = this;
    for (let held = 0, counted = 0; !lines.complete && lines.unread <= size; ) {
      for (; counted < lines.unread && held < count; held++) {
        counted = lines.bytes.indexOf(LINE_FEED, lines.end + 1 + counted) - lines.end;
      }
      if (held >= count || !(await this.fill(timeout))) return;
    }
  }

  private append(chunk: Uint8Array): void {
    if (chunk.length === 0) return;
    const { lines } = this;
    this.makeRoom(chunk.length);
    const from = this.filled;
    this.filled = this.copy(chunk, from);
    const added = lines.bytes.subarray(from, this.filled);
    const first = added.indexOf(LINE_FEED);
    this.partialCharacters += countCharacters(added, 0, first < 0 ? added.length : first);
    if (this.partialCharacters > MAX_LINE) {
      while (lines.advance());
      const message = `the line is longer than ${plural(MAX_LINE, "character")}. Is this a table with one row a line?`;
      throw new ReadError("line-too-long", message, { line: lines.number + 1 });
    }
    if (first < 0) return;
    lines.limit = from + added.lastIndexOf(LINE_FEED) + 1;
    this.partialCharacters = countCharacters(lines.bytes, lines.limit, this.filled);
    if (!this.started && BYTE_ORDER_MARK.every((byte, at) => lines.bytes[at] === byte)) lines.end += 3;
    this.started = true;
  }

  /** Drops the lines that were read. */
  private makeRoom(length: number): void {
    const { lines } = this;
    const read = lines.end + 1;
    if (read > 0) lines.bytes.copyWithin(0, read, this.filled);
    this.filled -= read;
    lines.limit -= read;
    lines.end = -1;
    lines.moves++;
    const needed = this.filled + length + PADDING;
    if (needed <= lines.bytes.length) return;
    const larger = new Uint8Array(2 * needed);
    larger.set(lines.bytes.subarray(0, this.filled));
    lines.bytes = larger;
    lines.view = new DataView(larger.buffer);
  }

  /** Copies a chunk to `start`, and returns where it ends. */
  private copy(chunk: Uint8Array, start: number): number {
    const { bytes } = this.lines;
    const end = start + chunk.length;
    bytes.set(chunk, start);
    let { afterReturn } = this;
    if (!afterReturn && !chunk.includes(RETURN)) return end;
    let to = start;
    for (let at = start; at < end; at++) {
      const byte = bytes[at];
      if (byte !== LINE_FEED || !afterReturn) bytes[to++] = byte === RETURN ? LINE_FEED : byte;
      afterReturn = byte === RETURN;
    }
    this.afterReturn = afterReturn;
    return to;
  }
}
