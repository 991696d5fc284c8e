import { atLeast, table, verdict } from "../../speed/tables.js";
import { type Dataset, fileIn, streamsIn } from "../datasets.js";
import { altered, readGrid } from "../grid.js";
import { learn, ours } from "../ours.js";
import { differing } from "../scores.js";

/** Gives one row another row's label, and counts the rows from there to the first prediction that changes. */
async function rowsUntilFelt(dataset: Dataset): Promise<number> {
  const { header, rows } = readGrid(dataset);
  const column = header.indexOf(dataset.target as string);
  // Among the rows that types are inferred from, which are the only ones that the reader looks at ahead of time.
  const row = Math.min(rows.length >> 1, 500);
  const donor = rows.find((cells) => cells[column] !== rows[row][column]) as readonly string[];
  const changed = rows.with(row, rows[row].with(column, donor[column]));
  const { forecasts } = await learn(altered(dataset, { header, rows: changed }));
  const [first] = differing((await ours(dataset)).forecasts, forecasts);
  if (first === undefined) throw new Error(`On ${dataset.name}, a changed label changed no prediction.`);
  return first - row;
}

export async function leaks(folder: string): Promise<string> {
  const others = (["adult", "segment", "vehicle", "sms"] as const).map((name) => fileIn(folder, name));
  const rows: string[][] = [];
  for (const datasets of [[...streamsIn(folder), ...others], [fileIn(folder, "elec2, late")]]) {
    let soonest = Number.POSITIVE_INFINITY;
    for (const dataset of datasets) soonest = Math.min(soonest, await rowsUntilFelt(dataset));
    const [{ name, delay }] = datasets;
    const files = delay ? name : `${datasets.length} without a delay`;
    rows.push([files, `${soonest}; ${verdict(soonest, atLeast(delay ?? 1))}`]);
  }
  return table("One label changed", ["Files", "Fewest rows until a prediction changes"], rows);
}
