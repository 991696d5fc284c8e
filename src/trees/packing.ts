import type { Snapshot, State } from "../core/state.js";

/** A snapshot's only bulk type is the Float64Array, so other arrays are saved as their bytes, padded to fill one. */
export function packBytes({ buffer, byteOffset, byteLength }: ArrayBufferView): Float64Array {
  const packed = new Float64Array(Math.ceil(byteLength / 8));
  new Uint8Array(packed.buffer).set(new Uint8Array(buffer, byteOffset, byteLength));
  return packed;
}

/** A copy of the `length` bytes that `packBytes` saved. */
export function unpackBytes(state: State, field: string, length: number): ArrayBuffer {
  const packed = state.raw(field) as Float64Array;
  state.expect(field, packed instanceof Float64Array && packed.length === Math.ceil(length / 8), `${length} bytes`);
  const padding = new Uint8Array(packed.buffer, packed.byteOffset + length, packed.byteLength - length);
  state.expect(
    field,
    padding.every((byte) => byte === 0),
    "padded with zeros",
  );
  return new Uint8Array(packed.buffer, packed.byteOffset, length).slice().buffer;
}

/** The code of a missing cell, and the most other values that a byte can stand for. */
const ABSENT = 255;

/** A column as a byte for each cell, if it has few different values, and otherwise whole. */
export function packColumn(column: Float64Array): Snapshot["state"] {
  const codeOf = new Map<number, number>();
  const codes = new Uint8Array(column.length).fill(ABSENT);
  for (let row = 0; row < column.length; row++) {
    if (Number.isNaN(column[row])) continue;
    if (!codeOf.has(column[row])) codeOf.set(column[row], codeOf.size);
    if (codeOf.size > ABSENT) return { cells: column.map((cell) => (Number.isNaN(cell) ? Number.NaN : cell)) };
    codes[row] = codeOf.get(column[row]) as number;
  }
  return { values: Float64Array.from(codeOf.keys()), codes: packBytes(codes) };
}

export function unpackColumn(state: State, size: number): Float64Array {
  if (state.has("cells")) return new Float64Array(unpackBytes(state, "cells", 8 * size));
  const values = state.numbers("values");
  const codes = new Uint8Array(unpackBytes(state, "codes", size));
  // Values are listed in the order in which they first appear.
  const used = [...new Set(codes)].filter((code) => code !== ABSENT);
  const fits =
    used.length === values.length && used.every((code, i) => code === i) && new Set(values).size === used.length;
  state.expect("codes", fits, "those of the values, which are all different");
  return Float64Array.from(codes, (code) => (code === ABSENT ? Number.NaN : values[code]));
}
