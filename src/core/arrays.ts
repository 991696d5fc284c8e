/** `array` if it holds `length` numbers, else a copy padded with zeros, with room for amortized growth. */
export function withRoom(array: Float64Array, length: number): Float64Array {
  if (length <= array.length) return array;
  const larger = new Float64Array(Math.max(length, Math.ceil(array.length * 1.5)));
  larger.set(array);
  return larger;
}

/** The start of every array that `withRoom` grows. */
export const EMPTY: Float64Array = /* @__PURE__ */ new Float64Array(0);
