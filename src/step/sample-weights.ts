/**
 * Portable. Sample weights count in a unit near Σw² / Σw, so that their own unit does not matter, and rows count as
 * many as their effective sample size. When the unit moves, a model restates what it knows in the new one. So any two
 * rows count in just the ratio of their weights, however far apart they stand.
 *
 * @see Kish (1965), Survey Sampling
 */
import type { int, Memory } from "../kernel/platform.js";

/** 0 before the first row. */
export const WEIGHT_UNIT = 0;
export const WEIGHT_TOTAL = 1;
export const USUAL_WEIGHT = 2;

/** The usual weight is that of about the last 10,000 rows. */
const FADING = 0.9999;
/** A change of unit rescales every variance, so it waits until the usual weight is off by this factor. */
const SLACK: number = 2;

/** Takes in a weight above 0. Returns how many times the unit has grown, which is nearly always 1. */
export function addSampleWeight(m: Memory, at: int, weight: number): number {
  const unit = m[at + WEIGHT_UNIT];
  m[at + WEIGHT_TOTAL] = FADING * m[at + WEIGHT_TOTAL] + weight;
  if (weight !== m[at + USUAL_WEIGHT]) {
    m[at + USUAL_WEIGHT] += (weight / m[at + WEIGHT_TOTAL]) * (weight - m[at + USUAL_WEIGHT]);
  }
  const usual = m[at + USUAL_WEIGHT];
  if (usual <= SLACK * unit && SLACK * usual >= unit) return 1;
  m[at + WEIGHT_UNIT] = usual;
  return unit > 0 ? Math.min(usual / unit, 1e100) : 1;
}
