import { InputError } from "../core/errors.js";
import { phrase, setting } from "../core/phrase.js";
import { plural } from "../core/words.js";
import { BlockReader } from "./block-reader.js";
import { Binder } from "./cells/binder.js";
import { surveyDates } from "./cells/dates.js";
import { fold } from "./cells/spelling.js";
import { isParquet } from "./formats/detect.js";
import { sparseColumns } from "./formats/libsvm.js";
import type { Input, Surveyed } from "./formats/records.js";
import { checkSparseness, surveyText } from "./formats/text.js";
import { describe } from "./infer/describe.js";
import { inferSchema } from "./infer/schema.js";
import { Notes } from "./notes.js";
import type { Position, Source, TableOptions } from "./options.js";
import { checkTableOptions } from "./options-check.js";
import { BadRow, locate, ReadError } from "./problems.js";
import { parseSchema, type Schema } from "./schema.js";
import { OpenTable, type Table } from "./table.js";
import { Digest, isWordwise } from "./text/digest.js";
import { ByteSource, Folder } from "./text/source.js";

async function surveySource(
  source: ByteSource,
  folder: Folder | undefined,
  options: TableOptions,
  notes: Notes,
): Promise<Surveyed> {
  const [signature, chunks] = await source.open();
  if (folder === undefined && !isParquet(signature, options)) return surveyText(chunks, options, notes);
  checkSparseness("parquet", options);
  const { surveyParquet } = await import("./formats/parquet.js");
  return surveyParquet(source, folder?.parts ?? chunks, options, notes);
}

function newSchema(survey: Surveyed, options: TableOptions, notes: Notes): Schema {
  const remarks = new Notes();
  const { indexes } = survey;
  const schema = inferSchema(survey, indexes ? { ...options, drop: [] } : options, remarks);
  if (indexes) Object.assign(schema, { sparse: true, columns: sparseColumns(indexes, options) });
  describe(schema, notes);
  for (const { code, phrase, field } of remarks.list) notes.add(code, phrase, field);
  return schema;
}

/** Passes over the records before a position without reading their cells. */
async function passOver(input: Input, digest: Digest, position: Position): Promise<void> {
  let count = 0;
  while (count < position.records) {
    if (input.advance()) {
      input.hash(digest);
      count++;
    } else if (!(await input.fill())) break;
  }
  if (count === position.records && digest.toString() === position.digest) return;
  const reason = count < position.records ? `it ends after ${count} of` : "it differs in";
  throw new ReadError(
    "other-input",
    phrase`this is not the input of the run to resume: ${reason} the ${plural(position.records, "row")} already read. To go on learning from new input, use ${setting("load")} without ${setting("resume")}.`,
  );
}

async function start(source: ByteSource, folder: Folder | undefined, given: TableOptions): Promise<BlockReader> {
  const notes = new Notes();
  const saved = given.schema && parseSchema(given.schema);
  const survey = await surveySource(source, folder, given, notes);
  const options = { ...given, target: survey.target };
  let binder: Binder;
  try {
    binder = new Binder(saved ?? newSchema(survey, options, notes), survey, options, notes);
  } catch (error) {
    throw error instanceof InputError && error.code === "absent-column" ? (survey.explain?.(error) ?? error) : error;
  }
  const input = survey.connect(binder);
  const { track, resume } = options;
  const digest = track || resume ? new Digest(isWordwise(resume?.digest)) : undefined;
  // The same rows under other names are another input.
  digest?.addText(survey.heading.map(fold).join("\n"));
  if (digest && resume) await passOver(input, digest, resume);
  const position = digest && { records: resume?.records ?? 0, digest: digest.toString() };
  const dateOrders = binder.kept.map((name) => {
    return surveyDates(survey.sample.get(name)?.filter((cell) => /^\d\d?[-/.]\d\d?[-/.]/.test(cell)) ?? []).orders;
  });
  const opening = {
    schema: structuredClone(binder.schema),
    notes: [...notes.list],
    unit: survey.unit,
    position,
    dateOrders,
  };
  return new BlockReader({ opening, input, binder, digest, source });
}

/** Opens an input as blocks, to be read in this thread. */
export async function openBlocks(from: Source | Folder, options: TableOptions): Promise<BlockReader> {
  const [source, folder] = from instanceof Folder ? [new ByteSource([]), from] : [new ByteSource(from)];
  try {
    checkTableOptions(options);
    return await start(source, folder, { ...options, name: options.name ?? "input" });
  } catch (error) {
    source.release();
    throw error instanceof ReadError || error instanceof BadRow
      ? locate(error, { file: options.name ?? "input" })
      : error;
  }
}

/**
 * Opens CSV, TSV, JSON, LIBSVM, ARFF or Parquet, plain or gzipped, and infers the task and the columns' types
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
  return new OpenTable(await openBlocks(source, options), options);
}
