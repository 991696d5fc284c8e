import { quote } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import { plural } from "../../core/words.js";
import type { Binder } from "../cells/binder.js";
import { hasRole } from "../cells/remedies.js";
import { commonest, fold } from "../cells/spelling.js";
import type { Sample } from "../cells/survey.js";
import type { Notes } from "../notes.js";
import type { TableOptions } from "../options.js";
import { BadRow } from "../problems.js";
import { CellCache } from "../text/cell-cache.js";
import { type Digest, isWordwise } from "../text/digest.js";
import type { Lines } from "../text/lines.js";
import { EMPTY, FIRST_CELL, UNKNOWN } from "../text/scan-layout.js";
import type { ScanPlan } from "../text/scanner.js";
import { SPACES, Tokenizer } from "../text/tokenizer.js";
import { CsvCells } from "./csv-cells.js";
import { checkHeader, nameColumns, startsWithUnits } from "./csv-columns.js";
import { CsvRuns } from "./csv-runs.js";
import type { Header } from "./header.js";
import { reach, startsAsComment } from "./header-row.js";
import { Records } from "./records.js";

const TOTALS = /^(?:(?:grand |sub)?totals?|sum):?$/i;
/** How a cell starts that can be neither such a word, nor a comment, nor blank. */
const ORDINARY_START = /[^\0-*/gst\x7f-\xff]/i;
/** A cell of the line that Markdown and database shells draw under a header. */
const RULE = /^(?:[-:]-+[-:]|={3,}|)$/;
const SPACE = 32;

/** The column in which a row calls itself a row of totals, with nothing before it, or -1. */
function totalsColumn(cells: readonly string[]): number {
  const first = cells.findIndex((cell) => cell !== "");
  return TOTALS.test(cells[first]) ? first : -1;
}

/** The records of CSV, TSV and other delimited text, below the header. */
export class CsvRecords extends Records {
  override readonly closed = true;
  private readonly tokenizer: Tokenizer;
  /** The header's cells, each above its column. */
  private readonly headings: readonly string[];
  private names: (string | undefined)[] = [];
  private vacant: readonly number[] = [];
  /** The vacant column that has held a value. */
  private unnamed: number | undefined = undefined;
  /** First cells that have been seen to start an ordinary row. */
  private readonly ordinary = new CellCache();
  /** The number of cells in most rows, with the empty ones that trailing separators make. */
  private usualLength = 0;
  private lastColumnHasBlanks = false;
  /** A line of units or dashes under the header. */
  private passedLine = 0;
  /** A first record that holds a word among numbers, which may be a unit. */
  private doubtfulLine = 0;
  private metComment = false;
  /** A position of format 1 counts comments and ruled lines as records, so a run that resumes from it does too. */
  private readonly countsEveryLine: boolean;
  /** The columns in which "Total" is a value like any other. */
  private readonly holdingTotals = new Set<number>();
  private runs: CsvRuns | undefined = undefined;

  constructor(
    private readonly header: Header,
    private readonly options: TableOptions,
    private readonly notes: Notes,
  ) {
    super();
    this.headings = header.rowNames ? ["", ...header.cells] : header.cells;
    this.tokenizer = new Tokenizer(header.delimiter, options.quotes);
    this.tokenizer.width = this.headings.length;
    this.countsEveryLine = !isWordwise(options.resume?.digest);
  }

  advance(lines: Lines): boolean {
    while (this.tokenizer.advance(lines)) {
      this.line = this.tokenizer.line;
      if (this.line !== this.passedLine && !(startsAsComment(lines) && this.isComment(lines))) return true;
    }
    return false;
  }

  sample(lines: Lines): Sample {
    const { header, headings, options } = this;
    const width = reach(headings);
    let firstLine = 0;
    const rows = this.goodRecords(lines, () => {
      const cells = this.tokenizer.cells(lines);
      this.checkShape(cells, width, headings.length);
      firstLine ||= this.line;
      return cells;
    });
    if (!this.countsEveryLine && rows[0]?.every((cell) => RULE.test(cell))) {
      rows.shift();
      this.passedLine = firstLine;
    }
    if (rows.length > 1 && totalsColumn(rows[rows.length - 1]) >= 0) rows.pop();
    const declared = new Set(options.categorical?.map(fold));
    for (const [index, name] of headings.entries()) {
      if (declared.has(fold(name)) || rows.some((cells) => TOTALS.test(cells[index]))) this.holdingTotals.add(index);
    }
    const units = this.passedLine > 0 ? "no" : startsWithUnits(rows, options);
    if (units !== "no") rows.shift();
    if (units === "maybe") this.doubtfulLine = firstLine;
    if (units === "yes") {
      this.passedLine = firstLine;
      this.notes.add("units-row", `Passed over line ${firstLine} as a row of units.`);
    }
    const columns = headings.map((_, index) => rows.map((cells) => cells[index] ?? ""));
    if (!header.rowNames) checkHeader(header, columns, options);
    const { names, vacant } = nameColumns(header, headings, columns, options, this.notes);
    const { length } = names;
    this.names = names;
    this.usualLength = Math.max(length, commonest(rows.map((cells) => cells.length)) ?? 0);
    this.vacant = vacant.filter((index) => index < this.usualLength);
    this.lastColumnHasBlanks = rows.some((cells) => cells.length === this.usualLength && cells[length - 1] === "");
    return new Map(this.names.flatMap((name, index) => (name === undefined ? [] : [[name, columns[index]]])));
  }

  bind(binder: Binder, lines: Lines): () => void {
    const { tokenizer } = this;
    const { draft } = binder;
    const fields = this.names.map((name) => (name === undefined ? undefined : binder.field(name)));
    const cells = new CsvCells(fields, tokenizer, draft);
    const kept = binder.kept.map((name) => this.names.indexOf(name));
    const plan = this.scanPlan(cells, lines);
    const hasOnlyValues = fields.every((field) => !field || field.role === "feature" || field.role === "label");
    if (plan && hasOnlyValues && kept.length === 0) this.runs = new CsvRuns(plan, lines, draft);
    return () => {
      if (tokenizer.flaw !== undefined) throw tokenizer.flaw;
      for (let i = 0; i < kept.length; i++) {
        if (kept[i] < tokenizer.count) draft.kept[i] = tokenizer.text(lines.bytes, kept[i]);
      }
      if (!this.isOrdinary(lines)) this.checkRow(lines);
      try {
        cells.read(lines);
        if (this.vacant.length > 0) this.readVacant(binder, lines);
      } catch (error) {
        if (!(error instanceof BadRow) || this.line !== this.doubtfulLine) throw error;
        const remedies = [...error.remedies, "remove the line if it is a row of units"];
        throw new BadRow(error.code, error.fault, remedies, error.place.field);
      }
    };
  }

  override readRun(digest: Digest | undefined): void {
    this.runs?.read(digest);
  }

  private scanPlan(cells: CsvCells, lines: Lines): ScanPlan | undefined {
    const { header, headings, names, ordinary } = this;
    const vacant = new Set(this.vacant);
    if (!/^[\t,;|]$/.test(header.delimiter)) return undefined;
    const isEmpty = (column: number): boolean => column >= names.length || vacant.has(column);
    const startsOrdinary = (start: number, end: number): boolean =>
      !startsAsComment({ bytes: lines.bytes, start }) && ordinary.find(lines.view, start, end) >= 0;
    return {
      delimiter: header.delimiter.charCodeAt(0),
      quotes: this.options.quotes !== false,
      columns: Array.from({ length: this.usualLength }, (_, i) => (isEmpty(i) ? [EMPTY, 0] : cells.steps[i])),
      features: cells.features,
      isDoubtful: (byte) => byte === headings[0].charCodeAt(0) || !ORDINARY_START.test(String.fromCharCode(byte)),
      known(column, start, end) {
        if (column !== FIRST_CELL) return cells.known(lines, column, start, end);
        return startsOrdinary(start, end) ? 0 : UNKNOWN;
      },
    };
  }

  /** A column under a blank heading counts from its first value on, however late that comes. */
  private readVacant(binder: Binder, { bytes }: Lines): void {
    const { tokenizer } = this;
    let { unnamed } = this;
    for (const index of this.vacant) {
      const cell = index < tokenizer.count ? tokenizer.text(bytes, index) : "";
      if (cell === "") continue;
      unnamed ??= this.names.includes("") ? this.names.indexOf("") : index;
      if (unnamed !== index) {
        const fault = `columns ${unnamed + 1} and ${index + 1} both hold values, and have no name`;
        throw new BadRow("repeated-column", fault, ["Name them in the header"]);
      }
      binder.lateField("", new Map())?.read(cell);
      binder.draft.lessons.push(() => {
        this.unnamed = index;
      });
    }
  }

  /** Whether the record has the usual cells, and starts as neither the header nor a row of totals can. */
  private isOrdinary({ bytes, view }: Lines): boolean {
    const { tokenizer, names, headings } = this;
    const { count, starts, ends, numbers } = tokenizer;
    if (count !== this.usualLength) return false;
    for (let i = names.length; i < count; i++) if (starts[i] !== ends[i]) return false;
    let first = 0;
    while (starts[first] === ends[first]) first++;
    const heading = headings[first];
    if (!Number.isNaN(numbers[first]) && bytes[starts[first]] !== heading.charCodeAt(0)) return true;
    if (first === 0 && this.ordinary.find(view, starts[0], ends[0]) >= 0) return true;
    const text = tokenizer.text(bytes, first);
    if (text === "" || text === heading || TOTALS.test(text)) return false;
    if (first === 0) this.ordinary.add(view, starts[0], ends[0], 0);
    return true;
  }

  /** A line that starts as a comment does is a row if it fits the table, unless it follows the style of earlier ones. */
  private isComment({ bytes, start }: Lines): boolean {
    const { tokenizer, headings, header } = this;
    if (this.countsEveryLine) return false;
    const fits =
      tokenizer.flaw === undefined && tokenizer.count >= reach(headings) && tokenizer.count <= headings.length + 1;
    const spaced = bytes[start + 1] <= SPACE || bytes[start + 1] === bytes[start];
    if (fits && !(spaced && (header.commented || header.delimiter === SPACES))) return false;
    if (!spaced && tokenizer.count > 1 && !header.commented) return false;
    if (!this.metComment)
      this.notes.add("comments", `Passed over comments among the rows, the first on line ${this.line}.`);
    this.metComment = true;
    return true;
  }

  private checkRow(lines: Lines): void {
    const cells = this.tokenizer.cells(lines);
    const { length } = this.names;
    // Past the last name, the 234 of an unquoted 1,234 is a cell too many and no value.
    const isSplit = this.header.delimiter === "," && /^\d/.test(cells[length]) && /\d$/.test(cells[length - 1]);
    this.checkShape(cells, length, isSplit ? length : Math.max(length, (this.vacant.at(-1) ?? 0) + 1));
    // An empty last cell hides a cell too many or too few: it may be a trailing separator, or not be one.
    const shifted = cells.length > this.usualLength ? this.lastColumnHasBlanks : cells[length - 1] === "";
    if (shifted && cells.length !== this.usualLength) throw this.wrongWidth(cells, this.usualLength, "most rows have");
    const totals = totalsColumn(cells);
    if (totals < 0 || this.holdingTotals.has(totals)) return;
    const name = this.names[totals];
    const keep =
      name === undefined || hasRole(this.options, name) ? [] : [phrase`keep it with ${setting("categorical", [name])}`];
    throw new BadRow("totals-row", "this looks like a row of totals", ["Remove it", ...keep]);
  }

  private checkShape(cells: string[], least: number, most: number): void {
    if (
      this.header.cells.every((name, index) => name === (cells[index] ?? "")) &&
      reach(cells) <= this.header.cells.length
    ) {
      throw new BadRow("repeated-header", "the header stands here again", ["Remove the line"]);
    }
    if (cells.length >= least && reach(cells) <= most) return;
    throw this.wrongWidth(cells, least, this.header.rowNames ? "most rows have" : "the header has");
  }

  private wrongWidth(cells: string[], expected: number, source: string): BadRow {
    const { delimiter } = this.header;
    const sizes = `the row has ${plural(cells.length, "cell")} and ${source} ${expected}`;
    if (cells.length < expected) {
      const field = this.headings[cells.length] || undefined;
      return new BadRow("wrong-width", sizes, [`Fix the row that starts ${quote(cells[0])}`], field);
    }
    const numbers = delimiter === "," ? " (a decimal comma or a thousands separator too)" : "";
    const mark = delimiter === SPACES ? "a space" : quote(delimiter);
    return new BadRow("wrong-width", sizes, [`Quote each cell that holds ${mark}${numbers}`]);
  }
}
