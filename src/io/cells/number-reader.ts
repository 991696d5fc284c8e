import { quote } from "../../core/errors.js";
import { type Phrase, phrase, setting } from "../../core/phrase.js";
import { BadRow, use } from "../problems.js";
import type { Decimal } from "../schema.js";
import type { CellReader } from "./field.js";
import { arePlain, decimalOf, isAmbiguous, plainNumber, writtenNumber } from "./numbers.js";
import { asMissing } from "./remedies.js";
import { commonest } from "./spelling.js";

/** How one column of one input writes its numbers. */
export interface NumberStyle {
  /** Undefined if nothing has shown it. A point is then a decimal mark, and a comma is refused. */
  decimal: Decimal | undefined;
  /** Whether the column's own cells have shown that mark, so that no other would read them. */
  settled: boolean;
  unit: string;
  /** Whether 1.234 may be thousands, and so is refused. */
  doubtsPoints: boolean;
}

/** The decimal mark that most of the cells can only be read with, if any. */
export function shownDecimal(cells: readonly string[]): Decimal | undefined {
  const shown = (cell: string): Decimal | undefined => {
    const number = /[.,]/.test(cell) ? writtenNumber(cell) : undefined;
    return number && decimalOf(number);
  };
  // No plain number shows a comma, so the first that shows a point settles it.
  if (arePlain(cells)) return cells.some(shown) ? "." : undefined;
  return commonest(cells.flatMap((cell) => shown(cell) ?? []));
}

export function ambiguousCell(cells: readonly string[]): string | undefined {
  return cells.find((cell) => {
    const number = writtenNumber(cell);
    return number !== undefined && isAmbiguous(number);
  });
}

export function ambiguity(column: string, cell: string): BadRow {
  const remedy = phrase`Name the decimal mark with ${setting("decimal", ".")} or ${setting("decimal", ",")}`;
  const fault = `${quote(cell)} may hold a decimal mark or a thousands separator`;
  return new BadRow("ambiguous-number", fault, [remedy], column);
}

/**
 * Gives the number in a cell that is not missing. No decimal mark bears on an `exact` one, which JSON gives.
 * `others` say what else the user can do about a bad cell.
 */
export function numberReader(column: string, style: NumberStyle, others: () => Phrase[]): CellReader {
  const { decimal, settled, unit, doubtsPoints } = style;
  const plainWillDo = decimal !== "," && unit !== "%" && !doubtsPoints;
  return (cell, exact) => {
    if (exact !== undefined && unit !== "%") return exact;
    const plain = plainWillDo ? plainNumber(cell) : Number.NaN;
    if (!Number.isNaN(plain)) return plain;
    const number = writtenNumber(cell);
    if (number === undefined || (unit === "" && number.unit !== "")) {
      const remedies = ["Fix the cell", ...asMissing(cell), ...others()];
      throw new BadRow("not-a-number", `${quote(cell)} is not a number`, remedies, column);
    }
    const value = number[decimal ?? "."];
    if (decimal === undefined && isAmbiguous(number) && (doubtsPoints || cell.includes(","))) {
      throw ambiguity(column, cell);
    }
    if (Number.isNaN(value)) {
      const marks = decimal === "," ? "point, where the column has commas" : "comma, where a point is expected";
      const remedies = ["Fix the cell", ...(settled ? others() : [use("decimal", decimal === "," ? "." : ",")])];
      throw new BadRow("wrong-decimal", `${quote(cell)} has a decimal ${marks}`, remedies, column);
    }
    if (number.unit !== unit && (number.unit !== "" || (unit === "%" && value !== 0))) {
      const fault = `${quote(cell)} is not in ${quote(unit)} like the others`;
      throw new BadRow("wrong-unit", fault, ["Convert it", ...others()], column);
    }
    // Dividing would round twice, and 12.3% would then differ from 0.123.
    return unit === "%" ? Number((value / 100).toPrecision(15)) : value;
  };
}
