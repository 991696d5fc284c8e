import { State } from "../../core/state.js";
import * as at from "../../step/scales.js";
import type { Fields } from "../migrate.js";
import { type Column, Columns, isCounter, OLD } from "./encoder.js";

/** Version 2 kept no extremes. With none at all, the first value to come thrice might pass for a code. */
const PRESUMED_REACH = 2;

function fillScale(record: Float64Array, column: Column): void {
  const { scale } = column;
  at.openScale(record, 0);
  record[at.CENTRE] = scale[OLD.centre];
  record[at.FACTOR] = scale[OLD.factor];
  record[at.COUNT] = scale[OLD.count];
  record[at.MEAN] = scale[OLD.mean];
  record[at.VARIANCE] = Math.abs(scale[OLD.variance]);
  record[at.DUE] = scale[OLD.due];
  record[at.LOW] = scale[OLD.low];
  record[at.HIGH] = scale[OLD.high];
  record[at.CLOSES] = scale[OLD.closes];
  record[at.NARROWEST] = Math.max(scale[OLD.narrowest], scale[OLD.gap]);
  const reach = scale[OLD.factor] > 0 ? PRESUMED_REACH / scale[OLD.factor] : 0;
  const [lowest, highest] = isCounter(column)
    ? [scale[OLD.first], Math.max(scale[OLD.peak], scale[OLD.high])]
    : [scale[OLD.mean] - reach, scale[OLD.mean] + reach];
  for (let field = 0; field < at.RANKS; field++) {
    record[at.TOP + field] = highest;
    record[at.BOTTOM + field] = -lowest;
  }
  if (isCounter(column)) record[at.RISES] = record[at.COUNT];
}

/** Today's scales of an old encoder's numbers. */
export function scalesOf({ numbers }: Columns): Float64Array {
  const scales = new Float64Array(at.SCALE * numbers.length);
  for (const [index, column] of numbers.entries()) fillScale(scales.subarray(at.SCALE * index), column);
  return scales;
}

/** One side of a bandit, the context or the action, whose old state was that of its encoder. Slots stay as they were. */
export function sideFromVersion2(side: Fields): Fields {
  const columns = new Columns(new State(side, "Bandit", []));
  return { encoder: columns.encoder(), scales: scalesOf(columns) };
}
