import { plural } from "../core/words.js";
import { Binder } from "./binder.js";
import { declaredMissing, fold, missingTest } from "./cells.js";
import { CsvRecords } from "./csv.js";
import { Digest } from "./digest.js";
import { type Header, readHeader } from "./header.js";
import { describe, inferSchema } from "./infer.js";
import { JsonRecords } from "./jsonl.js";
import { LIBSVM_TARGET, LibsvmRecords } from "./libsvm.js";
import { Feed, type Lines } from "./lines.js";
import { plainNumber } from "./numbers.js";
import type { Format, Source, TableOptions } from "./options.js";
import { checkTableOptions } from "./options-check.js";
import { AbsentColumn, locate, Problem } from "./problems.js";
import type { Records, Sample } from "./records.js";
import { reachText, takeSample } from "./sampling.js";
import { parseSchema, type Schema } from "./schema.js";
import { OpenTable, type Table } from "./table.js";

const EXTENSIONS: [RegExp, Format][] = [
  [/\.csv(?:\.gz)?$/i, "csv"],
  [/\.(?:tsv|tab)(?:\.gz)?$/i, "tsv"],
  [/\.(?:jsonl?|ndjson)(?:\.gz)?$/i, "jsonl"],
  [/\.(?:libsvm|svm|svmlight)(?:\.gz)?$/i, "libsvm"],
];

const LIBSVM_START = /^(?:[^\s,;]+[ \t]+)?(?:qid|\d+):[-+.\deE]+(?:[ \t]|$)/;

function formatOf(text: string, { format, name = "", delimiter }: TableOptions): Format {
  // UTF-16 with no byte-order mark is valid UTF-8, in which every other character is NUL.
  if (/^.?\0[^\0]\0/s.test(text)) {
    throw new Problem("this is not utf-8 text. Pass --encoding, such as utf-16le, or save it as CSV in UTF-8.");
  }
  const named = format ?? EXTENSIONS.find(([extension]) => extension.test(name))?.[1];
  if (named !== undefined || delimiter !== undefined) return named ?? "csv";
  if (/^\s*(?:\[\s*)?\{/.test(text)) return "jsonl";
  // A LIBSVM line whose features are all 0 is a bare label.
  const lines = text.split("\n").map((line) => line.trim());
  return LIBSVM_START.test(lines.find((line) => !/^(?:#|[-+.\d]*$)/.test(line)) ?? "") ? "libsvm" : "csv";
}

function headerAdvice({ cells, rival }: Header): string {
  if (rival !== undefined) return ` If the header is on line ${rival}, pass --skip-rows ${rival - 1}.`;
  if (cells.length === 1)
    return " Pass --delimiter if another character separates them, or --skip-rows after a long title.";
  const numbers = cells.some((cell) => !Number.isNaN(plainNumber(cell)));
  return numbers ? " If there is no header, name the columns with --columns." : "";
}

function findHeader(lines: Lines, format: Format, options: TableOptions, notes: Set<string>): Header | undefined {
  if (format !== "csv" && format !== "tsv") return undefined;
  const header = readHeader(lines, options, format === "tsv");
  const above = header.line - 1;
  if (above > 0 && options.skipRows === undefined) notes.add(`Passed over ${plural(above, "line")} above the header.`);
  return header;
}

function newSchema(records: Records, sample: Sample, options: TableOptions, notes: Set<string>): Schema {
  const remarks = new Set<string>();
  const sparse = records instanceof LibsvmRecords;
  const schema = inferSchema(sample, records.closed || sparse, sparse ? { ...options, drop: [] } : options, remarks);
  if (sparse) Object.assign(schema, { sparse, columns: records.columns(options.drop, options.numbersOnly) });
  for (const note of [...describe(schema), ...remarks]) notes.add(note);
  return schema;
}

/** The header is hashed too: the same rows under other names are another input. */
function newDigest(header: Header | undefined): Digest {
  const digest = new Digest();
  const names = header?.cells.map(fold).join("\n") ?? "";
  digest.add(names, 0, names.length);
  return digest;
}

async function start(feed: Feed, name: string, given: TableOptions): Promise<Table> {
  const notes = new Set<string>();
  const saved = given.schema && parseSchema(given.schema);
  await reachText(feed, given);
  const format = formatOf(feed.lines.head(100, 10_000).text, given);
  const sparse = format === "libsvm";
  if (saved !== undefined && (saved.sparse === true) !== sparse) {
    throw new Problem(`the model was ${sparse ? "not " : ""}learned from LIBSVM, and this is ${format}.`);
  }
  const target = saved?.target ?? given.target ?? (sparse ? LIBSVM_TARGET : undefined);
  const options = { ...given, target };
  const header = findHeader(feed.lines, format, options, notes);
  const newRecords = (into: Set<string>): Records => {
    if (header !== undefined) return new CsvRecords(header, options, into);
    return sparse ? new LibsvmRecords(target as string, missingTest(declaredMissing(options))) : new JsonRecords();
  };
  const records = newRecords(notes);
  const sample = await takeSample(feed, records, newRecords(new Set()), options);
  try {
    const schema = saved ?? newSchema(records, sample, options, notes);
    const binder = new Binder(schema, { sample, closed: records.closed, delimiter: header?.delimiter }, options, notes);
    const digest = options.track || options.resume ? newDigest(header) : undefined;
    const table = new OpenTable({ name, feed, records, binder, digest, notes, options });
    if (options.resume !== undefined) await table.resume(options.resume);
    return table;
  } catch (error) {
    throw header && error instanceof AbsentColumn ? new Problem(error.message + headerAdvice(header)) : error;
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
