import type { Fields } from "../migrate.js";

/** Version 2 knew neither how long a column's runs were nor how many rows a category had, so both get their upper bound. */
function column({ latest, rises, falls, hashes, arrivals, ...rest }: Fields): Fields {
  const changes = (rises as number) + (falls as number);
  const values = (rest.total as Float64Array)[1] + (rest.window as Float64Array)[1];
  const order = { values, changes, rises, run: 0, longestRun: values, hasFractions: false, last: 0 };
  const categories = Array.from(hashes as Float64Array).flatMap((hash, i) => [hash, (arrivals as Float64Array)[i], 3]);
  return { ...rest, order, categories: Float64Array.from(categories) };
}

/** Turns the profile of columns in a `TableModel`'s state, in place. */
export function withColumnOrders(table: Fields): Fields {
  const profile = (table.history as Fields | undefined)?.profile as Fields | undefined;
  if (profile !== undefined) profile.columns = (profile.columns as Fields[]).map(column);
  return table;
}
