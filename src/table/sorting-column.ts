import type { ColumnProfile } from "./column-profile.js";
import type { TableProfile } from "./table-profile.js";

/** Fewer values, or values that are nearly all one, may stand in order by chance. */
const LEAST_VALUES = 50;
const LONGEST_RUN_SHARE = 0.95;
/** A few sorted files, one after another, are as bad as one. A cycle, as of minutes, turns back more often. */
const MOST_REVERSALS = 3;
/** Categories that stand in runs shorter than this are IDs, of orders or visits. */
const LEAST_GROUP = 10;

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
