import { phrase, setting } from "../../core/phrase.js";
import { plural } from "../../core/words.js";
import { BadRow, ReadError, use } from "../problems.js";
import { decimalAt, EXACT_DIGITS, POWERS_OF_TEN } from "./decimal.js";
import { countCharacters, type Lines, MAX_LINE, textOf } from "./lines.js";

/** The delimiter of aligned columns: any run of spaces and tabs. */
export const SPACES = "spaces";
/** The most lines that one quoted cell may span. */
const MAX_RECORD_LINES = 5000;

const TAB = 9;
const LINE_FEED = 10;
const SPACE = 32;
const QUOTE = 34;
const PLUS = 43;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const NINE = 57;
const BACKSLASH = 92;
const NO_BYTE = -1;

/** How a quoted cell writes a quote: twice as in RFC 4180, or after a backslash as R does. Or nothing is quoted. */
type Quoting = "doubled" | "backslash" | "none";
/** "open" is a quote that the lines do not close, and "stray" is text after a closing quote. */
type Outcome = "whole" | "open" | "stray";

/**
 * Finds the records of delimited text and their cells, in one pass over the bytes that also reads every plain number.
 * A cell is a pair of offsets, and becomes a string only if it is asked for.
 */
export class Tokenizer {
  /** The line on which the current record starts. */
  line = 0;
  count = 0;
  /** Each cell's bytes, without its quotes or the spaces around it. */
  starts: Int32Array = new Int32Array(64);
  ends: Int32Array = new Int32Array(64);
  /** Each cell's value, or NaN if it is no plain number. */
  numbers: Float64Array = new Float64Array(64);
  /** The cells that hold an escaped quote, and so differ from their bytes. */
  readonly escaped: number[] = [];
  /** Why the current record has no cells. */
  flaw: BadRow | undefined = undefined;
  /** How many cells a record should have, or 0 if that is not known yet. */
  width = 0;
  private quoting: Quoting = "doubled";
  /** Where the record ends, and the line ends inside its quotes. */
  private end = 0;
  private breaks = 0;
  private metBackslash = false;
  private readonly mark: Uint8Array;
  private readonly runs: boolean;

  constructor(
    readonly delimiter: string,
    private readonly quotes = true,
  ) {
    this.runs = delimiter === SPACES;
    this.mark = new TextEncoder().encode(this.runs ? " " : delimiter);
  }

  /** Makes the next record that is not blank the current line of `lines`. False if more text is needed. */
  advance(lines: Lines): boolean {
    for (let start = lines.end + 1; start < lines.limit; start = lines.end + 1) {
      this.line = lines.number + 1;
      this.flaw = undefined;
      const outcome = this.split(lines, start, this.quotes ? "doubled" : "none");
      const doubtful = outcome !== "whole" || this.breaks > 0 || this.metBackslash;
      if (doubtful && !this.settle(lines, start, outcome)) return false;
      lines.start = start;
      lines.end = this.end;
      lines.number = this.line + this.breaks;
      if (this.flaw !== undefined || !this.isBlank(lines.bytes)) return true;
    }
    return false;
  }

  /** One cell of the current record, trimmed. */
  text(bytes: Uint8Array, index: number): string {
    const text = textOf(bytes, this.starts[index], this.ends[index]).trim();
    if (this.escaped.length === 0 || !this.escaped.includes(index)) return text;
    return text.replaceAll(this.quoting === "doubled" ? '""' : '\\"', '"');
  }

  cells({ bytes }: Lines): string[] {
    if (this.flaw !== undefined) throw this.flaw;
    const cells: string[] = [];
    for (let index = 0; index < this.count; index++) cells.push(this.text(bytes, index));
    return cells;
  }

  private split({ bytes, limit }: Lines, from: number, quoting: Quoting): Outcome {
    const { mark, runs } = this;
    const delimiter = mark[0];
    const quote = quoting === "none" ? NO_BYTE : QUOTE;
    const space = delimiter === SPACE && !runs ? NO_BYTE : SPACE;
    const tab = delimiter === TAB ? NO_BYTE : TAB;
    const step = mark.length;
    const simple = step === 1 && !runs;
    this.quoting = quoting;
    this.breaks = 0;
    this.metBackslash = false;
    if (this.escaped.length > 0) this.escaped.length = 0;
    let { starts, ends, numbers } = this;
    let count = 0;
    let at = from;
    for (; ; at += step) {
      let byte = bytes[at];
      if (byte <= SPACE) {
        while (byte === space || byte === tab) byte = bytes[++at];
        if (runs && byte === LINE_FEED && count > 0) break;
      }
      const quoted = byte === quote;
      if (quoted) byte = bytes[++at];
      const start = at;

      // A sign is as likely as not, so a branch on it would be mispredicted in every other cell.
      const negative = +(byte === MINUS);
      at += negative;
      byte = bytes[at];
      const first = at;
      let mantissa = 0;
      for (; byte >= ZERO && byte <= NINE; byte = bytes[++at]) mantissa = mantissa * 10 + (byte - ZERO);
      let digits = at - first;
      let decimals = 0;
      if (byte === POINT) {
        const point = ++at;
        for (byte = bytes[at]; byte >= ZERO && byte <= NINE; byte = bytes[++at])
          mantissa = mantissa * 10 + (byte - ZERO);
        decimals = at - point;
        digits += decimals;
      }
      const numberEnd = at;

      let end = at;
      if (quoted) {
        end = this.closingQuote(bytes, at, limit, count);
        if (end < 0) return "open";
        at = end + 1;
        for (byte = bytes[at]; byte === space || byte === tab; byte = bytes[at]) at++;
        if (runs && at > end + 1 && byte !== LINE_FEED) byte = bytes[--at];
        else if (byte !== LINE_FEED && !this.isDelimiter(bytes, at)) return "stray";
      } else if (byte !== LINE_FEED && (byte !== delimiter || step > 1)) {
        if (simple) while (byte !== delimiter && byte !== LINE_FEED) byte = bytes[++at];
        else while (byte !== LINE_FEED && !(runs && byte === TAB) && !this.isDelimiter(bytes, at)) byte = bytes[++at];
        for (end = at; end > numberEnd && bytes[end - 1] === SPACE; ) end--;
      }

      if (count === starts.length) ({ starts, ends, numbers } = this.grow());
      starts[count] = start;
      ends[count] = end;
      if (end === numberEnd && digits > 0 && digits <= EXACT_DIGITS) {
        // Both operands are exact, so the quotient is rounded once, as `Number` would round it.
        numbers[count] = (mantissa / POWERS_OF_TEN[decimals]) * (1 - 2 * negative);
      } else {
        numbers[count] = digits > 0 || bytes[start] === PLUS ? decimalAt(bytes, start, end) : Number.NaN;
      }
      count++;
      if (byte === LINE_FEED) break;
    }
    this.count = count;
    this.end = at;
    return "whole";
  }

  private isDelimiter(bytes: Uint8Array, at: number): boolean {
    const { mark } = this;
    for (let i = 0; i < mark.length; i++) if (bytes[at + i] !== mark[i]) return false;
    return true;
  }

  /** The offset of the quote that closes a cell, or -1. */
  private closingQuote(bytes: Uint8Array, from: number, limit: number, cell: number): number {
    for (let at = from; at < limit; at++) {
      const byte = bytes[at];
      if (byte === LINE_FEED && ++this.breaks >= MAX_RECORD_LINES) break;
      if (byte !== QUOTE) continue;
      const afterBackslash = bytes[at - 1] === BACKSLASH;
      if (afterBackslash) this.metBackslash = true;
      if (this.quoting === "doubled" ? bytes[at + 1] !== QUOTE : !afterBackslash) return at;
      if (this.quoting === "doubled") at++;
      if (this.escaped.at(-1) !== cell) this.escaped.push(cell);
    }
    return -1;
  }

  private grow(): this {
    const { starts, ends, numbers } = this;
    this.starts = new Int32Array(2 * starts.length);
    this.ends = new Int32Array(2 * starts.length);
    this.numbers = new Float64Array(2 * starts.length);
    this.starts.set(starts);
    this.ends.set(ends);
    this.numbers.set(numbers);
    return this;
  }

  private isBlank(bytes: Uint8Array): boolean {
    for (let index = 0; index < this.count; index++) {
      if (this.starts[index] === this.ends[index]) continue;
      const first = bytes[this.starts[index]];
      if ((first > SPACE && first < 128) || this.text(bytes, index) !== "") return false;
    }
    return true;
  }

  /** Decides on a record whose quotes are unusual. False if that needs more text. */
  private settle(lines: Lines, start: number, outcome: Outcome): boolean {
    const { breaks } = this;
    const end = outcome === "open" ? lines.limit : outcome === "whole" ? this.end : start;
    const tooLong =
      breaks >= MAX_RECORD_LINES || (end - start > MAX_LINE && countCharacters(lines.bytes, start, end) > MAX_LINE);
    if (outcome === "open" && !tooLong && !lines.complete) return false;
    const fits = (): boolean => this.width === 0 || this.count === this.width;
    if (this.metBackslash && !(outcome === "whole" && fits())) {
      if (this.split(lines, start, "backslash") === "whole" && this.breaks === 0 && fits()) return true;
      this.split(lines, start, "doubled");
    }
    if (tooLong) throw this.unclosed(`within ${plural(MAX_RECORD_LINES, "line")} or ${plural(MAX_LINE, "character")}`);
    if (outcome === "open") throw this.unclosed("before the end of the input");
    if (outcome === "whole") {
      if (breaks > 0 && this.delimiter === "\t") this.checkJoinedRows(lines.bytes, start);
      return true;
    }
    if (breaks > 0) throw this.unclosed(`before the next one, on line ${this.line + breaks}`);
    this.split(lines, start, "none");
    // Tab-separated files often leave quotes as they are.
    if (this.delimiter === "\t") return true;
    const remedies = ["Quote the whole cell and double each quote inside it"];
    this.flaw = new BadRow(
      "stray-quote",
      "text follows a closing quote",
      fits() ? [...remedies, use("quotes", false)] : remedies,
    );
    return true;
  }

  /** Two bare quotes in a tab-separated file can pass for one cell over several whole rows. */
  private checkJoinedRows(bytes: Uint8Array, start: number): void {
    const rows = textOf(bytes, start, this.end).split("\n");
    if (this.count < 2 || rows.some((row) => row.split("\t").length !== this.count)) return;
    this.flaw = new BadRow(
      "stray-quote",
      `a quote opens here and closes on line ${this.line + this.breaks}, though each line between looks like a whole row`,
      ["Quote each of the two cells and double the quote inside it", use("quotes", false)],
    );
  }

  private unclosed(limit: string): ReadError {
    const bare = setting("quotes", false);
    const message = phrase`a quote opens here and never closes ${limit}. Close it, or use ${bare} if quotes are ordinary characters here.`;
    return new ReadError("open-quote", message, { line: this.line });
  }
}
