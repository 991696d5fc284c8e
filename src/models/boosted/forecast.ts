import { MAX_MAGNITUDE } from "../../core/check.js";
import { type Forest, STAGES } from "../../trees/forest.js";
import { START_SHARE } from "../../trees/objectives.js";

/**
 * A forecast has a line of numbers for each score: the adaptive model's score, which is its base, and then the signals
 * that may correct it. The first are the forests' lead over the base at each stage.
 */
export const LEADS = 1;
/** The base's lead over the steady score. */
export const RECENCY: number = LEADS + STAGES.length;
/** What the leaves have learned since they were grown. It is part of the leads, and this lets it count for more or less. */
export const MOVED: number = RECENCY + 1;
/** For classes, the base itself. For a live regressor, the forests' latest error and their smoothed error. */
export const EXTRA: number = MOVED + 1;
export const LINE: number = EXTRA + 2;

/** That signal is small, so it is scaled up for its coefficient to be learned as soon as the others. */
export const MOVED_SCALE = 2;

/** A forest that has read a row, the values of its leaves, and that row's scores at each stage. */
export interface Reading {
  readonly forest: Forest;
  readonly values: Float32Array;
  readonly scores: Float64Array;
}

/** Fills `out` with `count` lines. A forest has no say on a class that it never met, and less without its fields. */
export function fillForecast(
  out: Float64Array,
  { count, steady }: { readonly count: number; readonly steady: Float64Array },
  base: Float64Array,
  readings: readonly Reading[],
  classifies: boolean,
): void {
  for (let score = 0, at = 0; score < count; score++, at += LINE) {
    out[at] = base[score];
    for (let i = 1; i < LINE; i++) out[at + i] = 0;
    if (readings.length === 0) continue;
    out[at + RECENCY] = base[score] - steady[score];
    if (classifies) out[at + EXTRA] = base[score];
  }
  for (let i = 0; i < readings.length; i++) {
    const { forest, scores } = readings[i];
    const share = forest.footing / readings.length;
    for (let score = 0, at = (STAGES.length - 1) * forest.count; score < forest.count; score++, at++) {
      out[score * LINE + MOVED] += MOVED_SCALE * share * (scores[at] - forest.scores[at]);
    }
    for (let stage = 0; stage < STAGES.length; stage++) {
      const first = stage * forest.count;
      // What all classes have in common is arbitrary, so beside newer classes the forest's is taken to be the base's.
      let common = 0;
      for (let score = 0; forest.count < count && score < forest.count; score++) {
        common += (START_SHARE * steady[score] + scores[first + score] - base[score]) / forest.count;
      }
      for (let score = 0; score < forest.count; score++) {
        const lead = START_SHARE * steady[score] + scores[first + score] - base[score] - common;
        out[score * LINE + LEADS + stage] += share * lead;
      }
    }
  }
}

/** Sets `out` to each line's base plus its signals, weighed by `coefficients`. */
export function combine(forecast: Float64Array, count: number, coefficients: Float64Array, out: Float64Array): void {
  for (let score = 0, at = 0; score < count; score++, at += LINE) {
    let sum = 0;
    for (let i = 1; i < LINE; i++) sum += coefficients[i - 1] * forecast[at + i];
    out[score] = Math.min(Math.max(forecast[at] + sum, -MAX_MAGNITUDE), MAX_MAGNITUDE);
  }
}
