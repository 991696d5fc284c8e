import {
  type AsyncBuffer,
  type Compressors,
  type DecodedArray,
  type FileMetaData,
  flatten,
  type ParquetParsers,
  parquetRead,
} from "hyparquet";
import { InputError, quote } from "../../core/errors.js";
import { DAY_MS } from "../../features/dates.js";
import { ReadError } from "../problems.js";
import type { ParquetColumn } from "./parquet-types.js";

/** hyparquet makes an object of each value that may be null, so it is given about this many at a time. */
const DECODED_AT_ONCE = 200_000;

/** A date has no hour, which a `Date` would give it. */
const PARSERS: Partial<ParquetParsers> = {
  dateFromDays: (days) => new Date(days * DAY_MS).toJSON()?.slice(0, -14) ?? String(days),
};

/** Some rows, by column. A column of numbers is a `Float64Array`, with NaN for null. */
export interface Group {
  readonly size: number;
  readonly values: readonly ArrayLike<unknown>[];
}

function damaged(reason: string): ReadError {
  return new ReadError("damaged-parquet", `this cannot be read as Parquet (${reason}). Copy or write the file again.`);
}

/** hyparquet throws plain errors, which are the file's fault unless they are the system's. */
export async function decoding<Result>(action: Promise<Result>): Promise<Result> {
  try {
    return await action;
  } catch (error) {
    if (!(error instanceof Error) || error instanceof InputError || error.name === "AbortError") throw error;
    throw damaged(quote(error.message));
  }
}

async function otherCompressors(): Promise<Compressors> {
  const { compressors, decompressLz4Raw } = await import("hyparquet-compressors");
  // Its LZ4 refuses an empty page, which is the dictionary of a column that is all null.
  return {
    ...compressors,
    LZ4_RAW: (input, length) => (length > 0 ? decompressLz4Raw(input, length) : new Uint8Array()),
  };
}

/** The values as doubles, unless one is no number or would lose digits. */
function asDoubles(pages: readonly DecodedArray[], size: number): Float64Array | undefined {
  const doubles = new Float64Array(size).fill(Number.NaN);
  let at = 0;
  for (const page of pages) {
    for (let i = 0; i < page.length; i++, at++) {
      const value: unknown = page[i];
      if (typeof value === "number") doubles[at] = value;
      else if (typeof value === "bigint" && Number.isSafeInteger(Number(value))) doubles[at] = Number(value);
      else if (value !== null && value !== undefined) return undefined;
    }
  }
  return doubles;
}

/** Decodes the one row group that `metadata` lists. */
export async function decodeGroup(
  file: AsyncBuffer,
  metadata: FileMetaData,
  columns: readonly ParquetColumn[],
): Promise<Group> {
  const size = Number(metadata.num_rows);
  const codecs = metadata.row_groups[0].columns.map(({ meta_data }) => meta_data?.codec);
  const builtIn = codecs.every((codec) => codec === "UNCOMPRESSED" || codec === "SNAPPY");
  const compressors = builtIn ? undefined : await otherCompressors();
  const waiting = columns.filter(({ wanted }) => wanted);
  const decoded = new Map<ParquetColumn, ArrayLike<unknown>>();
  while (waiting.length > 0) {
    const some = waiting.splice(0, Math.ceil(DECODED_AT_ONCE / size));
    const pages = new Map(some.map(({ stored }): [string, DecodedArray[]] => [stored, []]));
    const reading = parquetRead({
      file,
      metadata,
      columns: [...pages.keys()],
      compressors,
      parsers: PARSERS,
      onChunk: ({ columnName, columnData }) => pages.get(columnName)?.push(columnData),
    });
    await decoding(reading);
    for (const column of some) {
      const own = pages.get(column.stored) ?? [];
      if (own.reduce((count, { length }) => count + length, 0) !== size)
        throw damaged(`${quote(column.name)} lacks rows`);
      decoded.set(column, (column.numeric && asDoubles(own, size)) || flatten(own));
    }
  }
  return { size, values: columns.map((column) => decoded.get(column) ?? []) };
}
