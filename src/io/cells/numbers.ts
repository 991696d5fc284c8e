import type { Decimal } from "../schema.js";

const PLAIN = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?$/;

/** The value of a cell that is a plain, finite number, such as -12.5 or 1e-3, or else NaN. */
export function plainNumber(cell: string): number {
  const value = PLAIN.test(cell) ? Number(cell) : Number.NaN;
  return Number.isFinite(value) ? value : Number.NaN;
}

/** Whether there are cells, and all are spelt as plain numbers. It is much quicker than reading them. */
export function arePlain(cells: readonly string[]): boolean {
  return cells.length > 0 && cells.every(RegExp.prototype.test, PLAIN);
}

/** A number as people write it, with its value under each decimal mark (NaN where it has none). */
export interface Written extends Record<Decimal, number> {
  /** The sign or word beside it, or "". */
  unit: string;
}

const CURRENCY = String.raw`[A-Z]{0,2}\p{Sc}|(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|kr\.?|Rs\.?)(?= |-\d[\d']*\.\d\d$)`;
// A lone letter counts only after a space, since "12A" is more often a seat than a current.
const UNIT = String.raw` ?(?:%|\p{Sc}|°\p{L}?|\p{L}[\p{L}/]{1,7}[23]?)| \p{L}[23]?`;
const DIGITS = String.raw`[.,]?\d(?:[\d.,' ]*\d)?(?:[eE][-+]?\d+)?`;
const WRITTEN = new RegExp(`^([-+]?)(?:(${CURRENCY}) ?)?([-+]?)(${DIGITS})(${UNIT})?$`, "u");
// Groups of three, or of two before the last as in India, all with the same separator.
const GROUPED = /^[1-9]\d{0,2}([.,' ])(?:(?:\d{3}\1)*|(?:\d{2}\1)*)\d{3}$/;
const LONGEST = 64;

function valueUnder(digits: string, decimal: Decimal): number {
  const [whole = "", fraction, extra] = digits.split(decimal);
  if (extra !== undefined) return Number.NaN;
  const bare = GROUPED.test(whole) ? whole.replace(/\D/g, "") : whole;
  if (bare.includes(".")) return Number.NaN;
  return plainNumber(fraction === undefined ? bare : `${bare}.${fraction}`);
}

/** Reads thousands separators, either decimal mark, a unit, and an accountant's brackets or trailing minus. */
export function writtenNumber(cell: string): Written | undefined {
  const plain = plainNumber(cell);
  if (!Number.isNaN(plain)) {
    const grouped = cell.at(-4) === "." ? valueUnder(cell.replace(/^[-+]/, ""), ",") : Number.NaN;
    return { ".": plain, ",": cell.includes(".") ? Math.sign(plain) * grouped : plain, unit: "" };
  }
  if (cell.length > LONGEST) return undefined;
  const text = cell
    .replace(/[\uFF0B-\uFF19\uFF05\u00A0\u202F\u2009℃℉²³]/g, (wide) => wide.normalize("NFKC"))
    .replace("−", "-")
    .replaceAll("’", "'")
    .replace(/^\((.*)\)$/, "-$1")
    .replace(/^(\d[\d.,' ]*)-$/, "-$1");
  const [, outerSign, before, innerSign, digits, after] = WRITTEN.exec(text) ?? [];
  if (digits === undefined || (outerSign && innerSign) || (before && after)) return undefined;
  const sign = outerSign === "-" || innerSign === "-" ? -1 : 1;
  const [point, comma] = [valueUnder(digits, "."), valueUnder(digits, ",")];
  if (Number.isNaN(point) && Number.isNaN(comma)) return undefined;
  return { ".": sign * point, ",": sign * comma, unit: (before ?? after ?? "").trim() };
}

/** The only decimal mark under which the number can be read, if there is just one. */
export function decimalOf(number: Written): Decimal | undefined {
  if (Number.isNaN(number["."])) return ",";
  return Number.isNaN(number[","]) ? "." : undefined;
}

/** Whether the value depends on the decimal mark, as that of 1,234 does. */
export function isAmbiguous(number: Written): boolean {
  return decimalOf(number) === undefined && number["."] !== number[","];
}
