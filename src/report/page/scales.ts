import type { Curves } from "../../race/results.js";

export interface Span {
  readonly low: number;
  readonly high: number;
  readonly log: boolean;
}

/** The first rows' losses are wild, and would flatten all that follows. They may run off the chart. */
const WARM_UP = 0.08;
/** Curves further apart than this need a logarithmic axis for the lowest to keep its shape. */
const LOG_RATIO = 6;
/** A loss near 0 must not stretch a logarithmic axis without end. */
const WIDEST_RATIO = 1e4;

export const SHARES: Span = { low: -0.02, high: 1.02, log: false };

export function padded(low: number, high: number): Span {
  const margin = (high - low || Math.abs(high) || 1) * 0.06;
  return { low: low - margin, high: high + margin, log: false };
}

/** The stretch of the loss axis in which these curves can be told apart. */
export function lossSpan(curves: readonly Curves["rolling"][]): Span {
  const values = curves
    .flatMap((curve) => curve.slice(Math.floor(curve.length * WARM_UP)))
    .filter((value) => value !== null);
  if (values.length === 0) return { low: 0, high: 1, log: false };
  const [low, high] = [Math.min(...values), Math.max(...values)];
  if (high > low * LOG_RATIO) return { low: Math.max(low, high / WIDEST_RATIO) / 1.15, high: high * 1.25, log: true };
  const span = padded(low, high);
  return { ...span, low: Math.max(0, span.low) };
}

/** The least and the greatest value, without the wildest hundredth at each end. */
export function usualRange(values: readonly number[]): [low: number, high: number] {
  const sorted = [...values].sort((a, b) => a - b);
  const wild = Math.floor(values.length / 100);
  return [sorted[wild], sorted[sorted.length - 1 - wild]];
}

/** One stretch for both axes of a scatter plot. */
export function scatterSpan(pairs: readonly (readonly [number, number])[]): Span {
  if (pairs.length === 0) return padded(0, 1);
  const ends = [0, 1].flatMap((axis) => usualRange(pairs.map((pair) => pair[axis])));
  return padded(Math.min(...ends), Math.max(...ends));
}

/** Round numbers for a logarithmic axis, as many as have room. */
export function logTicks(low: number, high: number): number[] {
  const decades = Math.log10(high / low);
  const digits = decades < 1.3 ? [1, 1.5, 2, 3, 5, 7] : decades < 2.8 ? [1, 2, 5] : [1];
  const ticks: number[] = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++) {
    ticks.push(...digits.map((digit) => Number(`${digit}e${power}`)));
  }
  return ticks.filter((tick) => tick >= low && tick <= high);
}

const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 14 });
const PLAIN = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 14 });

/** An axis's labels, all in one style: 5K beside 10K. */
export function tickLabels(ticks: readonly number[]): string[] {
  // 10.0025K is harder to read than 10,002.5.
  const isRound = ticks.every((tick) => Number(tick.toPrecision(3)) === tick);
  const style = isRound && ticks.some((tick) => Math.abs(tick) >= 1e4) ? COMPACT : PLAIN;
  const labels = ticks.map((tick) => {
    const size = Math.abs(tick);
    return size >= 1e15 || (size > 0 && size < 1e-4)
      ? Number(tick.toPrecision(12)).toExponential()
      : style.format(tick);
  });
  // Evenly spaced ticks get as many decimals each: 101.30 beside 101.31.
  const isEven = Math.abs(ticks[2] - 2 * ticks[1] + ticks[0]) < 1e-3 * (ticks[1] - ticks[0]);
  if (!isEven || labels.some((label) => /[a-z]/i.test(label))) return labels;
  const minimumFractionDigits = Math.max(...labels.map((label) => label.split(".")[1]?.length ?? 0));
  return ticks.map((tick) =>
    tick.toLocaleString("en-US", { minimumFractionDigits, maximumFractionDigits: minimumFractionDigits }),
  );
}
