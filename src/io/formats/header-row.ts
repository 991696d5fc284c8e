import { plainNumber } from "../cells/numbers.js";
import { ReadError } from "../problems.js";
import type { Lines } from "../text/lines.js";
import type { Tokenizer } from "../text/tokenizer.js";

/** The header is sought among this many rows, comments aside, within so many lines and bytes. */
const SEARCHED_ROWS = 100;
const SEARCHED_LINES = 1000;
const SEARCHED_BYTES = 500_000;

export interface Candidate {
  cells: string[];
  line: number;
  lastLine: number;
  /** It starts as a comment does. */
  comment: boolean;
}

/** The number of cells up to the last that is not empty. */
export function reach(cells: readonly string[]): number {
  return cells.findLastIndex((cell) => cell !== "") + 1;
}

/** Whether the current line starts with #, % or //. */
export function startsAsComment({ bytes, start }: Pick<Lines, "bytes" | "start">): boolean {
  const first = bytes[start];
  return first === 35 || first === 37 || (first === 47 && bytes[start + 1] === 47);
}

function filled(cells: readonly string[]): number {
  return cells.filter((cell) => cell !== "").length;
}

function holdsNumber({ cells }: Candidate): boolean {
  return cells.some((cell) => !Number.isNaN(plainNumber(cell)));
}

function median(values: number[]): number {
  return values.sort((a, b) => a - b)[values.length >> 1];
}

export function candidates(lines: Lines, tokenizer: Tokenizer): Candidate[] {
  const head = lines.head(SEARCHED_LINES, SEARCHED_BYTES);
  const rows: Candidate[] = [];
  try {
    for (let plain = 0; plain < SEARCHED_ROWS && tokenizer.advance(head); ) {
      const comment = startsAsComment(head);
      if (!comment) plain++;
      if (tokenizer.flaw !== undefined) continue;
      rows.push({ cells: tokenizer.cells(head), line: tokenizer.line, lastLine: head.number, comment });
    }
  } catch (error) {
    // Under the right delimiter, a quote that never closes is met again when its row is read.
    if (!(error instanceof ReadError && error.code === "open-quote")) throw error;
  }
  return rows;
}

type Matches = (row: Candidate) => number;

/**
 * The header is the first row that is about as full as the data. The wanted names may move the choice
 * up, past rows that only look like titles, but never down, where they could be values.
 */
function pickByShape(rows: readonly Candidate[], matches: Matches): Candidate {
  const data = rows.slice(rows.length >> 1);
  const usualReach = median(data.map((row) => reach(row.cells)));
  const usualFill = median(data.map((row) => filled(row.cells)));
  const least = Math.max(usualFill - 1, Math.min(usualFill, 2));
  const index = rows.findIndex(({ cells }) => reach(cells) >= usualReach && filled(cells) >= least);
  const above = rows.slice(0, Math.max(index, 0));
  const shaped = rows[above.length];
  const named = above.reduceRight((best, row) => (matches(row) > matches(best) ? row : best), shaped);
  if (matches(named) > 0 || !holdsNumber(shaped)) return named;
  return above.findLast((row) => filled(row.cells) > 1) ?? shaped;
}

/** A header in a comment, as NumPy writes it, without the mark. It stays where the name is wanted with it. */
function uncommented(row: Candidate, width: number, matches: Matches): Candidate {
  const [first, ...rest] = row.cells;
  if (/^(?:#+|%+|\/\/)$/.test(first) && rest.length === width) return { ...row, cells: rest };
  const bare = { ...row, cells: [first.replace(/^(?:#+|%+|\/\/) */, ""), ...rest] };
  const gain = matches(bare) - matches(row);
  return gain > 0 || (gain === 0 && /^# (?!of )/.test(first)) ? bare : row;
}

/** A comment is the header only if it is as wide as the table, and has the wanted names or stands above bare data. */
export function pickHeader(rows: readonly Candidate[], matches: Matches): Candidate {
  const plain = rows.filter(({ comment }) => !comment);
  if (plain.length === 0) return pickByShape(rows, matches);
  const picked = pickByShape(plain, matches);
  const width = reach(picked.cells);
  const fitting = rows
    .filter(({ comment, line }) => comment && line < plain[0].line)
    .map((row) => uncommented(row, width, matches))
    .filter(({ cells }) => reach(cells) >= width && cells.length <= picked.cells.length + 1);
  const named = fitting.reduceRight((best, row) => (matches(row) > matches(best) ? row : best), picked);
  if (matches(named) > 0 || !holdsNumber(picked)) return named;
  return fitting.findLast((row) => reach(row.cells) === width && !holdsNumber(row)) ?? picked;
}

/**
 * Whether the rows start with a name that the header leaves out, as R writes tables. Under commas, a cell too many in
 * every row may as well come from a decimal comma, unless a point or R's quotes say otherwise.
 */
export function hasRowNames(header: Candidate, below: readonly Candidate[], delimiter: string, lines: Lines): boolean {
  const width = header.cells.length + 1;
  const longer = below.filter(({ cells }) => cells.length === width);
  const reaching = longer.filter(({ cells }) => reach(cells) === width);
  if (longer.length < 0.9 * below.length || 2 * reaching.length <= longer.length) return false;
  if (delimiter !== "," || longer.some(({ cells }) => cells.some((cell) => /^-?\d+\.\d+$/.test(cell)))) return true;
  const splitsNumber = (at: number): boolean =>
    longer.every(({ cells }) => /\d,\d+\D*$/.test(`${cells[at]},${cells[at + 1]}`) && /^\d/.test(cells[at + 1]));
  const first = lines.head();
  while (first.number < longer[0].line && first.advance());
  return first.current().startsWith('"') || !header.cells.some((_, at) => splitsNumber(at));
}
