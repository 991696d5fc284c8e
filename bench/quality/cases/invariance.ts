/** Changes to a file that should not matter. */
import { uniform } from "../../speed/data.js";
import { table, verdict } from "../../speed/tables.js";
import { count, percent, target } from "../cells.js";
import { fileIn, type Stream, streamsIn } from "../datasets.js";
import { altered, type Grid, readGrid } from "../grid.js";
import { learn, lossOn, ours } from "../ours.js";
import { differing } from "../scores.js";

/** The larger relative change of the loss, with these columns multiplied by 1e6 and by 1e-6. */
async function changeInUnits(stream: Stream, { header, rows }: Grid, columns: readonly string[]): Promise<number> {
  const chosen = header.map((name) => columns.includes(name));
  if (!chosen.includes(true)) throw new Error(`${stream.name} has no column ${columns}.`);
  const { loss } = await ours(stream);
  let worst = 0;
  for (const factor of [1e6, 1e-6]) {
    const scaled = rows.map((cells) => cells.map((cell, i) => (chosen[i] ? String(Number(cell) * factor) : cell)));
    const unit = columns.includes(stream.target) ? factor : 1;
    const changed = await lossOn(altered(stream, { header, rows: scaled }));
    worst = Math.max(worst, Math.abs(changed / unit / loss - 1));
  }
  return worst;
}

export async function units(folder: string): Promise<string> {
  const small = target("< 1%", (change) => change < 0.01);
  const rows: string[][] = [];
  for (const stream of streamsIn(folder)) {
    const grid = readGrid(stream);
    const { strongest } = await ours(stream);
    const choices = [[strongest], grid.header.filter((name) => name !== stream.target)];
    if (stream.task === "regression") choices.push([stream.target]);
    const changes: number[] = [];
    for (const columns of choices) changes.push(await changeInUnits(stream, grid, columns));
    const [one, all, own = ""] = changes.map((change) => percent(change, 3));
    rows.push([stream.name, `${one} (\`${strongest}\`)`, all, own, verdict(Math.max(...changes), small)]);
  }
  const header = ["Stream", "The strongest feature", "Every feature", "The target", "Largest change"];
  return table("Change in the loss when columns are multiplied by 1e6 or 1e-6", header, rows);
}

export async function order(folder: string): Promise<string> {
  const others = (["adult", "pollution", "segment", "vehicle", "sms"] as const).map((name) => fileIn(folder, name));
  const datasets = [...streamsIn(folder), ...others];
  const random = uniform(5);
  let compared = 0;
  let changed = 0;
  for (const dataset of datasets) {
    const { header, rows } = readGrid(dataset);
    const keys = header.map(random);
    const shuffled = [...header.keys()].sort((a, b) => keys[a] - keys[b]);
    const { forecasts } = await ours(dataset);
    for (const columns of [[...header.keys()].reverse(), shuffled]) {
      const move = (cells: readonly string[]): string[] => columns.map((column) => cells[column]);
      const moved = await learn(altered(dataset, { header: move(header), rows: rows.map(move) }));
      const { length } = differing(forecasts, moved.forecasts);
      if (length > 0) console.error(`  ${dataset.name}: ${length} predictions differ`);
      compared += forecasts.length;
      changed += length;
    }
  }
  const none = target("= 0", (predictions) => predictions === 0);
  return table(
    "Columns reversed, and shuffled",
    ["Files", "Predictions compared", "Differing in any bit"],
    [[count(datasets.length), count(compared), `${count(changed)}; ${verdict(changed, none)}`]],
  );
}
