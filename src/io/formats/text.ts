import type { InputError } from "../../core/errors.js";
import { type Phrase, phrase, setting } from "../../core/phrase.js";
import { plural } from "../../core/words.js";
import { Missing } from "../cells/missing.js";
import { plainNumber } from "../cells/numbers.js";
import { reachText, takeSample } from "../infer/sampling.js";
import { Notes } from "../notes.js";
import type { TableOptions } from "../options.js";
import { ReadError } from "../problems.js";
import { unwrapJsonArray } from "../text/json-array.js";
import { LineSource } from "../text/line-source.js";
import { type Chunks, inUtf8 } from "../text/source.js";
import { ArffRecords } from "./arff.js";
import { readAttributes } from "./arff-header.js";
import { CsvRecords } from "./csv.js";
import { mayBeJson, refuseBinary, textFormat } from "./detect.js";
import { type Header, readHeader } from "./header.js";
import { JsonRecords } from "./jsonl.js";
import { LIBSVM_TARGET, LibsvmRecords } from "./libsvm.js";
import type { Records, Surveyed } from "./records.js";

function headerAdvice({ cells, rival, line }: Header): Phrase {
  if (line === 0) return [];
  if (rival !== undefined) return phrase` If the header is on line ${rival}, use ${setting("skipRows", rival - 1)}.`;
  if (cells.length === 1) {
    return phrase` Use ${setting("delimiter")} if another character separates them, or ${setting("skipRows")} after a long title.`;
  }
  const numbers = cells.some((cell) => !Number.isNaN(plainNumber(cell)));
  return numbers ? phrase` If there is no header, name the columns with ${setting("columns")}.` : [];
}

export function checkSparseness(format: string, { schema }: TableOptions): void {
  const sparse = format === "libsvm";
  if (schema === undefined || (schema.sparse === true) === sparse) return;
  throw new ReadError(
    "wrong-format",
    `the model was ${sparse ? "not " : ""}learned from LIBSVM, and this is ${format}.`,
  );
}

/** Finds a text's format and header, and samples its first rows. */
export async function surveyText(chunks: Chunks, given: TableOptions, notes: Notes): Promise<Surveyed> {
  const text = inUtf8(chunks, given.encoding);
  const [isArray, bytes] = mayBeJson(given) ? await unwrapJsonArray(text) : [false, text];
  const source = new LineSource(bytes);
  const { lines } = source;
  await reachText(source, given);
  refuseBinary(lines);
  const format = isArray ? "jsonl" : textFormat(lines.head(1000, 20_000).rest(), given);
  checkSparseness(format, given);
  const target = given.schema?.target ?? given.target ?? (format === "libsvm" ? LIBSVM_TARGET : undefined);
  const options = { ...given, target };
  const attributes = format === "arff" ? await readAttributes(source) : undefined;
  const header = format === "csv" || format === "tsv" ? readHeader(lines, options, format === "tsv") : undefined;
  if (header !== undefined && header.line > 1 && options.skipRows === undefined) {
    notes.add("title-rows", `Passed over ${plural(header.line - 1, "line")} above the header.`);
  }
  const newRecords = (into: Notes): Records => {
    if (header !== undefined) return new CsvRecords(header, options, into);
    if (attributes !== undefined) return new ArffRecords(attributes);
    return format === "libsvm"
      ? new LibsvmRecords(target as string, new Missing(options))
      : new JsonRecords(options, isArray);
  };
  const records = newRecords(notes);
  const sample = await takeSample(source, records, newRecords(new Notes()), options, header?.delimiter);
  return {
    sample,
    closed: records.closed,
    declared: records.declared,
    delimiter: header?.delimiter,
    unit: records.unit,
    heading: header?.cells ?? attributes?.map(({ name }) => name) ?? [],
    target,
    indexes: records instanceof LibsvmRecords ? records.sampled : undefined,
    explain: (error: InputError) =>
      header ? new ReadError(error.code, phrase`${error.phrase}${headerAdvice(header)}`) : error,
    connect: (binder) => ({
      line: () => records.line,
      advance: () => records.advance(lines),
      read: records.bind(binder, lines),
      hash: (digest) => digest.addLine(lines),
      readRun: (digest) => records.readRun?.(digest),
      fill: async () => !lines.complete && source.fill(),
    }),
  };
}
