/**
 * Portable. The least and the greatest target, and how often each has come. An end that many targets reach and none
 * passes is a limit, such as five stars or 100%.
 */
import type { int, Memory } from "../kernel/platform.js";
import { ENDS, ROWS } from "./layout.js";

/** Each end is a target, the lower one negated, and then its count. */
export const LOWER = ENDS;
export const UPPER = ENDS + 2;
export const TIMES = 1;
export const ENDS_RECORD = 4;

/** An end is a limit once so many targets have reached it, and this share of them. */
const LEAST_TIMES: number = 20;
const LEAST_SHARE = 0.01;
/** Stands for no limit, and can be saved. */
export const NO_LIMIT = 1e300;

/** Counts a value so many `times` towards an end. */
export function reach(m: Memory, end: int, value: number, times: number): void {
  if (times === 0 || (m[end + TIMES] > 0 && value < m[end])) return;
  m[end + TIMES] = value === m[end] ? m[end + TIMES] + times : times;
  m[end] = value;
}

export function limitAt(m: Memory, end: int): number {
  return m[end + TIMES] >= Math.max(LEAST_TIMES, LEAST_SHARE * m[ROWS]) ? m[end] : NO_LIMIT;
}
