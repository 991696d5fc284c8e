/** A Parquet file's stored values as cells, with nothing lost: each is what a CSV file of the same table would hold. */

import type { SchemaElement } from "hyparquet";
import { cellOf } from "./objects.js";

/** Takes a value that is not null, and gives a number or the text of a cell. */
export type ToCell = (value: never) => string | number;

const PER_MILLISECOND = { MILLIS: 1, MICROS: 1e3, NANOS: 1e6 };
/** The powers of ten that a double holds exactly. */
const POWERS = /* @__PURE__ */ Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const strict = /* @__PURE__ */ new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function kindOf({ logical_type: logical, converted_type: converted }: SchemaElement): string | undefined {
  return logical?.type ?? converted;
}

/** How many of a time of day's units make a millisecond, if the column holds such times. */
function timeUnit({ logical_type: logical, converted_type: converted }: SchemaElement): number | undefined {
  if (logical?.type === "TIME") return PER_MILLISECOND[logical.unit];
  return converted === "TIME_MILLIS" ? 1 : converted === "TIME_MICROS" ? 1e3 : undefined;
}

export function scaleOf({ logical_type: logical, scale = 0 }: SchemaElement): number {
  return logical?.type === "DECIMAL" ? logical.scale : scale;
}

function hex(byte: number): string {
  return byte.toString(16).padStart(2, "0");
}

/** Bytes that are no UTF-8 are spelled as \x80, since a decoder would make one character of them all. */
export function textOfBytes(bytes: Uint8Array): string {
  try {
    return strict.decode(bytes);
  } catch {
    return escaped(bytes);
  }
}

function escaped(bytes: Uint8Array): string {
  const isPlain = (byte: number): boolean => byte > 32 && byte < 127 && byte !== 92;
  return Array.from(bytes, (byte) => (isPlain(byte) ? String.fromCharCode(byte) : `\\x${hex(byte)}`)).join("");
}

/** Older writers leave text unmarked. Whatever a cell would lose, such as a space at an end, is kept by escaping. */
function binaryCell(bytes: Uint8Array): string {
  const text = textOfBytes(bytes);
  if (/[^\P{Cc}\t\n\r]|\uffff/u.test(text) || text !== text.normalize()) return escaped(bytes);
  return text.replace(/^\s|\s$/g, (space) => escaped(new TextEncoder().encode(space)));
}

/** The shortest decimal that rounds to a 32-bit float: -999.9, where the float itself is -999.9000244140625. */
export function shortestFloat(value: number): number {
  if (Number.isInteger(value) || !Number.isFinite(value)) return value;
  const magnitude = Math.floor(Math.log10(Math.abs(value)));
  // Six digits always survive a float, and nine always identify one.
  for (let digits = 6; digits <= 9; digits++) {
    const scale = POWERS[digits - 1 - magnitude];
    const rounded = scale === undefined ? Number(value.toPrecision(digits)) : Math.round(value * scale) / scale;
    if (Math.fround(rounded) === value) return rounded;
  }
  return value;
}

/** A decimal's digits as a whole number. Bytes hold it in two's complement, the highest first. */
export function unscaled(stored: Uint8Array | number | bigint): bigint {
  if (!(stored instanceof Uint8Array)) return BigInt(stored);
  return BigInt.asIntN(
    8 * stored.length,
    stored.reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n),
  );
}

/** A number if a double holds its digits, and otherwise all of them as text. */
function decimalCell(stored: Uint8Array | number | bigint, scale: number): string | number {
  const whole = unscaled(stored);
  if (scale < POWERS.length && Math.abs(Number(whole)) < 1e15) return Number(whole) / POWERS[scale];
  const digits = String(whole < 0n ? -whole : whole).padStart(scale + 1, "0");
  const fraction = digits.slice(digits.length - scale).replace(/0+$/, "");
  return `${whole < 0n ? "-" : ""}${digits.slice(0, digits.length - scale)}${fraction && "."}${fraction}`;
}

/** How a leaf's values become cells, where `cellOf` will not do. */
export function leafCells(element: SchemaElement): ToCell | undefined {
  const { type, logical_type: logical } = element;
  const kind = kindOf(element);
  const unit = timeUnit(element);
  if (unit !== undefined)
    return (time: number) => new Date(Number(time) / unit).toJSON()?.slice(11, -1) ?? String(time);
  // Such a time is a clock's reading. With a Z it would be moved to another zone.
  if (logical?.type === "TIMESTAMP" && !logical.isAdjustedToUTC) {
    return (time: Date) => String(cellOf(time)).replace(/Z$/, "");
  }
  if (kind === "DECIMAL") return (stored: bigint) => decimalCell(stored, scaleOf(element));
  if (type === "FLOAT") return (value: number) => cellOf(shortestFloat(value));
  if (kind !== undefined) return undefined;
  if (type === "FIXED_LEN_BYTE_ARRAY") return (bytes: Uint8Array) => Array.from(bytes, hex).join("");
  return type === "BYTE_ARRAY" ? binaryCell : undefined;
}
