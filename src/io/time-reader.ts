import { notADate, openDateOrder } from "./cells/calendar.js";
import { parseTime } from "./cells/dates.js";
import { Missing } from "./cells/missing.js";
import type { TableOptions } from "./options.js";
import { locate } from "./problems.js";
import type { DateOrder } from "./schema.js";

/** Reads the cells of one column as moments. */
export interface TimeReader {
  /** The order of day and month, if the column needs one. */
  readonly order: DateOrder | undefined;
  /** Milliseconds since 1970, or NaN for a missing value. Throws an error for `Batch.reject`. */
  read(cell: string): number;
}

/** `allowed` are the orders that the column's sample allows, and `saved` is the one that an earlier input had. */
export function timeReader(
  column: string,
  allowed: readonly DateOrder[],
  options: TableOptions,
  saved?: DateOrder,
): TimeReader {
  const order = options.dateOrder ?? (allowed.length === 1 ? allowed[0] : saved);
  if (order === undefined && allowed.length > 1) throw locate(openDateOrder(column, allowed), { file: options.name });
  const missing = new Missing(options);
  return {
    order,
    read(cell) {
      const time = parseTime(cell, order);
      if (Number.isNaN(time) && !missing.value(cell))
        throw notADate(column, cell, allowed.length === 1 && allowed[0] === order, []);
      return time;
    },
  };
}
