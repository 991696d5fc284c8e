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

interface Printed {
  readonly key: string;
  readonly forecast: readonly { readonly prediction: number; readonly mean?: number }[];
}

/** A series' values, and what was forecast of the `future` ones. The total has its 0.9 quantile. */
export interface HeldBack extends Printed {
  readonly past: readonly number[];
  readonly future: readonly number[];
  readonly forecast: readonly { readonly prediction: number; readonly mean: number }[];
  readonly total: { readonly quantiles: readonly number[] };
}

/** The steps in a total. */
export const TOTAL = 6;

/** `more` are flags, which a build that is recorded for comparison may lack. */
export function heldBack(
  { name, path, horizon, knownAhead }: Panel,
  more: string = `--total ${TOTAL} --quantiles 0.9`,
): HeldBack[] {
  const dataset = { name, path, task: "regression" } as const;
  const { header, rows } = readGrid(dataset);
  const series = new Map<string, Cells[]>(rows.map(([key]) => [key, []]));
  for (const cells of rows) series.get(cells[0])?.push(cells);
  const shown = [...series.values()].flatMap((own) => [
    ...own.slice(0, -horizon),
    ...(knownAhead ? own.slice(-horizon).map((cells) => cells.with(2, "")) : []),
  ]);
  const flags = `--by series --time time --target value --horizon ${horizon} --json ${more}`.trim().split(" ");
  const { stdout } = run("forecast", altered(dataset, { header, rows: shown }).path, ...flags);
  const printed: HeldBack[] = JSON.parse(stdout).series;
  if (printed.length !== series.size) throw new Error(`Not every series of ${name} was forecast.`);
  return printed.map((one) => {
    const values = (series.get(one.key) as Cells[]).map((cells) => Number(cells[2]));
    return { ...one, past: values.slice(0, -horizon), future: values.slice(-horizon) };
  });
}

/**
 * The mean over series of the MASE of the medians, or of the RMSSE of the means (Hyndman and Koehler, 2006). A series of
 * scale 0 is left out.
 */
export function scaledLoss(
  { season, measure }: Panel,
  series: readonly (Printed & Pick<HeldBack, "past" | "future">)[],
): number {
  const size = (errors: readonly number[]): number =>
    measure === "mase" ? mean(errors.map(Math.abs)) : Math.sqrt(mean(errors.map((error) => error ** 2)));
  const scaled = series.flatMap(({ past, future, forecast }) => {
    const scale = size(past.slice(season).map((value, i) => value - past[i]));
    const points = forecast.map((step) => (measure === "rmsse" ? step.mean : undefined) ?? step.prediction);
    return scale > 0 ? size(future.map((value, h) => value - points[h])) / scale : [];
  });
  return mean(scaled);
}

export const panelLoss = (panel: Panel): number => scaledLoss(panel, heldBack(panel, ""));
