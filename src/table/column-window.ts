import type { Field } from "../core/fields.js";

/** Columns are judged over windows of so many rows in a row, so that a burst looks the same whenever it comes. */
export const WINDOW = 100;
/** Every window of an input's first rows is looked at, and after that one in `SPACING`. */
const FIRST_WINDOWS = 160;
const SPACING = 8;

/** Whether an input's row, counted from 0, lies in a window that is looked at. */
export function isWatched(row: number): boolean {
  const window = Math.floor(row / WINDOW);
  return window < FIRST_WINDOWS || window % SPACING === 0;
}

/** What is learned of a column changes little after so many windows, and from then on a quarter of those suffice. */
const SETTLED_WINDOWS = 1000;

/** To the spacing of the windows around it. A branch first taken late would cost V8 its code. */
function roundedUp(window: number): number {
  const spacing = 1 + (SPACING - 1) * Number(window >= FIRST_WINDOWS) + 3 * SPACING * Number(window >= SETTLED_WINDOWS);
  return spacing * Math.ceil(window / spacing);
}

/** The first row from this one on that is looked at while it is learned. */
export function nextProfiled(row: number): number {
  return Math.max(row, WINDOW * roundedUp(roundedUp(Math.floor(row / WINDOW))));
}

/** Fewer learned values than this set no range. */
export const LEAST_LEARNED = 20;
/** A summary's logarithms are multiples of this. */
const GRAIN = 1 / 16;

const DOUBLE = /* @__PURE__ */ new DataView(new ArrayBuffer(8));

/** The logarithm of a number's size to within 0.03, read off its bits, as only factors of 2 and more count. */
function roughLog(value: number): number {
  DOUBLE.setFloat64(0, value);
  return ((DOUBLE.getInt32(0) & 0x7fffffff) / 2 ** 20 - 1022.957) * Math.LN2;
}

const FIELDS = ["rows", "present", "numbers", "logSum", "squaredLogSum", "words", "unseen"] as const;

/** What one column held over some rows. */
export class Tally {
  rows = 0;
  present = 0;
  /** The numbers other than 0, and the logarithms of their sizes. */
  numbers = 0;
  logSum = 0;
  squaredLogSum = 0;
  words = 0;
  unseen = 0;

  get missingShare(): number {
    return 1 - this.present / this.rows;
  }

  get unseenShare(): number {
    return this.unseen / this.words;
  }

  /** The logarithm of the numbers' geometric mean, which a few wild values hardly move. */
  get logSize(): number {
    return this.logSum / this.numbers;
  }

  get logDeviation(): number {
    return Math.sqrt(Math.max(0, this.squaredLogSum / this.numbers - this.logSize ** 2));
  }

  addNumber(value: number): void {
    this.present++;
    if (value === 0) return;
    const log = roughLog(value);
    this.numbers++;
    this.logSum += log;
    this.squaredLogSum += log * log;
  }

  addWord(isUnseen: boolean): void {
    this.present++;
    this.words++;
    if (isUnseen) this.unseen++;
  }

  absorb(other: Tally, share = 1): void {
    for (const field of FIELDS) this[field] += share * other[field];
  }

  clear(): void {
    for (const field of FIELDS) this[field] = 0;
  }

  /** Keeps too little of the sizes to give back any number, even where there was only one. */
  coarsen(): void {
    if (this.numbers < LEAST_LEARNED) this.numbers = 0;
    const [size, deviation] = [this.logSize, this.logDeviation].map((log) =>
      this.numbers > 0 ? GRAIN * Math.round(log / GRAIN) : 0,
    );
    this.logSum = this.numbers * size;
    this.squaredLogSum = this.numbers * (size ** 2 + deviation ** 2);
  }
}

export const TALLY: Field<Tally> = {
  write: (tally) => Float64Array.from(FIELDS, (field) => tally[field]),
  read(state, name, tally) {
    for (const [i, value] of state.numbers(name, FIELDS.length).entries()) tally[FIELDS[i]] = value;
    return tally;
  },
};
