/**
 * Partial dependence: the mean prediction over a sample of rows, with one field set to each of some values.
 *
 * @see Friedman (2001), Greedy Function Approximation, section 8.2
 */
import type { Label } from "../core/labels.js";
import { Classifier, type Model } from "../core/model.js";
import { calendarNames } from "../features/dates.js";
import { columnOf } from "../features/names.js";
import type { Schema } from "../io/schema.js";
import { shortened } from "./names.js";
import { type Dependence, ENDS } from "./results.js";

type Value = number | string;
export type SampledRow = ReadonlyMap<string, Value>;

const FIELDS = 4;
const FEWEST_ROWS = 10;
/** A number takes this many quantiles, and a category this many of its commonest values. */
const VALUES = 24;

interface Curve {
  readonly field: string;
  readonly label: Label | undefined;
  readonly points: Dependence["points"];
  /** From its lowest prediction to its highest. */
  readonly range: number;
}

function valuesOf(field: string, rows: readonly SampledRow[], absent: number | undefined): Value[] {
  const cells = rows.flatMap((row) => row.get(field) ?? absent ?? []);
  const numbers = cells.filter((cell) => typeof cell === "number").sort((a, b) => a - b);
  if (2 * numbers.length > cells.length) {
    // The middles of equal shares, which leave the wildest values out. A flag that is seldom set has just its ends.
    const quantiles = Array.from(
      { length: VALUES },
      (_, i) => numbers[Math.floor(((i + 0.5) * numbers.length) / VALUES)],
    );
    return [...new Set(quantiles[0] === quantiles[VALUES - 1] ? numbers : quantiles)].slice(0, VALUES);
  }
  const counts = new Map<Value, number>();
  for (const cell of cells) if (typeof cell === "string") counts.set(cell, (counts.get(cell) ?? 0) + 1);
  return [...counts]
    .sort((a, b) => b[1] - a[1])
    .slice(0, VALUES)
    .map(([category]) => category);
}

/** By class, or under `undefined` in a regression. */
function meanPredictions(model: Model, rows: readonly SampledRow[]): Map<Label | undefined, number> {
  const means = new Map<Label | undefined, number>();
  for (const row of rows) {
    const predictions: Iterable<[Label | undefined, number]> =
      model instanceof Classifier ? model.predictProbaOne(row) : [[undefined, model.predictOne(row) as number]];
    for (const [label, prediction] of predictions) means.set(label, (means.get(label) ?? 0) + prediction / rows.length);
  }
  return means;
}

/** One for each class. */
function curvesOf(model: Model, rows: readonly SampledRow[], field: string, values: readonly Value[]): Curve[] {
  if (values.length < 2) return [];
  const altered = rows.map((row) => new Map(row));
  const means = values.map((value) => {
    for (const row of altered) row.set(field, value);
    return meanPredictions(model, altered);
  });
  return [...means[0].keys()].map((label) => {
    const predictions = means.map((mean) => mean.get(label) as number);
    const points = values.map((value, i) => ({ value, prediction: predictions[i] }));
    return { field, label, points, range: Math.max(...predictions) - Math.min(...predictions) };
  });
}

function shownPoints({ points }: Curve): Dependence["points"] {
  if (typeof points[0].value === "number") return points;
  return points
    .toSorted((a, b) => b.prediction - a.prediction)
    .filter((_, i) => i < ENDS || i >= points.length - ENDS)
    .map(({ value, prediction }) => ({ value: shortened(String(value)), prediction }));
}

/**
 * A curve for each of the first `columns` that have one; a word of a text has none. Among a date's parts, and among
 * more than two classes, it is the one that moves most.
 */
export function dependenceOn(
  columns: readonly string[],
  model: Model,
  rows: readonly SampledRow[],
  { task, sparse }: Schema,
  nameOf: (label: Label) => string,
): Dependence[] {
  const fields = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  const found: Dependence[] = [];
  for (const column of rows.length < FEWEST_ROWS ? [] : columns) {
    const [curve] = fields
      .filter((field) => columnOf(field) === column)
      .flatMap((field) => curvesOf(model, rows, field, valuesOf(field, rows, sparse ? 0 : undefined)))
      .filter(({ label }) => task !== "binary" || label === true)
      .sort((a, b) => b.range - a.range);
    if (curve === undefined) continue;
    const label = task === "multiclass" && { label: nameOf(curve.label as Label) };
    const isDate = curve.field !== column && curve.field === calendarNames(column).days;
    const field = isDate ? { field: shortened(column), dates: true } : { field: shortened(curve.field) };
    found.push({ ...field, ...label, points: shownPoints(curve) });
    if (found.length === FIELDS) break;
  }
  return found;
}
