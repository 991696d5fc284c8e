/**
 * Marks of the states that a learner has been in, by which a merge knows what history two learners share. A mark is a
 * count of rows and a hash of the steady filter at that count. They stand in one list, the newest first.
 */
import { mixBits } from "../core/hash.js";
import * as at from "../step/layout.js";

export type Lineage = readonly number[];

/** Older marks are dropped. These reach back to 1/256 of the rows. */
export const MARKS = 32;
/** Fewer rows than this may well be the same in two learners by chance. */
export const FIRST_MARK = 32;

/** The first count from `rows` on that gets a mark. Four do each time that the rows double: 32, 40, 48, 56, 64, 80… */
export function nextMark(rows: number): number {
  let step = FIRST_MARK / 4;
  while (8 * step <= rows) step *= 2;
  return Math.max(FIRST_MARK, Math.ceil(rows / step) * step);
}

export function isMarkDue(rows: number): boolean {
  return (rows & 7) === 0 && nextMark(rows) === rows;
}

const bits = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** A hash that has taken in a number's bits. Young models get many marks, and spelling numbers out is slow. */
function mixed(hash: number, value: number): number {
  // Adding 0 makes -0 and 0 one number.
  bits.setFloat64(0, value + 0);
  return mixBits(mixBits(hash ^ bits.getInt32(0)) ^ bits.getInt32(4));
}

/** The lineage with a mark of the present state. */
export function marked(lineage: Lineage, rows: number, m: Float64Array): Lineage {
  const [weights, variances] = [at.vectorAt(m, 0, at.FIRST_FILTER), at.factorsAt(m, 0, 0)];
  let hash = mixed(0, rows);
  for (let slot = 0; slot < m[at.SIZE]; slot++) hash = mixed(mixed(hash, m[weights + slot]), m[variances + slot]);
  return [rows, hash >>> 2].concat(lineage.slice(0, 2 * MARKS - 2));
}
