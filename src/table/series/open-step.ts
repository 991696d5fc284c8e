/** What one file of orders leaves to the next: how far rows usually reach in a step, and the step that is not over. */

import { EMPTY } from "../../core/arrays.js";
import { COUNT } from "../../core/check.js";
import { InputError } from "../../core/errors.js";
import { type Fields, list, number, numbers, optional, parts, type Stored, text } from "../../core/fields.js";
import type { Entries } from "../../models/forecast/covariates.js";
import { isEntry } from "../../models/forecast/rows.js";
import type { FileRow, SeriesInput } from "./read-series.js";

/** How many steps' margins are remembered. */
const REMEMBERED = 100;

/** The time without a row at the start of a step, and at its end. */
export type Margins = readonly [head: number, tail: number];

/** A series' rows in the open step, as one. */
class Subtotal implements Stored, FileRow {
  readonly line = 0;
  key = "";
  wall = 0;
  offset: number | undefined = undefined;
  value = 0;
  orders = 0;
  entries: Entries[number][] = [];

  fields(): Fields<Subtotal> {
    return {
      ...{ key: text(), wall: number(), offset: optional(number()), value: number(), orders: number(COUNT) },
      entries: list(isEntry, "names and values"),
    };
  }
}

export class OpenStep implements Stored {
  heads: Float64Array = EMPTY;
  tails: Float64Array = EMPTY;
  /** The times of the open step's first and last rows, if there is one. */
  span: Float64Array = EMPTY;
  subtotals: Subtotal[] = [];

  fields(): Fields<OpenStep> {
    return {
      heads: numbers("any"),
      tails: numbers("any"),
      span: numbers("any"),
      subtotals: parts(() => new Subtotal()),
    };
  }

  /**
   * Whether a margin is unusually wide: past the 90th percentile of the others by more than that is past their median.
   * So a few early closings do not widen what is usual. With no others, it is compared with `usual`.
   */
  isWide(side: 0 | 1, margin: number, others: readonly Margins[], usual: number): boolean {
    const known = Float64Array.from([
      ...(side ? this.tails : this.heads),
      ...others.map((other) => other[side]),
    ]).sort();
    const at = (share: number): number => known[Math.floor(share * known.length)];
    return margin > (known.length > 0 ? 2 * at(0.9) - at(0.5) : usual);
  }

  remember(margins: readonly Margins[]): void {
    this.heads = Float64Array.from([...this.heads, ...margins.map(([head]) => head)].slice(-REMEMBERED));
    this.tails = Float64Array.from([...this.tails, ...margins.map(([, tail]) => tail)].slice(-REMEMBERED));
  }

  /** Hands its rows and their times over to a file with the given `times`, unless that file gives them again. */
  reopen(input: SeriesInput, times: readonly number[]): [input: SeriesInput, times: readonly number[]] {
    const { span, subtotals } = this;
    [this.span, this.subtotals] = [EMPTY, []];
    if (span.length === 0 || span.every((time) => times.includes(time))) return [input, times];
    if (times[0] <= span[span.length - 1]) {
      const cure = "Give either all the rows of that step, or only those after that one.";
      const message = `The file begins before the last row of the step that the saved model has left open. ${cure}`;
      throw new InputError(message, { code: "repeated-time" });
    }
    const joined = new Map(input);
    for (const subtotal of subtotals) joined.set(subtotal.key, [subtotal, ...(input.get(subtotal.key) ?? [])]);
    return [joined, [...span, ...times]];
  }

  keep(key: string, { wall, offset, value, orders, entries }: FileRow): void {
    this.subtotals.push(Object.assign(new Subtotal(), { key, wall, offset, value, orders, entries: [...entries] }));
  }
}
