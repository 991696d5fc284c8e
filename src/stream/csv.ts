import { quote } from "../core/errors.js";
import { fold, missingTest } from "./cells.js";
import { Dialect } from "./dialect.js";
import { type Header, reach } from "./header.js";
import { holdsNumbers } from "./infer-column.js";
import type { Lines } from "./lines.js";
import { NumberScanner, writtenNumber } from "./numbers.js";
import type { TableOptions } from "./options.js";
import { Problem, plural } from "./problems.js";
import type { Binding, Field, Records, Sample } from "./records.js";

const TOTALS = /^(?:(?:grand |sub)?totals?|sum):?$/i;
const UNUSED: Field = { feature: undefined, read() {} };

/** The records of CSV, TSV and other delimited text, below the header. */
export class CsvRecords implements Records {
  readonly closed = true;
  private readonly dialect: Dialect;
  private readonly scanner = new NumberScanner();
  /** Each column's name, or undefined for a column that is left out. */
  private names: (string | undefined)[] = [];
  private unitsLine = 0;
  /** A first record that holds a word among numbers, which may be a unit. */
  private doubtfulLine = 0;
  private expectsTotals = true;

  constructor(
    private readonly header: Header,
    private readonly options: TableOptions,
    private readonly notes: Set<string>,
  ) {
    this.dialect = new Dialect(header.delimiter);
  }

  get line(): number {
    return this.dialect.line;
  }

  advance(lines: Lines): boolean {
    while (this.dialect.advance(lines)) if (this.dialect.line !== this.unitsLine) return true;
    return false;
  }

  sample(lines: Lines): Sample {
    const { cells: heading } = this.header;
    const rows: string[][] = [];
    let firstLine = 0;
    try {
      while (this.dialect.advance(lines)) {
        if (this.dialect.quoted instanceof Problem) continue;
        const cells = this.dialect.cells(lines);
        if (cells.length < reach(heading) || reach(cells) > heading.length || this.isHeader(cells)) continue;
        firstLine ||= this.line;
        rows.push(cells);
      }
    } catch (error) {
      // The rows before a quote that never closes are still good.
      if (!(error instanceof Problem)) throw error;
    }
    if (rows.length > 1 && TOTALS.test(rows[rows.length - 1][0])) rows.pop();
    const declared = this.options.categorical?.some((name) => fold(name) === fold(heading[0]));
    this.expectsTotals = !declared && !rows.some((cells) => TOTALS.test(cells[0]));
    if (this.startsWithUnits(rows, firstLine)) rows.shift();
    const columns = heading.map((_, index) => rows.map((cells) => cells[index] ?? ""));
    this.nameColumns(columns);
    return new Map(this.names.flatMap((name, index) => (name === undefined ? [] : [[name, columns[index]]])));
  }

  bind(binding: Binding): (lines: Lines) => void {
    const { example } = binding;
    const fields = this.names.map((name) => (name === undefined ? UNUSED : binding.field(name)));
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
    try {
      for (let i = 0; i < fields.length; i++) {
        if (at > end) return false;
        const field = fields[i];
        let stop = at;
        if (field.feature !== undefined) {
          stop = scanner.scan(text, at);
          if ((stop === end || text.charCodeAt(stop) === code) && !Number.isNaN(scanner.value)) {
            example.add(field.feature, scanner.value);
            at = stop + 1;
            continue;
          }
        }
        while (stop < end && text.charCodeAt(stop) !== code) stop++;
        const cell = text.slice(at, stop).trim();
        if (i === 0 && (cell === this.header.cells[0] || TOTALS.test(cell))) return false;
        field.read(cell);
        at = stop + 1;
      }
    } catch (error) {
      if (error instanceof Problem) return false;
      throw error;
    }
    return at >= end;
  }

  private readCells(cells: string[], fields: Field[]): void {
    if (cells.length < fields.length || reach(cells) > fields.length) throw this.wrongWidth(cells);
    if (this.isHeader(cells)) throw new Problem("the header stands here again. Remove the line");
    if (this.expectsTotals && TOTALS.test(cells[0])) {
      const column = quote(this.header.cells[0]);
      throw new Problem(`this looks like a row of totals. Remove it, or keep it with --categorical ${column}`);
    }
    try {
      for (let i = 0; i < fields.length; i++) fields[i].read(cells[i]);
    } catch (error) {
      if (error instanceof Problem && this.line === this.doubtfulLine) error.message += " (is this a row of units?)";
      throw error;
    }
  }

  private isHeader(cells: string[]): boolean {
    return this.header.cells.every((name, index) => name === (cells[index] ?? ""));
  }

  private wrongWidth(cells: string[]): Problem {
    const { delimiter } = this.header;
    const { length } = this.names;
    const sizes = `the row has ${plural(cells.length, "cell")} and the header has ${length}`;
    if (cells.length < length) {
      return new Problem(`${sizes}. Fix the row that starts ${quote(cells[0])}`, this.names[cells.length]);
    }
    const numbers = delimiter === "," ? ", as decimal commas and thousands separators do" : "";
    return new Problem(`${sizes}. Quote each cell that holds ${quote(delimiter)}${numbers}, or set --delimiter`);
  }

  /** A row of units has no number in the columns of numbers. One bare word could as well be a bad cell. */
  private startsWithUnits([first, ...rest]: string[][], line: number): boolean {
    if (rest.length === 0) return false;
    const isMissing = missingTest(this.options.missing);
    const below = (index: number): string[] => rest.slice(0, 20).map((cells) => cells[index] ?? "");
    const numeric = first.filter(
      (cell, index) => !isMissing(cell) && holdsNumbers(below(index).filter((other) => !isMissing(other))),
    );
    if (numeric.length === 0 || numeric.some((cell) => writtenNumber(cell))) return false;
    if (numeric.length === 1 && !/^[([].*[)\]]$/.test(numeric[0])) {
      this.doubtfulLine = line;
      return false;
    }
    this.unitsLine = line;
    this.notes.add(`Passed over line ${line} as a row of units.`);
    return true;
  }

  private nameColumns(columns: string[][]): void {
    const dropped = new Set(this.options.drop?.map(fold));
    const known = this.options.schema?.columns;
    const seen = new Map<string, number>();
    this.names = this.header.cells.map((cell, index) => {
      const name = cell.normalize();
      if (name === "" && !known?.some((column) => column.name === "") && this.isFiller(columns[index], index)) {
        return undefined;
      }
      const earlier = seen.get(name);
      seen.set(name, index);
      if (earlier === undefined) return name;
      if (name === "" && columns[index].every((value) => value === "")) return undefined;
      const used = known?.some((column) => column.type !== "ignored" && fold(column.name) === fold(name));
      const { target, weight, by } = this.options.schema ?? this.options;
      const role = [target, weight, by].some((other) => other !== undefined && fold(other) === fold(name));
      if (!role && (known ? !used : dropped.has(fold(name)))) return undefined;
      const drop = role || known ? "" : `, or leave both out with --drop ${quote(name)}`;
      throw new Problem(
        `columns ${earlier + 1} and ${index + 1} are both named ${quote(name)}. ` +
          `Rename one, or name all columns anew with --skip-rows ${this.header.lastLine} --columns A,B,…${drop}.`,
        undefined,
        this.header.line || undefined,
      );
    });
    // A trailing separator makes no column.
    while (this.names.length > reach(this.header.cells) && this.names.at(-1) === undefined) this.names.pop();
  }

  /** Whether an unnamed column is empty, or the row numbers that pandas and R write. */
  private isFiller(cells: string[], index: number): boolean {
    if (cells.every((cell) => cell === "")) return true;
    if (index > 0 || cells.length < 3 || cells.some((cell, row) => Number(cell) !== Number(cells[0]) + row))
      return false;
    this.notes.add("Left out the unnamed first column, which numbers the rows.");
    return true;
  }
}
