import { MAX_MAGNITUDE } from "../../core/check.js";
import { textOf } from "./lines.js";

const PLUS = 43;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const NINE = 57;
const LETTER_E = 101;

/** Whole numbers of this many digits are exact as doubles. */
export const EXACT_DIGITS = 15;
/** The powers that are exact as doubles. */
export const POWERS_OF_TEN: Float64Array = /* @__PURE__ */ Float64Array.from({ length: 23 }, (_, power) =>
  Number(`1e${power}`),
);
const SPLITTER = 2 ** 27 + 1;
/** Far more than the relative error of a quotient's correction, and far less than its size. */
const SLACK = 2 ** -30;

/** a·b − fl(a·b), exactly (Dekker, 1971). */
function productError(a: number, b: number): number {
  const aHigh = a * SPLITTER - (a * SPLITTER - a);
  const bHigh = b * SPLITTER - (b * SPLITTER - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

/** (head·shift + tail) / divisor, worked in two doubles. NaN if it lies too near a tie to round with certainty. */
function longQuotient(head: number, shift: number, tail: number, divisor: number): number {
  const high = head * shift;
  const low = productError(head, shift) + tail;
  const quotient = high / divisor;
  const correction = (high - quotient * divisor - productError(quotient, divisor) + low) / divisor;
  const rounded = quotient + correction * (1 + SLACK);
  return rounded === quotient + correction * (1 - SLACK) ? rounded : Number.NaN;
}

/**
 * The number that the bytes spell, rounded as `Number` rounds it, or NaN if they spell none within ±1e100.
 * One operation on exact operands rounds once (Clinger, 1990), which covers most; the 17 digits that print a double
 * take a longer quotient, and the rest go through a string.
 */
export function decimalAt(bytes: Uint8Array, start: number, end: number): number {
  const negative = bytes[start] === MINUS;
  let at = negative || bytes[start] === PLUS ? start + 1 : start;
  let head = 0;
  let tail = 0;
  let tailDigits = 0;
  let digits = 0;
  let point = -1;
  for (; at < end; at++) {
    const byte = bytes[at];
    if (byte === POINT && point < 0) point = digits;
    else if (byte < ZERO || byte > NINE) break;
    else {
      digits++;
      if (head < POWERS_OF_TEN[EXACT_DIGITS - 1]) head = head * 10 + (byte - ZERO);
      else if (++tailDigits <= 4) tail = tail * 10 + (byte - ZERO);
    }
  }
  if (digits === 0) return Number.NaN;
  let power = point < 0 ? 0 : point - digits;
  if (at < end) {
    if ((bytes[at++] | 32) !== LETTER_E) return Number.NaN;
    const sign = bytes[at] === MINUS ? -1 : 1;
    if (bytes[at] === MINUS || bytes[at] === PLUS) at++;
    if (at >= end) return Number.NaN;
    let exponent = 0;
    for (; at < end; at++) {
      if (bytes[at] < ZERO || bytes[at] > NINE) return Number.NaN;
      exponent = exponent * 10 + (bytes[at] - ZERO);
    }
    power += sign * exponent;
  }
  let size = Number.NaN;
  if (Math.abs(power) < POWERS_OF_TEN.length) {
    const scale = POWERS_OF_TEN[Math.abs(power) | 0];
    if (tailDigits === 0) size = power < 0 ? head / scale : head * scale;
    else if (tailDigits <= 4 && power <= 0) size = longQuotient(head, POWERS_OF_TEN[tailDigits], tail, scale);
  }
  if (Number.isNaN(size)) size = Math.abs(Number(textOf(bytes, start, end)));
  return size > MAX_MAGNITUDE ? Number.NaN : negative ? -size : size;
}
