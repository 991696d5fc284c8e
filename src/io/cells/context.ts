import { printable } from "../../core/errors.js";
import { type Phrase, phrase, setting } from "../../core/phrase.js";
import type { Notes } from "../notes.js";
import type { TableOptions } from "../options.js";
import { use } from "../problems.js";
import type { Column, Schema } from "../schema.js";
import type { Draft } from "./draft.js";
import type { Missing } from "./missing.js";
import type { NumberStyles } from "./number-styles.js";
import { fold } from "./spelling.js";

/** A longer cell is no spelling of a missing value. */
const LONGEST_SPELLING = 40;

/** What every field of one table shares. */
export interface Context {
  readonly schema: Schema;
  readonly draft: Draft;
  readonly missing: Missing;
  readonly numbers: NumberStyles;
  readonly options: TableOptions;
  readonly notes: Notes;
  /** How often the target has held each of the usual words for a missing value. */
  readonly missingLabels: Map<string, number>;
  /** Whether the schema lists the column. */
  lists(column: Column): boolean;
  /** Puts a new or changed column in the schema. */
  publish(column: Column): void;
}

/** The remedy of reading a cell as missing. */
export function asMissing(cell: string): Phrase[] {
  return cell.length > LONGEST_SPELLING || printable(cell) !== cell
    ? []
    : [phrase`declare it with ${setting("missing", [cell])}`];
}

/** Whether an option says what the column is, so that advice to call it something else would be refused. */
export function hasRole({ drop, numeric, text, weight }: TableOptions, column: string): boolean {
  return [drop, numeric, text, weight].flat().some((name) => name !== undefined && fold(name) === fold(column));
}

/** The remedies that change a column's type, unless a saved schema or an option has fixed it. */
export function retyping(options: TableOptions, column: string, ...settings: ("drop" | "categorical")[]): Phrase[] {
  return options.schema || hasRole(options, column) ? [] : settings.map((option) => use(option, [column]));
}
