/**
 * Nearly every value is a usual one: it is near its centre, and changes nothing but its running sums. In WebAssembly,
 * assembly/pairs.ts takes this file's place, and takes such values two at a time, with the same bits. Each function tells
 * how many it took of the `left` numbers from `cell` on. JavaScript has no vectors, so it leaves them all to scales.ts.
 */
import type { int, Memory } from "../kernel/platform.js";

export function standardizePairs(_m: Memory, _cell: int, _scale: int, _left: int, _x: int): int {
  return 0;
}

export function observePairs(_m: Memory, _cell: int, _scale: int, _left: int, _isWaiting: boolean): int {
  return 0;
}
