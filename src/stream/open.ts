import { Binder } from "./binder.js";
import { fold, missingTest, nameFinder } from "./cells.js";
import { CsvRecords } from "./csv.js";
import { Digest } from "./digest.js";
import { type Header, readHeader } from "./header.js";
import { describe, inferSchema, NoSuchColumn } from "./infer.js";
import { JsonRecords } from "./jsonl.js";
import { className } from "./labels.js";
import { LIBSVM_TARGET, LibsvmRecords } from "./libsvm.js";
import { Feed, type Lines } from "./lines.js";
import { plainNumber } from "./numbers.js";
import type { Format, Source, TableOptions } from "./options.js";
import { checkTableOptions } from "./options-check.js";
import { locate, Problem, plural } from "./problems.js";
import type { Records, Sample } from "./records.js";
import { parseSchema, type Schema } from "./schema.js";
import { OpenTable, type Table } from "./table.js";

/** Types are inferred from this many lines and characters, and a target that shows one value from more. */
const SAMPLE = [1000, 2_000_000] as const;
const LONG_SAMPLE = [100_000, 8_000_000] as const;
/** How long a live input gets to complete its sample. */
const LIVE_WAIT_MS = 500;

const EXTENSIONS: [RegExp, Format][] = [
  [/\.csv(?:\.gz)?$/i, "csv"],
  [/\.(?:tsv|tab)(?:\.gz)?$/i, "tsv"],
  [/\.(?:jsonl?|ndjson)(?:\.gz)?$/i, "jsonl"],
  [/\.(?:libsvm|svm|svmlight)(?:\.gz)?$/i, "libsvm"],
];

function formatOf(text: string, { format, name = "", delimiter }: TableOptions): Format {
  if (text.slice(0, 64).split("\0").length > 4) {
    throw new Problem("this is not UTF-8 text. Pass --encoding, such as utf-16le, or save it as CSV in UTF-8.");
  }
  const named = format ?? EXTENSIONS.find(([extension]) => extension.test(name))?.[1];
  if (named !== undefined || delimiter !== undefined) return named ?? "csv";
  if (/^\s*(?:\[\s*)?\{/.test(text)) return "jsonl";
  return /^(?:[^\s,;#]+[ \t]+)?(?:qid|\d+):[-+.\deE]+(?:[ \t]|$)/.test(/^[ \t]*([^\s#].*)/m.exec(text)?.[1] ?? "")
    ? "libsvm"
    : "csv";
}

/** Fills the feed with a sample's lines. A live input gets a short while, and none if types are known. */
async function waitForSample(
  feed: Feed,
  options: TableOptions,
  [count, size]: readonly [number, number],
): Promise<void> {
  if (!options.live) return void (await feed.buffer(count, size));
  if (options.schema !== undefined) return;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const timeout = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), LIVE_WAIT_MS);
  });
  await feed.buffer(count, size, timeout).finally(() => clearTimeout(timer));
}

/** Passes over `skipRows` lines, and waits for text. */
async function reachText(feed: Feed, skipRows: number): Promise<void> {
  const { lines } = feed;
  for (;;) {
    while (lines.number < skipRows && lines.advance());
    if (lines.number >= skipRows && /\S/.test(lines.text.slice(lines.end + 1))) return;
    if (lines.complete) throw new Problem(skipRows > 0 ? "nothing is left after --skip-rows." : "the input is empty.");
    // Blank lines are dropped as they come, however many there are.
    while (lines.advance());
    await feed.fill();
  }
}

/** The target's cells that are not missing. If they show one value, as sorted files do, looks further. */
async function sampleTarget(
  feed: Feed,
  sample: Sample,
  fresh: () => Records,
  options: TableOptions,
): Promise<string[]> {
  const isMissing = missingTest(options.missing);
  const name = options.target === undefined ? undefined : nameFinder([...sample.keys()])(options.target);
  if (name === undefined) return [];
  const cellsOf = (from: Sample): string[] => from.get(name)?.filter((cell) => !isMissing(cell)) ?? [];
  const cells = cellsOf(sample);
  if (options.live || options.task === "regression" || new Set(cells.map(className)).size > 1) return cells;
  await waitForSample(feed, options, LONG_SAMPLE);
  return cellsOf(fresh().sample(feed.lines.head(...LONG_SAMPLE)));
}

/** Whether a sample has what inference cannot do without: a row, and a value of the target. */
function suffices(sample: Sample, options: TableOptions): boolean {
  const name = options.target === undefined ? undefined : nameFinder([...sample.keys()])(options.target);
  if (name === undefined)
    return sample.size > 0 && (options.target !== undefined || [...sample.values()][0].length > 0);
  const isMissing = missingTest(options.missing);
  return (sample.get(name) as string[]).some((cell) => options.task !== undefined || !isMissing(cell));
}

function headerAdvice({ cells, rival }: Header): string {
  if (rival !== undefined) return ` If the header is on line ${rival}, pass --skip-rows ${rival - 1}.`;
  if (cells.length === 1) return " If another character separates them, pass --delimiter.";
  const numbers = cells.some((cell) => !Number.isNaN(plainNumber(cell)));
  return numbers ? " If there is no header, name the columns with --columns." : "";
}

function recordsFor(format: Format, header: Header | undefined, options: TableOptions, notes: Set<string>): Records {
  if (header !== undefined) return new CsvRecords(header, options, notes);
  if (format === "jsonl") return new JsonRecords();
  return new LibsvmRecords(options.schema?.target ?? options.target ?? LIBSVM_TARGET, new Set(options.drop));
}

function findHeader(lines: Lines, format: Format, options: TableOptions, notes: Set<string>): Header | undefined {
  if (format !== "csv" && format !== "tsv") return undefined;
  const header = readHeader(lines, options, format === "tsv");
  const above = header.line - 1;
  if (above > 0 && options.skipRows === undefined) notes.add(`Passed over ${plural(above, "line")} above the header.`);
  return header;
}

async function newSchema(
  feed: Feed,
  records: Records,
  sample: Sample,
  fresh: () => Records,
  options: TableOptions,
  notes: Set<string>,
): Promise<Schema> {
  const sparse = records instanceof LibsvmRecords;
  const remarks = new Set<string>();
  const targetCells = await sampleTarget(feed, sample, fresh, options);
  const schema = inferSchema(
    sample,
    records.closed || sparse,
    targetCells,
    sparse ? { ...options, drop: [] } : options,
    remarks,
  );
  if (sparse) Object.assign(schema, { sparse, columns: records.columns(options.numbersOnly) });
  for (const note of [...describe(schema), ...remarks]) notes.add(note);
  return schema;
}

async function start(feed: Feed, name: string, given: TableOptions): Promise<Table> {
  const { lines } = feed;
  const notes = new Set<string>();
  const saved = given.schema && parseSchema(given.schema);
  await reachText(feed, given.skipRows ?? 0);
  await waitForSample(feed, given, SAMPLE);
  const format = formatOf(lines.head(100, 1000).text, given);
  const options = format === "libsvm" ? { ...given, target: given.target ?? LIBSVM_TARGET } : given;
  if (saved !== undefined && (saved.sparse === true) !== (format === "libsvm")) {
    throw new Problem(`the model was ${saved.sparse ? "" : "not "}learned from LIBSVM, and this is ${format}.`);
  }
  const header = findHeader(lines, format, options, notes);
  const records = recordsFor(format, header, options, notes);
  await waitForSample(feed, { ...options, schema: options.live ? (saved ?? { columns: [] }) : undefined }, SAMPLE);
  let sample = records.sample(lines.head(...SAMPLE));
  for (
    let held = 0;
    options.live && !saved && !suffices(sample, options) && !lines.complete && held < SAMPLE[0];
    held++
  ) {
    await feed.fill();
    await waitForSample(feed, options, SAMPLE);
    sample = records.sample(lines.head(...SAMPLE));
  }
  try {
    const fresh = (): Records => recordsFor(format, header, options, new Set());
    const schema = saved ?? (await newSchema(feed, records, sample, fresh, options, notes));
    const binder = new Binder(schema, sample, records.closed, header?.delimiter === ";", options, notes);
    const digest = options.track || options.resume ? new Digest() : undefined;
    const heading = `${header?.cells.map(fold).join("\n") ?? ""}\n`;
    digest?.add(heading, 0, heading.length);
    const table = new OpenTable({ name, feed, records, binder, digest, notes, options });
    if (options.resume !== undefined) await table.resume(options.resume);
    return table;
  } catch (error) {
    if (header !== undefined && error instanceof NoSuchColumn) error.message += headerAdvice(header);
    throw error;
  }
}

/**
 * Opens CSV, TSV, JSON Lines or LIBSVM, plain or gzipped, and infers the task and the columns' types
 * from its first rows. The rest is read as it is asked for, in constant memory.
 *
 * @example
 * ```ts
 * import { openTable } from "online-newton/stream";
 *
 * const table = await openTable(["town;price;sold\nOslo;12,5;yes\nBergen;NA;no\n"], { target: "sold" });
 * const rows = [];
 * for await (const row of table) rows.push(row);
 * console.log(JSON.stringify(rows)); // [[{"town":"Oslo","price":12.5},true],[{"town":"Bergen"},false]]
 * ```
 */
export async function openTable(source: Source, options: TableOptions = {}): Promise<Table> {
  const feed = new Feed(source, options?.encoding);
  try {
    checkTableOptions(options);
    return await start(feed, options.name ?? "input", options);
  } catch (error) {
    feed.close();
    throw error instanceof Problem ? locate(error, options.name ?? "input") : error;
  }
}
