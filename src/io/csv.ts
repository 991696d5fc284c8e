import { quote } from "../core/errors.js";
import { plural } from "../core/words.js";
import { commonest, fold } from "./cells.js";
import { nameColumns, startsWithUnits } from "./csv-columns.js";
import { Dialect } from "./dialect.js";
import { type Header, reach } from "./header.js";
import type { Lines } from "./lines.js";
import { NumberScanner } from "./numbers.js";
import type { TableOptions } from "./options.js";
import { Problem } from "./problems.js";
import { type Binding, type Field, IGNORED, Records, type Sample } from "./records.js";

const TOTALS = /^(?:(?:grand |sub)?totals?|sum):?$/i;

/** The column in which a row calls itself a row of totals, with nothing before it, or -1. */
function totalsColumn(cells: readonly string[]): number {
  const first = cells.findIndex((cell) => cell !== "");
  return TOTALS.test(cells[first]) ? first : -1;
}

/** The records of CSV, TSV and other delimited text, below the header. */
export class CsvRecords extends Records {
  override readonly closed = true;
  private readonly dialect: Dialect;
  private readonly scanner = new NumberScanner();
  private names: (string | undefined)[] = [];
  /** The number of cells in most rows, with the empty ones that trailing separators make. */
  private usualLength = 0;
  private lastColumnHasBlanks = false;
  private unitsLine = 0;
  /** A first record that holds a word among numbers, which may be a unit. */
  private doubtfulLine = 0;
  /** The columns in which "Total" is a value like any other. */
  private readonly holdingTotals = new Set<number>();

  constructor(
    private readonly header: Header,
    private readonly options: TableOptions,
    private readonly notes: Set<string>,
  ) {
    super();
    this.dialect = new Dialect(header.delimiter);
  }

  advance(lines: Lines): boolean {
    while (this.dialect.advance(lines)) {
      this.line = this.dialect.line;
      if (this.line !== this.unitsLine) return true;
    }
    return false;
  }

  sample(lines: Lines): Sample {
    const { header, options } = this;
    const width = reach(header.cells);
    let firstLine = 0;
    const rows = this.goodRecords(lines, () => {
      const cells = this.dialect.cells(lines);
      this.checkShape(cells, width, header.cells.length);
      firstLine ||= this.line;
      return cells;
    });
    if (rows.length > 1 && totalsColumn(rows[rows.length - 1]) >= 0) rows.pop();
    const declared = new Set(options.categorical?.map(fold));
    for (const [index, name] of header.cells.entries()) {
      if (declared.has(fold(name)) || rows.some((cells) => TOTALS.test(cells[index]))) this.holdingTotals.add(index);
    }
    const units = startsWithUnits(rows, options);
    if (units !== "no") rows.shift();
    if (units === "maybe") this.doubtfulLine = firstLine;
    if (units === "yes") {
      this.unitsLine = firstLine;
      this.notes.add(`Passed over line ${firstLine} as a row of units.`);
    }
    const columns = header.cells.map((_, index) => rows.map((cells) => cells[index] ?? ""));
    this.names = nameColumns(header, columns, options, this.notes);
    const { length } = this.names;
    this.usualLength = Math.max(length, commonest(rows.map((cells) => cells.length)) ?? 0);
    this.lastColumnHasBlanks = rows.some((cells) => cells.length === this.usualLength && cells[length - 1] === "");
    return new Map(this.names.flatMap((name, index) => (name === undefined ? [] : [[name, columns[index]]])));
  }

  bind(binding: Binding): (lines: Lines) => void {
    const { example } = binding;
    const fields = this.names.map((name) => (name === undefined ? IGNORED : binding.field(name)));
    const kept = binding.kept.map((name) => this.names.indexOf(name));
    return (lines) => {
      const plain = this.dialect.quoted === undefined && kept.length === 0;
      if (plain && this.readInPlace(lines, fields, binding)) return;
      example.clear();
      const cells = this.dialect.cells(lines);
      example.kept = kept.map((index) => cells[index] ?? "");
      this.readCells(cells, fields);
    };
  }

  /** The common path, which makes no string for a number. False if the record needs a closer look. */
  private readInPlace({ text, start, end }: Lines, fields: Field[], { example }: Binding): boolean {
    const { scanner } = this;
    const { code } = this.dialect;
    let at = start;
    let blanks = 0;
    try {
      for (let i = 0; i < fields.length; i++) {
        if (at > end) return false;
        const field = fields[i];
        let stop = at;
        if (field.feature !== undefined) {
          stop = scanner.scan(text, at);
          const doubtful = field.doubtsPoints && text[stop - 4] === ".";
          if ((stop === end || text.charCodeAt(stop) === code) && !doubtful && !Number.isNaN(scanner.value)) {
            example.add(field.feature, scanner.value);
            at = stop + 1;
            continue;
          }
        }
        while (stop < end && text.charCodeAt(stop) !== code) stop++;
        const cell = text.slice(at, stop).trim();
        if (i === blanks) {
          if (cell === "") blanks++;
          else if (cell === this.header.cells[i] || TOTALS.test(cell)) return false;
        }
        field.read(cell);
        at = stop + 1;
      }
    } catch (error) {
      if (error instanceof Problem) return false;
      throw error;
    }
    const trailing = end + 1 - at;
    return fields.length + trailing === this.usualLength && (trailing < 2 || this.dialect.isBlank(text.slice(at, end)));
  }

  private readCells(cells: string[], fields: Field[]): void {
    this.checkShape(cells, fields.length, fields.length);
    // An empty last cell hides a cell too many or too few: it may be a trailing separator, or not be one.
    const shifted = cells.length > this.usualLength ? this.lastColumnHasBlanks : cells[fields.length - 1] === "";
    if (shifted && cells.length !== this.usualLength) throw this.wrongWidth(cells, this.usualLength, "most rows have");
    const totals = totalsColumn(cells);
    if (totals >= 0 && !this.holdingTotals.has(totals)) {
      const column = quote(this.header.cells[totals]);
      throw new Problem(`this looks like a row of totals. Remove it, keep it with --categorical ${column}`);
    }
    try {
      for (let i = 0; i < fields.length; i++) fields[i].read(cells[i]);
    } catch (error) {
      if (!(error instanceof Problem) || this.line !== this.doubtfulLine) throw error;
      throw new Problem(`${error.message}, remove the line if it is a row of units`, error.column);
    }
  }

  private checkShape(cells: string[], least: number, most: number): void {
    if (cells.length < least || reach(cells) > most) throw this.wrongWidth(cells, least, "the header has");
    if (this.header.cells.every((name, index) => name === (cells[index] ?? ""))) {
      throw new Problem("the header stands here again. Remove the line");
    }
  }

  private wrongWidth(cells: string[], expected: number, source: string): Problem {
    const { delimiter } = this.header;
    const sizes = `the row has ${plural(cells.length, "cell")} and ${source} ${expected}`;
    if (cells.length < expected) {
      return new Problem(
        `${sizes}. Fix the row that starts ${quote(cells[0])}`,
        this.header.cells[cells.length] || undefined,
      );
    }
    const numbers = delimiter === "," ? " (a decimal comma or a thousands separator too)" : "";
    return new Problem(`${sizes}. Quote each cell that holds ${quote(delimiter)}${numbers} or set --delimiter`);
  }
}
