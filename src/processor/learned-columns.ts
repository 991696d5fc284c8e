import { COUNT } from "../core/check.js";
import { type Field, type Fields, number, type Stored } from "../core/fields.js";
import type { Encoder } from "../features/encoder.js";
import type { Column, ColumnType } from "../io/schema.js";
import { knowsField, knowsWords, takesDates } from "./known-fields.js";

/** The learned rows that held a column, and those among them in which it was a word, or a number other than 0 and 1. */
type Tally = { rows: number; words: number; amounts: number };

const TALLIES: Field<Map<string, Tally>> = {
  write: (tallies) => [...tallies].map(([name, tally]) => ({ name, ...tally })),
  read: (state, field) =>
    new Map(
      state.parts(field).map((saved) => {
        const [rows, words, amounts] = ["rows", "words", "amounts"].map((name) => saved.number(name, COUNT));
        return [saved.string("name"), { rows, words, amounts }];
      }),
    ),
};

/** The type that reads a file's cells as the model read the events' values. */
function typeOf({ name, type }: Column, tally: Tally | undefined, encoder: Encoder | undefined): ColumnType {
  const { rows = 0, words = 0, amounts = 0 } = tally ?? {};
  if (type === "date" && encoder && takesDates(encoder, name)) return "date";
  // As categories, true and false would no longer be the 1 and 0 that were learned.
  if (type === "boolean" && amounts === 0 && 2 * words <= rows) return "boolean";
  const hasWords = tally ? words > 0 : type === "category";
  return hasWords || (encoder && knowsWords(encoder, name)) ? "category" : "number";
}

/** What the learned rows held, over all keys. A row that was only answered has no say in how a model reads a file. */
export class LearnedColumns implements Stored {
  rows = 0;
  tallies: Map<string, Tally> = new Map();

  count(column: string, value: number | string): void {
    let tally = this.tallies.get(column);
    if (tally === undefined) {
      tally = { rows: 0, words: 0, amounts: 0 };
      this.tallies.set(column, tally);
    }
    tally.rows++;
    if (typeof value === "string") tally.words++;
    else if (value !== 0 && value !== 1) tally.amounts++;
  }

  /**
   * Of the columns that events have shown, those for one key's model. It needs only the ones that most rows held. A
   * model that `isLoaded` may know a column from rows that were never counted here.
   */
  select(seen: readonly Column[], encoder: Encoder | undefined, isLoaded: boolean): Column[] {
    return seen.flatMap((column) => {
      const { name } = column;
      const tally = this.tallies.get(name);
      if (tally === undefined && !isLoaded) return [];
      const isNeeded = 2 * (tally?.rows ?? 0) > this.rows && (encoder === undefined || knowsField(encoder, name));
      return { name, type: typeOf(column, tally, encoder), ...(!isNeeded && { optional: true }) };
    });
  }

  fields(): Fields<LearnedColumns> {
    return { rows: number(COUNT), tallies: TALLIES };
  }
}
