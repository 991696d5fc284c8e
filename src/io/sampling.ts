import { declaredMissing, missingTest, nameFinder } from "./cells.js";
import { surveyDates } from "./dates.js";
import { looksSorted } from "./labels.js";
import type { Feed } from "./lines.js";
import type { TableOptions } from "./options.js";
import { Problem } from "./problems.js";
import type { Records, Sample } from "./records.js";

type Size = readonly [lines: number, characters: number];

/** Types are inferred from this many lines and characters, and from the second pair where those leave them open. */
const SAMPLE: Size = [1000, 2_000_000];
const LONG_SAMPLE: Size = [100_000, 4_000_000];
/** How long a live input gets to complete its sample. */
const LIVE_WAIT_MS = 500;

/** Fills the feed with a sample's lines. A live input gets a short while, and none if the types are known. */
async function waitForSample(feed: Feed, options: TableOptions, size: Size = SAMPLE): Promise<void> {
  if (!options.live) return feed.buffer(...size);
  if (options.schema !== undefined) return;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const timeout = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), LIVE_WAIT_MS);
  });
  await feed.buffer(...size, timeout).finally(() => clearTimeout(timer));
}

/** Passes over `skipRows` lines, and waits for the text that shows the format and the header. */
export async function reachText(feed: Feed, options: TableOptions): Promise<void> {
  const { lines } = feed;
  const { skipRows = 0 } = options;
  for (;;) {
    while (lines.number < skipRows && lines.advance());
    if (/\S/.test(lines.unread())) return waitForSample(feed, options);
    if (lines.complete) throw new Problem(skipRows > 0 ? "nothing is left after --skip-rows." : "the input is empty.");
    while (lines.advance());
    await feed.fill();
  }
}

function hasOpenDates(cells: readonly string[]): boolean {
  return /^\d\d?([-/.])\d\d?\1\d\d/.test(cells[0]) && surveyDates(cells).orders.length > 1;
}

/** At most a sample's worth of cells, evenly spread. */
function thinned(cells: string[]): string[] {
  const step = Math.ceil(cells.length / SAMPLE[0]);
  return cells.filter((_, index) => index % step === 0);
}

/**
 * Reads the first rows with `records`. Where they leave a column open (it is empty, its dates are ambiguous,
 * or it is a target sorted by class), `scout` looks further, unless the input is a slow pipe.
 */
export async function takeSample(feed: Feed, records: Records, scout: Records, options: TableOptions): Promise<Sample> {
  const { lines } = feed;
  const inferring = options.schema === undefined;
  const isMissing = missingTest(declaredMissing(options));
  const values = (from: Sample, name: string): string[] => from.get(name)?.filter((cell) => !isMissing(cell)) ?? [];
  const targetIn = (from: Sample): string | undefined =>
    options.target === undefined ? undefined : nameFinder([...from.keys()])(options.target);
  /** Inference needs a row and, unless the task is given, a value of the target. */
  const suffices = (from: Sample): boolean => {
    const target = options.task === undefined ? targetIn(from) : undefined;
    return target === undefined
      ? [...from.values()].some((cells) => cells.length > 0)
      : values(from, target).length > 0;
  };

  if (!options.live) await feed.buffer(...SAMPLE);
  while (options.live && inferring && !lines.complete) {
    const head = lines.head(...SAMPLE);
    if (head.text.length < lines.unread().length || suffices(scout.sample(head))) break;
    if (scout.failure !== undefined && options.onError !== "skip") break;
    await feed.fill();
    await waitForSample(feed, options);
  }
  const sample = records.sample(lines.head(...SAMPLE));
  if (inferring && records.failure !== undefined) throw records.failure;
  if (
    inferring &&
    lines.complete &&
    options.target !== undefined &&
    [...sample.values()].every((cells) => cells.length === 0)
  ) {
    throw new Problem("the input has no rows.");
  }

  const target = targetIn(sample);
  const open = [...sample.keys()].filter((name) => {
    const cells = values(sample, name);
    if (name === target) return inferring && options.task !== "regression" && looksSorted(cells);
    return cells.length === 0 || hasOpenDates(cells);
  });
  if (feed.stalled || open.length === 0) return sample;
  await waitForSample(feed, options, LONG_SAMPLE);
  const longer = scout.sample(lines.head(...LONG_SAMPLE));
  for (const name of open) sample.set(name, name === target ? values(longer, name) : thinned(values(longer, name)));
  return sample;
}
