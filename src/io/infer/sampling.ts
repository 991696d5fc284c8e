import { phrase, setting } from "../../core/phrase.js";
import { surveyDates } from "../cells/dates.js";
import { Missing } from "../cells/missing.js";
import { ambiguousCell, shownDecimal } from "../cells/number-reader.js";
import { nameFinder } from "../cells/spelling.js";
import type { Sample } from "../cells/survey.js";
import type { Records } from "../formats/records.js";
import type { TableOptions } from "../options.js";
import { ReadError } from "../problems.js";
import type { LineSource } from "../text/line-source.js";
import { holdsNumbers } from "./column.js";
import { looksSorted } from "./target.js";

type Size = readonly [lines: number, bytes: number];

/** Types are inferred from this many lines and bytes, and from the second pair where those leave them open. */
export const SAMPLE: Size = [1000, 2_000_000];
export const LONG_SAMPLE: Size = [100_000, 4_000_000];
/** How long a live input gets to complete its sample. */
const LIVE_WAIT_MS = 500;

/** Waits for a sample's lines. A live input gets a short while, and none if the types are known. */
async function waitForSample(source: LineSource, options: TableOptions, size: Size = SAMPLE): Promise<void> {
  if (!options.live) return source.buffer(...size);
  if (options.schema !== undefined) return;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const timeout = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), LIVE_WAIT_MS);
  });
  await source.buffer(...size, timeout).finally(() => clearTimeout(timer));
}

/** Passes over `skipRows` lines, and waits for the text that shows the format and the header. */
export async function reachText(source: LineSource, options: TableOptions): Promise<void> {
  const { lines } = source;
  const { skipRows = 0 } = options;
  for (;;) {
    while (lines.number < skipRows && lines.advance());
    if (lines.bytes.subarray(lines.end + 1, lines.limit).some((byte) => byte !== 32 && (byte < 9 || byte > 13)))
      return waitForSample(source, options);
    if (lines.complete) {
      throw new ReadError(
        "empty-input",
        skipRows > 0 ? phrase`nothing is left after ${setting("skipRows")}.` : "the input is empty.",
      );
    }
    while (lines.advance());
    await source.fill();
  }
}

function hasOpenDates(cells: readonly string[]): boolean {
  return /^\d\d?([-/.])\d\d?\1\d\d/.test(cells[0]) && surveyDates(cells).orders.length > 1;
}

/** Whether a column holds a number like 1,234, and none that shows what its marks mean. */
function hasOpenNumbers(cells: readonly string[], semicolons: boolean): boolean {
  const doubtful = ambiguousCell(cells.filter((cell) => cell.includes(",") || (semicolons && cell.includes("."))));
  return doubtful !== undefined && shownDecimal(cells) === undefined && holdsNumbers(cells);
}

/** At most a sample's worth of cells, evenly spread. */
function thinned(cells: string[]): string[] {
  const step = Math.ceil(cells.length / SAMPLE[0]);
  return cells.filter((_, index) => index % step === 0);
}

function targetIn(sample: Sample, { target }: TableOptions): string | undefined {
  return target === undefined ? undefined : nameFinder([...sample.keys()])(target);
}

/**
 * Where the first rows leave a column open (it is empty, its dates or numbers are ambiguous, or it is a target sorted
 * by class), returns the function that completes the sample from a longer one.
 */
export function completion(
  sample: Sample,
  options: TableOptions,
  semicolons = false,
): ((longer: Sample) => void) | undefined {
  const missing = new Missing(options);
  const target = targetIn(sample, options);
  const open = new Map<string, (later: string[]) => string[]>();
  for (const [name, all] of sample) {
    const cells = missing.values(all);
    if (options.decimal === undefined && hasOpenNumbers(cells, semicolons)) {
      open.set(name, (later) => [...all, ...thinned(later.filter((cell) => shownDecimal([cell])))]);
    } else if (name === target) {
      if (!options.schema && options.task !== "regression" && looksSorted(cells)) open.set(name, (later) => later);
    } else if (cells.length === 0) open.set(name, thinned);
    else if (hasOpenDates(cells)) {
      const decides = (cell: string): boolean => surveyDates([cell]).orders.length === 1;
      open.set(name, (later) => [...thinned(later), ...[later.find(decides) ?? []].flat()]);
    }
  }
  if (open.size === 0) return undefined;
  return (longer) => {
    for (const [name, choose] of open)
      sample.set(name, choose((name === target ? missing.words : missing.values).call(missing, longer.get(name))));
  };
}

/** Reads the first rows with `records`. Where they leave a column open, `scout` looks further, unless the input is a slow pipe. */
export async function takeSample(
  source: LineSource,
  records: Records,
  scout: Records,
  options: TableOptions,
  delimiter?: string,
): Promise<Sample> {
  const { lines } = source;
  const inferring = options.schema === undefined;
  const missing = new Missing(options);
  /** Inference needs a row and, unless the task is given, a value of the target. */
  const suffices = (from: Sample): boolean => {
    const target = options.task === undefined ? targetIn(from, options) : undefined;
    return target === undefined
      ? [...from.values()].some((cells) => cells.length > 0)
      : missing.words(from.get(target)).length > 0;
  };

  if (!options.live) await source.buffer(...SAMPLE);
  while (options.live && inferring && !lines.complete) {
    const head = lines.head(...SAMPLE);
    if (head.unread < lines.unread || suffices(scout.sample(head))) break;
    if (scout.failure !== undefined && options.onError !== "skip") break;
    await source.fill();
    await waitForSample(source, options);
  }
  const sample = records.sample(lines.head(...SAMPLE));
  if (inferring && records.failure !== undefined) throw records.failure;
  const empty = [...sample.values()].every((cells) => cells.length === 0);
  if (inferring && empty && lines.complete && options.target !== undefined) {
    throw new ReadError("empty-input", "the input has no rows.");
  }
  const complete = source.stalled ? undefined : completion(sample, options, delimiter === ";");
  if (complete === undefined) return sample;
  await waitForSample(source, options, LONG_SAMPLE);
  complete(scout.sample(lines.head(...LONG_SAMPLE)));
  return sample;
}
