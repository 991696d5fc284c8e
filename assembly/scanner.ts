// Reads the plain rows of delimited text, as src/io/text/tokenizer.ts would. src/io/text/scanner.ts drives it.
import {
  DOUBTFUL,
  EMPTY,
  END,
  ENTRIES,
  FIRST_CELL,
  LABELS,
  LINE_ENDS,
  NUMBER,
  PLAN,
  POWERS,
  SKIPPED,
  SLOT_COUNT,
  SLOTS,
  UNKNOWN,
} from "../src/io/text/scan-layout";

/** The value of a number that is too long to be read here, or NaN. */
declare function decimal(start: usize, end: usize): f64;
/** The value that a cell has had before, or `UNKNOWN`. */
declare function known(column: i32, start: usize, end: usize): f64;

const TAB = 9;
const LINE_FEED = 10;
const SPACE = 32;
const PLUS = 43;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const BACKSLASH = 92;
const EXACT_DIGITS: usize = 15;
/** 2⁶⁴ over the golden ratio. */
const GOLDEN: u64 = ((<u64>0x9e3779b9) << 32) | 0x7f4a7c15;

// An entry is a cell's value, its column and length, and its bytes by eights.
const KEY = 8;
const BYTES = 16;

let free: usize = ENTRIES;
let entries = 0;

/** The eight bytes at `at`, without those from `end` on. */
function eightAt(at: usize, end: usize): u64 {
  return end - at < 8 ? load<u64>(at) << (<u64>(64 - 8 * (end - at))) : load<u64>(at);
}

function holds(entry: usize, start: usize, end: usize): bool {
  for (let at = start; at < end; at += 8, entry += 8) if (load<u64>(entry, BYTES) !== eightAt(at, end)) return false;
  return true;
}

function remember(slot: usize, key: u64, start: usize, end: usize, value: f64): void {
  if (2 * entries === SLOT_COUNT || free + BYTES + (end - start) + 8 > <usize>END) return;
  entries++;
  store<u32>(slot, free, SLOTS);
  store<f64>(free, value);
  store<u64>(free, key, KEY);
  free += BYTES;
  for (let at = start; at < end; at += 8, free += 8) store<u64>(free, eightAt(at, end));
}

function wordValue(column: i32, start: usize, end: usize): f64 {
  const key = ((<u64>column) << 32) | <u64>(end - start);
  let hash = key * GOLDEN;
  for (let at = start; at < end; at += 8) hash = (rotl<u64>(hash, 29) ^ eightAt(at, end)) * GOLDEN;
  let slot = <usize>(hash >> 47);
  for (; ; slot += 4) {
    slot &= 4 * (SLOT_COUNT - 1);
    const entry = <usize>load<u32>(slot, SLOTS);
    if (entry === 0) break;
    if (load<u64>(entry, KEY) === key && holds(entry, start, end)) return load<f64>(entry);
  }
  const value = known(column, start, end);
  if (value !== UNKNOWN) remember(slot, key, start, end, value);
  return value;
}

/** Where the next `mark` or line end stands. */
function find(at: usize, mark: i32): usize {
  let found = 0;
  for (; found === 0; at += 16) {
    const bytes = v128.load(at);
    const isEnd = i8x16.eq(bytes, i8x16.splat(<i8>LINE_FEED));
    found = i8x16.bitmask(v128.or(i8x16.eq(bytes, i8x16.splat(<i8>mark)), isEnd));
  }
  return at - 16 + ctz(found);
}

/** 10 or more for any other byte. */
function digitAt(at: usize): u32 {
  return <u32>load<u8>(at) - ZERO;
}

/**
 * Reads a row of `width` cells. Its features go `offset` bytes after the first row's, and its label to `label`. Returns
 * where its line ends, or 0 if the row is not plain.
 */
function scanRow(at: usize, width: i32, delimiter: i32, quote: i32, offset: usize, label: usize): usize {
  for (let column = 0; column < width; at++) {
    let byte = <i32>load<u8>(at);
    if (byte <= SPACE) while (byte === SPACE || (byte === TAB && delimiter !== TAB)) byte = load<u8>(++at);
    const isQuoted = byte === quote;
    if (isQuoted) byte = load<u8>(++at);
    const start = at;
    const kind = load<i32>(8 * column, PLAN);
    let value = UNKNOWN;
    let numberEnd = at;
    let digits: usize = 0;
    if (kind === NUMBER) {
      const sign = <u64>(byte === MINUS);
      at += <usize>sign;
      const first = at;
      let mantissa: i64 = 0;
      let digit = digitAt(at);
      for (; digit < 10; digit = digitAt(++at)) mantissa = 10 * mantissa + digit;
      digits = at - first;
      let decimals: usize = 0;
      if (digit === <u32>(POINT - ZERO)) {
        const point = ++at;
        for (digit = digitAt(at); digit < 10; digit = digitAt(++at)) mantissa = 10 * mantissa + digit;
        decimals = at - point;
        digits += decimals;
      }
      if (digits - 1 < EXACT_DIGITS) {
        value = reinterpret<f64>(reinterpret<u64>(<f64>mantissa / load<f64>(8 * decimals, POWERS)) | (sign << 63));
      }
      numberEnd = at;
      byte = digit + ZERO;
    }
    let end = at;
    if (isQuoted) {
      end = find(at, quote);
      if (load<u8>(end) === LINE_FEED || load<u8>(end - 1) === BACKSLASH) return 0;
      at = end + 1;
      byte = load<u8>(at);
    } else if (byte !== delimiter && byte !== LINE_FEED) {
      at = find(at, delimiter);
      byte = load<u8>(at);
      for (end = at; load<u8>(end - 1) === SPACE; ) end--;
    }
    if (column === 0 && (start === end || load<u8>(load<u8>(start), DOUBTFUL))) {
      if (wordValue(FIRST_CELL, start, end) === UNKNOWN) return 0;
    }
    if (kind !== SKIPPED) {
      if (value === UNKNOWN || end !== numberEnd) {
        if (kind === EMPTY && start !== end) return 0;
        value = digits > 0 || (kind === NUMBER && load<u8>(start) === PLUS) ? decimal(start, end) : Number.NaN;
        if (kind !== EMPTY && Number.isNaN(value)) value = wordValue(column, start, end);
        if (value === UNKNOWN) return 0;
      }
      const first = <usize>load<u32>(8 * column, PLAN + 4);
      if (kind !== EMPTY) store<f64>(first === LABELS ? label : first + offset, value);
    }
    if (byte !== (++column < width ? delimiter : LINE_FEED)) return 0;
  }
  return at - 1;
}

/** Reads up to `most` rows of `features` values each, and stops before any that is not plain. Tells how many. */
export function scan(at: usize, limit: usize, most: i32, width: i32, features: i32, delimiter: i32, quote: i32): i32 {
  let row = 0;
  for (; row < most && at < limit; row++) {
    const end = inline.always(scanRow(at, width, delimiter, quote, 8 * features * row, LABELS + 8 * row));
    if (end === 0) break;
    store<u32>(4 * row, end, LINE_ENDS);
    at = end + 1;
  }
  return row;
}
