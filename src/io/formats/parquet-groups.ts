import {
  type AsyncBuffer,
  type Compressors,
  type DecodedArray,
  type FileMetaData,
  flatten,
  type ParquetParsers,
  parquetRead,
  parquetSchema,
  type SchemaElement,
  type SchemaTree,
} from "hyparquet";
import { InputError, quote } from "../../core/errors.js";
import { DAY_MS } from "../../features/dates.js";
import { ReadError } from "../problems.js";
import { kindOf, textOfBytes } from "./parquet-cells.js";
import { checkingPages } from "./parquet-checksums.js";
import type { ParquetColumn } from "./parquet-types.js";

/** hyparquet makes an object of each value that may be null, so it is given about this many at a time. */
const DECODED_AT_ONCE = 200_000;

const PARSERS: Partial<ParquetParsers> = {
  stringFromBytes: (bytes) => bytes && textOfBytes(bytes),
  // A date has no hour, which a `Date` would give it.
  dateFromDays: (days) => new Date(days * DAY_MS).toJSON()?.slice(0, -14) ?? String(days),
};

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

/** Their package compiles WebAssembly as it loads. */
function withoutWebAssembly(error: unknown, codec: string): unknown {
  if (typeof WebAssembly !== "undefined" && !/WebAssembly|wasm/i.test(String(error))) return error;
  const what = `this Parquet is compressed with ${codec}, which needs WebAssembly, and that is turned off here`;
  return new ReadError("no-webassembly", `${what}. Turn it on, or write the file with Snappy.`);
}

async function otherCompressors(codec: string): Promise<Compressors> {
  const { compressors, decompressLz4Raw } = await import("hyparquet-compressors").catch((error) => {
    throw withoutWebAssembly(error, codec);
  });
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

/** The schema by which hyparquet leaves decimals as they are stored, where it would round them to doubles. */
export function exactSchema(metadata: FileMetaData): SchemaElement[] {
  const exact = (node: SchemaTree, isKey: boolean, inMap: boolean): SchemaElement[] => {
    const { element, children } = node;
    const kind = kindOf(element);
    if (kind === "VARIANT") return [element, ...children.flatMap(unchanged)];
    // A map's keys become names at once, so hyparquet has to read them.
    const asKey: SchemaElement =
      !kind && element.type === "BYTE_ARRAY" ? { ...element, converted_type: "UTF8" } : element;
    const asValue = kind === "DECIMAL" ? { ...element, converted_type: undefined, logical_type: undefined } : element;
    return [isKey ? asKey : asValue, ...children.flatMap((child, i) => exact(child, inMap && i === 0, kind === "MAP"))];
  };
  const unchanged = ({ element, children }: SchemaTree): SchemaElement[] => [element, ...children.flatMap(unchanged)];
  return exact(parquetSchema(metadata), false, false);
}

/**
 * Decodes some columns of the one row group that `metadata` lists. A column of numbers is a
 * `Float64Array`, with NaN for null.
 */
export async function decodeGroup(
  file: AsyncBuffer,
  metadata: FileMetaData,
  columns: readonly ParquetColumn[],
): Promise<Map<ParquetColumn, ArrayLike<unknown>>> {
  const size = Number(metadata.num_rows);
  const chunks = metadata.row_groups[0].columns.flatMap(({ meta_data }) => meta_data ?? []);
  const other = chunks.find(({ codec }) => codec !== "UNCOMPRESSED" && codec !== "SNAPPY");
  const compressors = other && (await otherCompressors(other.codec));
  const waiting = [...columns];
  const decoded = new Map<ParquetColumn, ArrayLike<unknown>>();
  while (waiting.length > 0) {
    const some = waiting.splice(0, Math.ceil(DECODED_AT_ONCE / size));
    const pages = new Map(some.map(({ stored }): [string, DecodedArray[]] => [stored, []]));
    const reading = parquetRead({
      file: checkingPages(
        file,
        chunks.filter(({ path_in_schema: [stored] }) => pages.has(stored)),
      ),
      metadata,
      columns: [...pages.keys()],
      compressors,
      utf8: false,
      parsers: PARSERS,
      onChunk: ({ columnName, columnData }) => pages.get(columnName)?.push(columnData),
    });
    await decoding(reading);
    for (const column of some) {
      const own = pages.get(column.stored) ?? [];
      if (own.reduce((count, { length }) => count + length, 0) !== size)
        throw damaged(`${quote(column.name)} lacks rows`);
      decoded.set(column, (column.numbers && asDoubles(own, size)) || flatten(own));
    }
  }
  return decoded;
}
