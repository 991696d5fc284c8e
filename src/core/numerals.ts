/** At most 1e100 in size, as every value is. */
const NUMERAL = /^\s*[+-]?(\d{1,40}(\.\d*)?|\.\d+)(e-\d+|e\+?[0-5]?\d)?\s*$/i;
/** Digits that a number would not keep: a leading zero, or more than a double holds. */
const CODE = /^\s*(0\d+|-?\d{16,})\s*$/;

/** Whether a text spells a number, as database drivers give decimals, and as forms and query strings give all. */
export function isNumeral(text: string): boolean {
  return NUMERAL.test(text);
}

/** Whether a text is a number wherever it stands. Codes such as 007 and long IDs are not, in a row as in a file. */
export function isQuantity(text: string): boolean {
  return NUMERAL.test(text) && !CODE.test(text);
}

/** A BigInt as a number, or as its digits if they are too many for a quantity. Any other value stays as it is. */
export function withoutBigInt(value: unknown): unknown {
  return typeof value !== "bigint" ? value : isQuantity(`${value}`) ? Number(value) : `${value}`;
}
