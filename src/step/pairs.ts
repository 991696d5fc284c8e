/**
 * Where WebAssembly takes a row's numbers two at a time, with the same bits: assembly/pairs.ts takes this file's place there.
 * JavaScript has no vectors, and so leaves them all to the general rules.
 */
import type { int, Memory } from "../kernel/platform.js";
import { addEntries, listRow } from "./sums.js";

/** Standardizes the first of the `left` numbers from `cell` on that are near their centres, and tells how many. */
export function standardizePairs(_m: Memory, _cell: int, _scale: int, _left: int, _x: int): int {
  return 0;
}

/** Observes the first of those numbers that change nothing but their running sums, and tells how many. */
export function observePairs(_m: Memory, _cell: int, _scale: int, _left: int, _isWaiting: boolean): int {
  return 0;
}

/** `addEntries` for a row that sets most of the features. */
export function addPairs(
  m: Memory,
  gradient: number,
  square: number,
  curvature: number,
  surprise: number,
  fading: number,
): boolean {
  listRow(m);
  return addEntries(m, gradient, square, curvature, surprise, fading);
}
