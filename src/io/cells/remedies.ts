/** What a message about a cell or a column can advise. */

import { printable } from "../../core/errors.js";
import { type Phrase, phrase, setting } from "../../core/phrase.js";
import type { TableOptions } from "../options.js";
import { use } from "../problems.js";
import type { DateOrder } from "../schema.js";
import { fold } from "./spelling.js";

/** A longer cell is no spelling of a missing value. */
const LONGEST_SPELLING = 40;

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

export function dateOrders(orders: readonly DateOrder[]): Phrase {
  return orders.flatMap((order, i) => phrase`${i > 0 ? " or " : ""}${setting("dateOrder", order)}`);
}
