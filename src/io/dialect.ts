import Papa from "papaparse";
import { plural } from "../core/words.js";
import { type Lines, MAX_LINE } from "./lines.js";
import { Problem } from "./problems.js";

/** The most lines that one quoted cell may span. */
const MAX_RECORD_LINES = 5000;
const QUOTE = 34;
const SPACE = 32;

/**
 * Finds and splits the records of delimited text. Papa Parse splits those that hold a quote. It is
 * given one record at a time, so that line numbers are exact and a bad record spoils no other.
 */
export class Dialect {
  /** The line on which the current record starts. */
  line = 0;
  /** The current record's cells if it holds a quote, or the reason that it has none. */
  quoted: string[] | Problem | undefined = undefined;
  readonly code: number;
  private readonly parser: Papa.Parser;
  private readonly paddedQuote: RegExp;
  private readonly paddedEnd: RegExp;
  private readonly blank: RegExp;

  constructor(readonly delimiter: string) {
    this.code = delimiter.charCodeAt(0);
    this.parser = new Papa.Parser({ delimiter, newline: "\n" });
    const mark = `\\u${this.code.toString(16).padStart(4, "0")}`;
    this.paddedQuote = new RegExp(`(^|${mark})[^\\S${mark}]*("[^"]*(?:""[^"]*)*)`, "g");
    this.paddedEnd = new RegExp(`(?<=")[^\\S${mark}]+$`);
    this.blank = new RegExp(`^[\\s${mark}]*$`);
  }

  /** Makes the next record that is not blank the current line of `lines`. False if more text is needed. */
  advance(lines: Lines): boolean {
    while (lines.advance()) {
      this.line = lines.number;
      this.quoted = undefined;
      if (lines.holdsQuote() && !this.takeQuoted(lines)) return false;
      if (!this.isEmpty(lines)) return true;
    }
    return false;
  }

  /** The current record's cells, trimmed. */
  cells(lines: Lines): string[] {
    if (this.quoted instanceof Problem) throw this.quoted;
    return (this.quoted ?? lines.current().split(this.delimiter)).map((cell) => cell.trim());
  }

  /** Whether the text holds only spaces and delimiters. */
  isBlank(text: string): boolean {
    return this.blank.test(text);
  }

  private isEmpty(lines: Lines): boolean {
    if (Array.isArray(this.quoted)) return this.quoted.every((cell) => cell.trim() === "");
    const first = lines.text.charCodeAt(lines.start);
    return (first <= SPACE || first === this.code || first > 127) && this.isBlank(lines.current());
  }

  private split(record: string): Papa.ParseResult<string[]> {
    // Papa Parse sees a quote only at the very start of a cell, and ends one only before a separator.
    return this.parser.parse(record.replace(this.paddedQuote, "$1$2").replace(this.paddedEnd, ""), 0, false);
  }

  private takeQuoted(lines: Lines): boolean {
    let { data, errors } = this.split(lines.current());
    if (errors[0]?.code === "MissingQuotes") {
      if (!this.extend(lines)) return false;
      ({ data, errors } = this.split(lines.current()));
    }
    if (errors.length === 0 && data.length === 1) this.quoted = this.joinsRows(lines, data[0]) ?? data[0];
    else if (lines.number > this.line) throw this.unclosed(`before the next one, on line ${lines.number}`);
    // Tab-separated files often leave quotes as they are.
    else if (this.delimiter !== "\t") {
      this.quoted = new Problem("text follows a closing quote. Quote the whole cell and double each quote inside it");
    }
    return true;
  }

  /** Tab-separated files often hold bare quotes, and two of them can pass for one cell over several whole rows. */
  private joinsRows(lines: Lines, cells: readonly string[]): Problem | undefined {
    if (this.delimiter !== "\t" || lines.number === this.line || cells.length < 2) return undefined;
    const rows = lines.current().split("\n");
    if (rows.some((row) => row.split("\t").length !== cells.length)) return undefined;
    return new Problem(
      `a quote opens here and closes on line ${lines.number}, though each line between looks like a whole row. ` +
        "Quote each of the two cells and double the quote inside it",
    );
  }

  /** Joins lines to the current one until its open quote closes. If they run out, gives them back. */
  private extend(lines: Lines): boolean {
    const { start, text } = lines;
    for (let open = true; open; ) {
      if (!lines.advance()) {
        if (lines.complete) throw this.unclosed("before the end of the input");
        lines.end = start - 1;
        lines.number = this.line - 1;
        return false;
      }
      if (lines.number - this.line >= MAX_RECORD_LINES || lines.end - start > MAX_LINE) {
        throw this.unclosed(`within ${plural(MAX_RECORD_LINES, "line")} or ${plural(MAX_LINE, "character")}`);
      }
      for (let at = lines.start; at < lines.end; at++) if (text.charCodeAt(at) === QUOTE) open = !open;
    }
    lines.start = start;
    return true;
  }

  private unclosed(limit: string): Problem {
    return new Problem(`a quote opens here and never closes ${limit}. Close it or remove it.`, undefined, this.line);
  }
}
