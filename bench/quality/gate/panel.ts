/** The `forecast` command on a file of many series, each of which has its last `horizon` values held back. */
import { run } from "../command.js";
import { altered, readGrid } from "../grid.js";
import { mean } from "../scores.js";

/** An entry of panels.json. Its file's first columns are series, time and value. */
export interface Panel {
  readonly name: string;
  readonly path: string;
  readonly horizon: number;
  readonly season: number;
  readonly measure: "mase" | "rmsse";
  readonly knownAhead?: readonly string[];
}

type Cells = readonly string[];
type Printed = { series: { key: string; forecast: { prediction: number }[] }[] };

/** The mean over series of MASE or RMSSE (Hyndman and Koehler, 2006). A series of scale 0 is left out. */
export function panelLoss({ name, path, horizon, season, measure, knownAhead }: Panel): number {
  const dataset = { name, path, task: "regression" } as const;
  const { header, rows } = readGrid(dataset);
  const series = new Map<string, Cells[]>(rows.map(([key]) => [key, []]));
  for (const cells of rows) series.get(cells[0])?.push(cells);
  const shown = [...series.values()].flatMap((own) => [
    ...own.slice(0, -horizon),
    ...(knownAhead ? own.slice(-horizon).map((cells) => cells.with(2, "")) : []),
  ]);
  const flags = `--by series --time time --target value --horizon ${horizon} --json`.split(" ");
  const printed: Printed = JSON.parse(run("forecast", altered(dataset, { header, rows: shown }).path, ...flags).stdout);
  if (printed.series.length !== series.size) throw new Error(`Not every series of ${name} was forecast.`);

  const size = (errors: readonly number[]): number =>
    measure === "mase" ? mean(errors.map(Math.abs)) : Math.sqrt(mean(errors.map((error) => error ** 2)));
  const scaled = printed.series.flatMap(({ key, forecast }) => {
    const values = (series.get(key) as Cells[]).map((cells) => Number(cells[2]));
    const [past, future] = [values.slice(0, -horizon), values.slice(-horizon)];
    const scale = size(past.slice(season).map((value, i) => value - past[i]));
    return scale > 0 ? size(future.map((value, h) => value - forecast[h].prediction)) / scale : [];
  });
  return mean(scaled);
}
