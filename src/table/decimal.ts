/** The most bytes that a number takes, as in -0.0000012345678901234567. */
export const LONGEST_NUMBER = 25;

const ZERO = 48;
const POINT = 46;
const MINUS = 45;
/** 10⁰ to 10²², all exact as doubles. */
const POWERS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
/** Veltkamp's constant, which splits a double into two halves whose products are exact. */
const SPLITTER = 2 ** 27 + 1;
/** A decision closer than this, in units of the 17th digit, is left to `String`. The sums err by under 2e-8. */
const MARGIN = 1e-6;

const DOUBLE = new DataView(new ArrayBuffer(8));

function writeAscii(bytes: Uint8Array, start: number, text: string): number {
  for (let i = 0; i < text.length; i++) bytes[start + i] = text.charCodeAt(i);
  return start + text.length;
}

/** Writes exactly `count` digits of a 32-bit whole number. */
function writeDigits(bytes: Uint8Array, start: number, whole: number, count: number): void {
  let rest = whole | 0;
  for (let at = start + count - 1; at >= start; at--) {
    const tenth = (rest / 10) | 0;
    bytes[at] = ZERO + rest - 10 * tenth;
    rest = tenth;
  }
}

/**
 * Writes the characters of `String(value)` at `start`, and returns their end, without making the string.
 *
 * The value is scaled to 17 digits by Dekker's exact product. The shortest decimal that reads back as the value is
 * then the nearest multiple of 100, 10 or 1 that lies within half the gap to the next double.
 */
export function writeNumber(bytes: Uint8Array, start: number, value: number): number {
  const size = Math.abs(value);
  DOUBLE.setFloat64(0, size);
  const upperBits = DOUBLE.getInt32(0);
  // Below a power of two the gap is half as wide.
  const isPowerOfTwo = (upperBits & 0xfffff) === 0 && DOUBLE.getInt32(4) === 0;
  if (!(size >= 1e-5 && size < 1e15) || isPowerOfTwo) return writeAscii(bytes, start, String(value));
  const exponent = (upperBits >> 20) - 1023;
  // 1233 / 4096 is log₁₀ 2.
  let power = 16 - ((exponent * 1233) >> 12);
  if (size * POWERS[power] >= 1e17) power--;
  const scale = POWERS[power];
  DOUBLE.setInt32(0, (exponent + 1023 - 53) << 20);
  DOUBLE.setInt32(4, 0);
  const halfGap = DOUBLE.getFloat64(0) * scale;

  const product = size * scale;
  const sizeHigh = SPLITTER * size - (SPLITTER * size - size);
  const scaleHigh = SPLITTER * scale - (SPLITTER * scale - scale);
  const sizeLow = size - sizeHigh;
  const scaleLow = scale - scaleHigh;
  const error = sizeHigh * scaleHigh - product + sizeHigh * scaleLow + sizeLow * scaleHigh + sizeLow * scaleLow;
  const head = Math.floor(product * 1e-8);
  const exactTail = product - head * 1e8 + error;

  let tail = -1;
  for (let step = 100; step >= 1; step /= 10) {
    const nearest = Math.floor(exactTail / step + 0.5) * step;
    const distance = Math.abs(nearest - exactTail);
    if (Math.abs(distance - halfGap) < MARGIN || step / 2 - distance < MARGIN) break;
    if (distance > halfGap) continue;
    tail = nearest;
    break;
  }
  if (tail < 0 || tail >= 1e8 || head < 1e8 || head >= 1e9) return writeAscii(bytes, start, String(value));

  let at = start;
  if (value < 0) bytes[at++] = MINUS;
  const wholeDigits = 17 - power;
  if (wholeDigits <= 0) {
    bytes[at++] = ZERO;
    bytes[at] = POINT;
    for (let i = wholeDigits; i < 0; i++) bytes[++at] = ZERO;
  }
  writeDigits(bytes, at + 1, head, 9);
  writeDigits(bytes, at + 10, tail, 8);
  if (wholeDigits > 0) {
    for (let i = 0; i < wholeDigits; i++) bytes[at + i] = bytes[at + i + 1];
    bytes[at + wholeDigits] = POINT;
  }
  let end = at + 18;
  while (bytes[end - 1] === ZERO) end--;
  return bytes[end - 1] === POINT ? end - 1 : end;
}
