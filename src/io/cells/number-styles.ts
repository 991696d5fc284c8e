import { quote } from "../../core/errors.js";
import { type Phrase, phrase, setting } from "../../core/phrase.js";
import { unitOf } from "../infer/column.js";
import type { Notes } from "../notes.js";
import type { TableOptions } from "../options.js";
import { ReadError } from "../problems.js";
import type { Column, Decimal, Schema } from "../schema.js";
import type { CellReader } from "./field.js";
import { isPunctuation } from "./missing.js";
import { ambiguity, ambiguousCell, numberReader, shownDecimal } from "./number-reader.js";
import { retyping } from "./remedies.js";
import { commonest, fold } from "./spelling.js";
import type { Sample } from "./survey.js";

/** Bare punctuation among numbers is missing. Says so, and returns NaN. */
export function notePunctuation(notes: Notes, column: string): number {
  const message = `Column ${quote(column)} has bare punctuation among its numbers, which counts as missing.`;
  notes.add("punctuation", message, column);
  return Number.NaN;
}

interface ColumnReader {
  read: CellReader;
  /** Whether the column's plain numbers mean just what they say. */
  plain: boolean;
  doubtsPoints: boolean;
}

/** Decides how each column of one input writes its numbers. */
export class NumberStyles {
  /** The decimal mark that each column shows. */
  private readonly shown = new Map<string, Decimal>();
  /** The decimal mark of a column that shows none. */
  private readonly usual: Decimal | undefined;

  constructor(
    schema: Schema,
    cells: Sample,
    private readonly semicolons: boolean,
    private readonly options: TableOptions,
    private readonly notes: Notes,
  ) {
    const numeric = schema.columns.filter(({ type }) => type === "number").map(({ name }) => name);
    for (const name of [...numeric, schema.weight, schema.task === "regression" ? schema.target : undefined]) {
      const decimal = name === undefined ? undefined : shownDecimal(cells.get(name) ?? []);
      if (decimal !== undefined) this.shown.set(name as string, decimal);
    }
    this.usual = options.decimal ?? commonest(this.shown.values()) ?? schema.decimal;
    if (options.schema === undefined && this.usual !== undefined) schema.decimal = this.usual;
  }

  reader(name: string, cells: readonly string[], column?: Column): ColumnReader {
    const decimal = this.options.decimal ?? this.shown.get(name) ?? shownDecimal(cells.slice(0, 1)) ?? this.usual;
    if (decimal === undefined) this.checkClear(name, cells);
    if (decimal === ",") this.notes.add("decimal-comma", "Read commas in numbers as decimal marks.");
    const unit = cells.length > 0 ? unitOf(cells) : (column?.unit ?? "");
    if (column !== undefined) this.checkUnit(column, unit);
    if (unit !== "") {
      const reading = unit === "%" ? "as fractions: 12% is 0.12" : `without their ${quote(unit)}`;
      this.notes.add("unit", `Read the numbers of ${quote(name)} ${reading}.`, name);
    }
    const others = (): Phrase[] => (column ? retyping(this.options, name, "categorical") : []);
    const whole = cells.length > 0 && !cells.some((cell) => cell.includes("."));
    const doubtsPoints = decimal === undefined && this.semicolons && whole;
    const settled = decimal !== undefined && this.shown.get(name) === decimal;
    const number = numberReader(name, { decimal, settled, unit, doubtsPoints }, others);
    if (cells.some(isPunctuation)) notePunctuation(this.notes, name);
    const read: CellReader = (cell, exact) =>
      isPunctuation(cell) ? notePunctuation(this.notes, name) : number(cell, exact);
    return { read, plain: decimal !== "," && unit !== "%", doubtsPoints };
  }

  /** 1.234 is a fraction, unless semicolons and whole numbers beside it suggest thousands. */
  private checkClear(name: string, cells: readonly string[]): void {
    const cell = ambiguousCell(
      cells.filter((other) => other.includes(",") || (this.semicolons && other.includes("."))),
    );
    if (cell === undefined) return;
    if (!cells.every((other) => other.includes("."))) throw ambiguity(name, cell);
    const message = phrase`Read points in numbers as decimal marks. If they separate thousands, use ${setting("decimal", ",")}`;
    this.notes.add("decimal-point", message);
  }

  /** A bare amount is taken to be in the model's unit, but a bare 12 could be 12% or 1200%. */
  private checkUnit({ name, unit: learned = "" }: Column, unit: string): void {
    const units = [learned, unit];
    if (learned === unit || (units.includes("") && !units.includes("%"))) return;
    if (this.options.numeric?.some((forced) => fold(forced) === fold(name))) return;
    const [before, now] = units.map((text) => (text === "" ? "bare numbers" : `numbers in ${quote(text)}`));
    throw new ReadError(
      "wrong-unit",
      phrase`the model learned from ${before}, and these are ${now}. Convert them, or use ${setting("numeric", [name])} to take them as they are, with 12% as 0.12.`,
      { field: name },
    );
  }
}
