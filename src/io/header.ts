import { quote } from "../core/errors.js";
import { plural, withThousands } from "../core/words.js";
import { commonest, fold } from "./cells.js";
import { Dialect } from "./dialect.js";
import type { Lines } from "./lines.js";
import { plainNumber } from "./numbers.js";
import type { TableOptions } from "./options.js";
import { Problem } from "./problems.js";
import { columnNames, MAX_COLUMNS } from "./schema.js";

const DELIMITERS = [",", ";", "\t", "|"];
const SEARCHED_LINES = 100;
const SEARCHED_CHARACTERS = 500_000;

interface Candidate {
  cells: string[];
  line: number;
  lastLine: number;
}

export interface Header extends Candidate {
  delimiter: string;
  /** A later line that holds the wanted names, when the header does not. */
  rival?: number | undefined;
}

/** The number of cells up to the last that is not empty. */
export function reach(cells: readonly string[]): number {
  return cells.findLastIndex((cell) => cell !== "") + 1;
}

function filled(cells: readonly string[]): number {
  return cells.filter((cell) => cell !== "").length;
}

function median(values: number[]): number {
  return values.sort((a, b) => a - b)[values.length >> 1];
}

function candidates(lines: Lines, delimiter: string): Candidate[] {
  const dialect = new Dialect(delimiter);
  const head = lines.head(SEARCHED_LINES, SEARCHED_CHARACTERS);
  const rows: Candidate[] = [];
  try {
    while (dialect.advance(head)) {
      if (dialect.quoted instanceof Problem) continue;
      rows.push({ cells: dialect.cells(head), line: dialect.line, lastLine: head.number });
    }
  } catch (error) {
    // Under the right delimiter, a quote that never closes is met again when its row is read.
    if (!(error instanceof Problem)) throw error;
  }
  return rows;
}

/**
 * The header is the first row that is about as full as the data. The wanted names may move the choice
 * up, past rows that only look like titles, but never down, where they could be values.
 */
function pickHeader(rows: Candidate[], matches: (row: Candidate) => number): Candidate {
  const data = rows.slice(rows.length >> 1);
  const usualReach = median(data.map((row) => reach(row.cells)));
  const usualFill = median(data.map((row) => filled(row.cells)));
  const least = Math.max(usualFill - 1, Math.min(usualFill, 2));
  const index = rows.findIndex(({ cells }) => reach(cells) >= usualReach && filled(cells) >= least);
  const above = rows.slice(0, Math.max(index, 0));
  const shaped = rows[above.length];
  const named = above.reduceRight((best, row) => (matches(row) > matches(best) ? row : best), shaped);
  if (matches(named) > 0 || shaped.cells.every((cell) => Number.isNaN(plainNumber(cell)))) return named;
  return above.findLast((row) => filled(row.cells) > 1) ?? shaped;
}

function chosenDelimiter(option: string): string {
  const delimiter = option === "tab" || option === "\\t" ? "\t" : option;
  if (delimiter.length === 1 && !/["\r\n\uFEFF\d.+\-eE]/.test(delimiter)) return delimiter;
  throw new Problem(`--delimiter must be "tab" or one character that no number or quote uses, not ${quote(option)}.`);
}

/** Takes a first line such as "sep=;", by which a file tells Excel its delimiter. */
function declaredDelimiter(lines: Lines): string | undefined {
  const declared = /^"?sep=([^"\n])"?\n/i.exec(lines.head(1, 1).text)?.[1];
  if (declared !== undefined) lines.advance();
  return declared;
}

/** Finds the delimiter and the header among the first lines, and moves `lines` past the header. */
export function readHeader(lines: Lines, options: TableOptions, tabs: boolean): Header {
  const declared = declaredDelimiter(lines);
  const given = options.delimiter ?? declared;
  const delimiters = given === undefined ? [...(tabs ? ["\t"] : []), ...DELIMITERS] : [chosenDelimiter(given)];
  const names = options.schema ? columnNames(options.schema) : options.target === undefined ? [] : [options.target];
  const wanted = new Set(names.map(fold));
  const matches = (row: Candidate): number => row.cells.filter((cell) => cell && wanted.has(fold(cell))).length;
  let best: { header: Header; score: number[] } | undefined;
  for (const delimiter of delimiters) {
    const rows = candidates(lines, delimiter);
    if (rows.length === 0) continue;
    const given = options.columns && { cells: options.columns.map((name) => name.trim()), line: 0, lastLine: 0 };
    const row = given ?? (options.skipRows === undefined ? pickHeader(rows, matches) : rows[0]);
    const width = reach(row.cells);
    const below = rows.filter((other) => other.line >= row.line);
    const fitting = below.filter(({ cells }) => reach(cells) <= width && cells.length >= width).length;
    const regular = commonest(below.map(({ cells }) => cells.length)) === row.cells.length;
    const rival = matches(row) > 0 ? undefined : below.slice(0, 20).find((other) => matches(other) > 0)?.line;
    const score = [matches(row), Number(width > 1), fitting, Number(regular), width];
    const lead = best ? score.map((part, i) => part - (best?.score[i] ?? 0)).find((gap) => gap !== 0) : 1;
    if (lead !== undefined && lead > 0) best = { header: { ...row, delimiter, rival }, score };
  }
  if (best === undefined) {
    const dialect = new Dialect(delimiters[0]);
    if (dialect.advance(lines)) dialect.cells(lines);
    throw new Problem("there is no header and no row. Is this the right file?");
  }
  const { header } = best;
  if (header.cells.length > MAX_COLUMNS) {
    const size = `${plural(header.cells.length, "column")}, past the limit of ${withThousands(MAX_COLUMNS)}`;
    throw new Problem(`the header has ${size}. Write sparse data as LIBSVM.`, undefined, header.line);
  }
  while (lines.number < header.lastLine) lines.advance();
  return header;
}
