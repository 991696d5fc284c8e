import type { DateOrder, Decimal, Schema, Task } from "./schema.js";

/** A `Blob` or `File`, a Node stream, a web stream, or any other sequence of bytes or text. Gzip is recognised. */
export type Source =
  Blob | ReadableStream<Uint8Array | string> | AsyncIterable<Uint8Array | string> | Iterable<Uint8Array | string>;

export const FORMATS = ["csv", "tsv", "jsonl", "libsvm", "arff", "parquet"] as const;

export type Format = (typeof FORMATS)[number];

/** How many records of an input have been consumed, and a hash of them. */
export interface Position {
  records: number;
  digest: string;
}

export interface TableOptions {
  /** The input's name in messages. Its extension gives the format. */
  name?: string | undefined;
  /** Default: from the extension, or else from the first line. */
  format?: Format | undefined;
  /** One character, "tab", or "spaces" for aligned columns. Default: whichever of the usual ones fits. */
  delimiter?: string | undefined;
  /** False if quotes are characters like any other. */
  quotes?: boolean | undefined;
  /** A label that `TextDecoder` knows. Default: UTF-8. */
  encoding?: string | undefined;
  /** Lines to pass over before the header. */
  skipRows?: number | undefined;
  /** The column names of a file that has no header. */
  columns?: readonly string[] | undefined;
  /** The decimal mark, where the numbers leave it open. */
  decimal?: Decimal | undefined;
  /** The order of day, month and year, where the dates leave it open. */
  dateOrder?: DateOrder | undefined;
  /** More spellings of a missing value. */
  missing?: readonly string[] | undefined;
  /** False if "NA", "null" and the like are words like any other in categories, classes and text. */
  defaultMissing?: boolean | undefined;
  /** The column to predict. LIBSVM needs none. */
  target?: string | undefined;
  task?: Task | undefined;
  /** The positive class of a binary target. */
  positive?: string | undefined;
  drop?: readonly string[] | undefined;
  categorical?: readonly string[] | undefined;
  numeric?: readonly string[] | undefined;
  text?: readonly string[] | undefined;
  /** The column of sample weights. */
  weight?: string | undefined;
  /** A key column, which every row holds as text. */
  by?: string | undefined;
  /** Columns whose text the caller wants. They are not features, unless `schema` says so. */
  keep?: readonly string[] | undefined;
  /** The schema of an earlier table. Columns are matched to it, and their types are not inferred. */
  schema?: Schema | undefined;
  /** For models that take only numbers: dates become indicators, and words are refused. */
  numbersOnly?: boolean | undefined;
  /** The input is a pipe that may pause, so do not wait for a full sample. */
  live?: boolean | undefined;
  /** What a bad row does. Default: "stop". */
  onError?: "stop" | "skip" | undefined;
  /** Called in place of each skipped row, with as much of `keep` as could be read. */
  onSkip?: ((error: Error, line: number, kept: readonly string[]) => void) | undefined;
  /** Keep `table.position` up to date. */
  track?: boolean | undefined;
  /** Go on from an earlier table's position, and refuse an input that differs before it. */
  resume?: Position | undefined;
}
