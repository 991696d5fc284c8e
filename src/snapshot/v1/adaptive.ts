/** The adaptive models of version 1. They are given what version 2's migration reads. */
import type { Fields } from "../migrate.js";

/** Version 1 clipped at so many deviations. A regressor is taken to have earned that. */
const CLIP = 40;
const OLD_STRIDE = 11;
const NEW_STRIDE = 16;
const NEVER = 1e300;

interface Column {
  field: string;
  category?: string;
  missing?: boolean;
}

function scales(columns: readonly Column[], old: Float64Array): Float64Array {
  // A wrong length stays wrong, and is refused when it is read.
  const table = new Float64Array(old.length === OLD_STRIDE * columns.length ? NEW_STRIDE * columns.length : 1);
  for (let i = 0; NEW_STRIDE * i + 1 < table.length; i++) {
    const slot = old.subarray(OLD_STRIDE * i, OLD_STRIDE * (i + 1));
    const [count, deviation, growth] = [slot[2], Math.sqrt(Math.abs(slot[4])), slot[10]];
    table.set([...slot.subarray(0, 8), growth, NEVER, -NEVER, count + 256, 0, -NEVER, 0, deviation], NEW_STRIDE * i);
  }
  return table;
}

function dense(head: Fields): Fields {
  const columns = head.columns as Column[];
  const categorical = new Set(columns.filter(({ category }) => category !== undefined).map(({ field }) => field));
  return {
    columns: columns.map(({ missing, ...column }) => (missing ? { ...column, lacks: "number" } : column)),
    lacked: [...(head.absences as number[]), ...new Array(2 * categorical.size).fill(0)],
    scales: scales(columns, head.scales as Float64Array),
  };
}

function ensemble({ head, logWeights, ...state }: Fields, earned: number): Fields {
  const rows = state.rows as number;
  // Sample weights counted in units of their geometric mean.
  const unit = rows === 0 ? 0 : Math.exp((logWeights as number) / (rows + 1));
  return {
    ...state,
    drift: true,
    clip: { earned },
    dense: dense(head as Fields),
    sampleWeights: { unit, usual: unit, total: unit * Math.min(rows, 10_000) },
    stale: {
      vectors: new Float64Array(0),
      losses: new Float64Array(10),
      sharpLosses: new Float64Array(5),
      gap: 1,
      due: 0,
    },
    noise: 1,
    inflation: 0,
  };
}

export function adaptiveClassifier(state: Fields): Fields {
  const classes = new Float64Array(2 * (state.classes as unknown[]).length);
  return { ...ensemble(state, 0), order: { classes } };
}

export function adaptiveRegressor({ latestError, reach, ...state }: Fields): Fields {
  const { count, size, noise, squares, histogram } = state.errors as Fields;
  const blend = state.blend as Record<string, Float64Array>;
  const steady = (state.filters as Record<string, Float64Array>[])[0];
  return {
    ...ensemble(state, CLIP ** 2),
    noise,
    // The new signal, the way back to the targets' mean, starts with no say.
    blend: {
      coefficients: Float64Array.of(...blend.coefficients, 0),
      diagonal: Float64Array.of(...blend.diagonal, 0),
      upper: Float64Array.of(...blend.upper, 0, 0, 0, 0),
      latestError,
      targetMean: steady.weights[0],
    },
    errors: { count, size, histogram },
    // A frozen model is the steady filter until copies have been scored, so its errors are that filter's.
    staleErrors: { count, size: Math.sqrt((squares as Float64Array)[0]), histogram },
    outliers: { bound: reach },
  };
}
