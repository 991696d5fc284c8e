/** Lays out an arena's sections, whose meaning step/layout.ts gives. */
import { READING } from "../family/family.js";
import { triangleLength } from "../kernel/panels.js";
import { BLEND_SIGNALS } from "../step/blend.js";
import * as at from "../step/layout.js";
import { residualsLength } from "../step/residuals.js";
import { SCALE } from "../step/scales.js";
import { FIRST_OF_H } from "../step/sums.js";

/** The length of a forecast, which is also that of a late label's memo. */
export function forecastLength(scores: number): number {
  return 2 + scores * (at.LINES + 1 + BLEND_SIGNALS);
}

/** The header's field for a section's start, how many items it has, and the length of each part of an item. */
type Section = readonly [start: number, items: number, ...parts: number[]];

function sectionsOf(header: Float64Array): Section[] {
  const [scores, capacity, numbers] = [header[at.SCORES], header[at.CAPACITY], header[at.NUMBERS]];
  const filters = scores * header[at.MEMBERS];
  const residuals = at.familyOf(header).isQuantity() ? residualsLength(header[at.KNOTS]) : 0;
  return [
    [at.SCALES, numbers, SCALE],
    [at.CELLS, numbers, at.CELL],
    [at.X, 1, capacity],
    [at.K, 1, capacity],
    [at.VECTORS, at.vectorCount(header), capacity],
    [at.FACTORS, filters, capacity, capacity, triangleLength(capacity >> 2)],
    [at.READINGS, filters, READING],
    [at.CONSTANT, 1, scores],
    [at.LATEST_ERRORS, 1, scores],
    [at.SCRATCH, at.SCRATCH_ARRAYS, scores],
    [at.FORECAST, 1, forecastLength(scores)],
    [at.MEMO, 1, forecastLength(scores)],
    [at.LIVE_RESIDUALS, 1, residuals],
    [at.FROZEN_RESIDUALS, 1, residuals],
    [at.POSTPONED, 1, (FIRST_OF_H + 2 * header[at.POSTPONED_WIDTH]) * header[at.POSTPONED_WIDTH]],
  ];
}

/** A new arena with this header, and the same shape or a larger one than `old`, whose numbers it keeps. */
export function layOut(header: Float64Array, old?: Float64Array): Float64Array {
  const sections = sectionsOf(header);
  let length = at.HEADER;
  for (const [start, items, ...parts] of sections) {
    header[start] = length;
    // Vector loads are quickest from an even position.
    length += 2 * Math.ceil((items * parts.reduce((a, b) => a + b)) / 2);
  }
  const m = new Float64Array(length);
  m.set(header);
  if (old === undefined) return m;
  for (const [i, [start, items, ...parts]] of sectionsOf(old).entries()) {
    for (let item = 0, from = old[start], to = m[start]; item < items; item++) {
      for (const [part, partLength] of parts.entries()) {
        m.set(old.subarray(from, from + partLength), to);
        from += partLength;
        to += sections[i][2 + part];
      }
    }
  }
  return m;
}
