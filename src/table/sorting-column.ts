import type { ColumnProfile } from "./column-profile.js";
import { LEAST_GROUP, LEAST_VALUES, LONGEST_RUN_SHARE } from "./row-order.js";
import type { TableProfile } from "./table-profile.js";

/** A few sorted files, one after another, are as bad as one. A cycle, as of minutes, turns back more often. */
const MOST_REVERSALS = 3;

function isSorted({ order, categories, isCounter }: ColumnProfile): boolean {
  if (order.values < LEAST_VALUES || order.longestRun > LONGEST_RUN_SHARE * order.values) return false;
  if (categories.size === 0) return isCounter && order.reversals <= MOST_REVERSALS;
  return order.changes === categories.size - 1 && order.values >= LEAST_GROUP * categories.size;
}

/** Whole numbers that are mostly new in each row, as row numbers and time stamps are. */
function isSerial({ order }: ColumnProfile): boolean {
  return !order.hasFractions && 2 * order.changes > order.values;
}

/**
 * The column that the rows are sorted by, unless a date shows that they are in order of time. A serial number is most
 * likely one of time too, so it is the answer only if `orderMatters`, and there is no other.
 */
export function sortingColumn({ columns }: TableProfile, orderMatters: boolean): string | undefined {
  const sorted = [...columns.values()].filter(isSorted);
  if (sorted.some(({ hasValues }) => !hasValues)) return undefined;
  return (sorted.find((column) => !isSerial(column)) ?? (orderMatters ? sorted[0] : undefined))?.name;
}
