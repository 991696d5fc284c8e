import { plural } from "../core/words.js";
import type { Source } from "./options.js";
import { Problem } from "./problems.js";
import { openSource, readText } from "./text.js";

/** The most characters in one line, or in one record that spans lines. */
export const MAX_LINE = 4_000_000;

/** A cursor over whole lines of text. A line is a pair of offsets, so moving allocates nothing. */
export class Lines {
  /** The current line, without its line end. */
  start = 0;
  end = -1;
  /** The number of the current line, from 1. */
  number = 0;
  /** The offset of the next quote, which spares a search on every line. */
  private nextQuote = -1;

  /** @param complete No more text will follow. */
  constructor(
    public text = "",
    public complete = false,
  ) {}

  advance(): boolean {
    const end = this.text.indexOf("\n", this.end + 1);
    if (end < 0) return false;
    this.start = this.end + 1;
    this.end = end;
    this.number++;
    return true;
  }

  current(): string {
    return this.text.slice(this.start, this.end);
  }

  /** The lines after the current one. */
  unread(): string {
    return this.text.slice(this.end + 1);
  }

  holdsQuote(): boolean {
    if (this.nextQuote < this.start) {
      const found = this.text.indexOf('"', this.start);
      this.nextQuote = found < 0 ? this.text.length : found;
    }
    return this.nextQuote < this.end;
  }

  /** Drops the lines that were read, and adds more. */
  append(block: string): void {
    this.text = this.unread() + block;
    this.end = -1;
    this.nextQuote = -1;
  }

  /** A new cursor over the next `count` lines, or fewer if they pass `size` characters. */
  head(count: number, size: number): Lines {
    const probe = new Lines(this.unread());
    while (probe.number < count && probe.end < size && probe.advance());
    const head = new Lines(probe.text.slice(0, probe.end + 1), this.complete && !probe.advance());
    head.number = this.number;
    return head;
  }
}

function countLines(text: string): number {
  const lines = new Lines(text);
  while (lines.advance());
  return lines.number;
}

/** Brings a source's text into a cursor, a block of whole lines at a time. */
export class Feed {
  readonly lines = new Lines();
  private readonly text: AsyncGenerator<string>;
  private readonly release: () => void;
  /** The start of a line whose end has not come yet. */
  private partial = "";
  private started = false;
  private pending: Promise<IteratorResult<string>> | undefined;

  constructor(source: Source, encoding: string | undefined) {
    const { chunks, release } = openSource(source);
    this.text = readText(chunks, encoding);
    this.release = release;
  }

  /** Whether the last read timed out. */
  get stalled(): boolean {
    return this.pending !== undefined;
  }

  /** Reads one chunk and returns its whole lines, or undefined if `timeout` settles first. */
  async fill(timeout?: Promise<undefined>): Promise<string | undefined> {
    this.pending ??= this.text.next();
    const result = await (timeout ? Promise.race([this.pending, timeout]) : this.pending);
    if (result === undefined) return undefined;
    this.pending = undefined;
    this.lines.complete = result.done === true;
    const block = this.wholeLines(result.done ? this.partial && "\n" : result.value);
    this.lines.append(block);
    return block;
  }

  /** Reads until the cursor holds `count` unread lines or `size` characters, or `timeout` settles. */
  async buffer(count: number, size: number, timeout?: Promise<undefined>): Promise<void> {
    const { lines } = this;
    for (let held = countLines(lines.unread()); !lines.complete && held < count; ) {
      const block = lines.text.length - lines.end - 1 > size ? undefined : await this.fill(timeout);
      if (block === undefined) return;
      held += countLines(block);
    }
  }

  private wholeLines(chunk: string): string {
    const text = this.started ? chunk : chunk.replace(/^\uFEFF/, "");
    this.started = true;
    const first = text.indexOf("\n");
    if (this.partial.length + (first < 0 ? text.length : first) > MAX_LINE) {
      const unread = countLines(this.lines.unread());
      throw new Problem(
        `the line is longer than ${plural(MAX_LINE, "character")}. Is this a table with one row a line?`,
        undefined,
        this.lines.number + unread + 1,
      );
    }
    if (first < 0) {
      this.partial += text;
      return "";
    }
    const cut = text.lastIndexOf("\n") + 1;
    // Joining makes one flat string, which scans faster than a concatenation.
    const block = [this.partial, text.slice(0, cut)].join("");
    this.partial = text.slice(cut);
    return block;
  }

  close(): void {
    this.release();
    this.text.return(undefined).catch(() => {});
  }
}
