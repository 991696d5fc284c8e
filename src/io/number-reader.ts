import { quote } from "../core/errors.js";
import { commonest } from "./cells.js";
import { decimalOf, isAmbiguous, plainNumber, writtenNumber } from "./numbers.js";
import { Problem } from "./problems.js";
import type { Decimal } from "./schema.js";

/** How one column of one input writes its numbers. */
export interface NumberStyle {
  /** Undefined if nothing has shown it. A point is then a decimal mark, and a comma is refused. */
  decimal: Decimal | undefined;
  unit: string;
  /** Whether 1.234 may be thousands, and so is refused. */
  doubtsPoints: boolean;
}

/** The decimal mark that most of the cells can only be read with, if any. */
export function shownDecimal(cells: readonly string[]): Decimal | undefined {
  return commonest(
    cells.flatMap((cell) => {
      const number = /[.,]/.test(cell) ? writtenNumber(cell) : undefined;
      return (number && decimalOf(number)) ?? [];
    }),
  );
}

export function ambiguousCell(cells: readonly string[]): string | undefined {
  return cells.find((cell) => {
    const number = writtenNumber(cell);
    return number !== undefined && isAmbiguous(number);
  });
}

export function ambiguity(cell: string): string {
  return `${quote(cell)} may hold a decimal mark or a thousands separator. Name the decimal mark with --decimal . or --decimal ,`;
}

/** Gives the number in a cell that is not missing. No decimal mark bears on an `exact` one, which JSON gives. */
export type NumberReader = (cell: string, exact?: number) => number;

/** `remedy` says what else the user can do about a bad cell. */
export function numberReader(column: string, style: NumberStyle, remedy: string): NumberReader {
  const { decimal, unit, doubtsPoints } = style;
  const plainWillDo = decimal !== "," && unit !== "%" && !doubtsPoints;
  return (cell, exact) => {
    if (exact !== undefined && unit !== "%") return exact;
    const plain = plainWillDo ? plainNumber(cell) : Number.NaN;
    if (!Number.isNaN(plain)) return plain;
    const number = writtenNumber(cell);
    if (number === undefined || (unit === "" && number.unit !== "")) {
      throw new Problem(`${quote(cell)} is not a number. Fix the cell, declare it with --missing${remedy}`, column);
    }
    const value = number[decimal ?? "."];
    if (decimal === undefined && isAmbiguous(number) && (doubtsPoints || cell.includes(","))) {
      throw new Problem(`${ambiguity(cell)}.`, column);
    }
    if (Number.isNaN(value)) {
      const marks = decimal === "," ? "point, where the column has commas" : "comma, where a point is expected";
      throw new Problem(`${quote(cell)} has a decimal ${marks}. Fix the cell, set --decimal`, column);
    }
    if (number.unit !== unit && (number.unit !== "" || (unit === "%" && value !== 0))) {
      throw new Problem(`${quote(cell)} is not in ${quote(unit)} like the others. Convert it${remedy}`, column);
    }
    // Dividing would round twice, and 12.3% would then differ from 0.123.
    return unit === "%" ? Number((value / 100).toPrecision(15)) : value;
  };
}
