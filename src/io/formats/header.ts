import { quote } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import { plural, withThousands } from "../../core/words.js";
import { plainNumber } from "../cells/numbers.js";
import { commonest, fold } from "../cells/spelling.js";
import type { TableOptions } from "../options.js";
import { ReadError } from "../problems.js";
import { columnNames, MAX_COLUMNS } from "../schema.js";
import type { Lines } from "../text/lines.js";
import { SPACES, Tokenizer } from "../text/tokenizer.js";
import { type Candidate, candidates, hasRowNames, pickHeader, reach } from "./header-row.js";

const DELIMITERS = [",", ";", "\t", "|"];

export interface Header extends Candidate {
  delimiter: string;
  /** Each row starts with its name, which the header leaves out. */
  rowNames: boolean;
  /** Comments stand above it. */
  commented: boolean;
  /** A later line that holds the wanted names, when the header does not. */
  rival: number | undefined;
}

/** A header under one delimiter, and the evidence for it. */
interface HeaderGuess {
  header: Header;
  /** How many of the wanted names it holds. */
  matches: number;
  width: number;
  /** How many rows there are from it on, and how many of those have its width. */
  rows: number;
  fitting: number;
  regular: boolean;
}

function chosenDelimiter(option: string): string {
  const delimiter = option === "tab" || option === "\\t" ? "\t" : option;
  if (delimiter === SPACES || (delimiter.length === 1 && !/["\r\n\uFEFF\d.+\-eE]/.test(delimiter))) return delimiter;
  throw new ReadError(
    "invalid-value",
    phrase`${setting("delimiter")} must be "tab", "spaces" or one character that no number or quote uses, not ${quote(option)}.`,
  );
}

/** Takes a first line such as "sep=;", by which a file tells Excel its delimiter. */
function declaredDelimiter(lines: Lines): string | undefined {
  const declared = /^"?sep=([^"\n])"?\n/i.exec(lines.head(1).rest())?.[1];
  if (declared !== undefined) lines.advance();
  return declared;
}

function readUnder(lines: Lines, delimiter: string, options: TableOptions): HeaderGuess | undefined {
  const { schema, target, columns, skipRows } = options;
  const wanted = new Set((schema ? columnNames(schema) : target === undefined ? [] : [target]).map(fold));
  const matches = (row: Candidate): number => row.cells.filter((cell) => cell && wanted.has(fold(cell))).length;
  const rows = candidates(lines, new Tokenizer(delimiter, options.quotes));
  if (rows.length === 0) return undefined;
  const given = columns && { cells: columns.map((name) => name.trim()), line: 0, lastLine: 0, comment: false };
  const row = given ?? (skipRows === undefined ? pickHeader(rows, matches) : rows[0]);
  const later = rows.filter((other) => other.line > row.line);
  const below = later.every(({ comment }) => comment) ? later : later.filter(({ comment }) => !comment);
  const rowNames = !given && hasRowNames(row, below, delimiter, lines);
  const width = reach(row.cells) + Number(rowNames);
  const lengths = [...(given ? [] : [row.cells.length + Number(rowNames)]), ...below.map(({ cells }) => cells.length)];
  const rival = matches(row) > 0 ? undefined : below.slice(0, 20).find((other) => matches(other) > 0)?.line;
  return {
    header: { ...row, delimiter, rowNames, commented: rows[0].comment && rows[0].line !== row.line, rival },
    matches: matches(row),
    width,
    rows: lengths.length,
    fitting: Number(!given) + below.filter(({ cells }) => reach(cells) <= width && cells.length >= width).length,
    regular: commonest(lengths) === row.cells.length + Number(rowNames),
  };
}

function better(best: HeaderGuess | undefined, next: HeaderGuess | undefined): HeaderGuess | undefined {
  if (best === undefined || next === undefined) return best ?? next;
  const [a, b] = [best, next].map((r) => [r.matches, Number(r.width > 1), r.fitting, Number(r.regular), r.width]);
  return (b.map((part, i) => part - a[i]).find((gap) => gap !== 0) ?? 0) > 0 ? next : best;
}

/** Spaces stand inside cells too, so they separate only where they give a regular table and no usual delimiter does. */
function spacesWin(spaced: HeaderGuess, usual: HeaderGuess | undefined): boolean {
  if (spaced.width < 2 || spaced.fitting < 0.7 * spaced.rows) return false;
  if (usual === undefined || usual.width < 2 || 2 * usual.fitting < usual.rows) {
    const sameNames = usual !== undefined && usual.width > 1 && usual.header.line === spaced.header.line;
    const keepsDelimiters = sameNames && usual.header.line > 0 && usual.header.delimiter !== "\t";
    return !keepsDelimiters && spaced.matches >= (usual?.matches ?? 0);
  }
  const hasNumbers = ({ header }: HeaderGuess): boolean =>
    header.cells.some((cell) => !Number.isNaN(plainNumber(cell)));
  if (spaced.header.line < usual.header.line) return usual.matches === 0 && (spaced.matches > 0 || hasNumbers(usual));
  // Tabs that align columns come in runs, or mixed with spaces.
  return usual.header.delimiter === "\t" && spaced.matches >= usual.matches && spaced.fitting > usual.fitting;
}

/** Finds the delimiter and the header among the first lines, and moves `lines` past the header. */
export function readHeader(lines: Lines, options: TableOptions, tabs: boolean): Header {
  const declared = declaredDelimiter(lines);
  const given = options.delimiter ?? declared;
  const delimiters =
    given === undefined ? [...new Set([...(tabs ? ["\t"] : []), ...DELIMITERS])] : [chosenDelimiter(given)];
  const under = (delimiter: string): HeaderGuess | undefined => readUnder(lines, delimiter, options);
  let best = delimiters.map(under).reduce(better);
  const clear =
    best !== undefined && best.width > 1 && best.fitting === best.rows && best.header.line <= lines.number + 1;
  const spaced = given === undefined && !clear ? better(under(SPACES), under(" ")) : undefined;
  if (spaced !== undefined && spacesWin(spaced, best)) best = spaced;
  if (best === undefined) {
    const tokenizer = new Tokenizer(delimiters[0], options.quotes);
    if (tokenizer.advance(lines)) tokenizer.cells(lines);
    throw new ReadError("empty-input", "there is no header and no row. Is this the right file?");
  }
  const { header } = best;
  if (header.cells.length > MAX_COLUMNS) {
    const size = `${plural(header.cells.length, "column")}, past the limit of ${withThousands(MAX_COLUMNS)}`;
    throw new ReadError("too-many-fields", `the header has ${size}. Write sparse data as LIBSVM.`, {
      line: header.line,
    });
  }
  while (lines.number < header.lastLine) lines.advance();
  return header;
}
