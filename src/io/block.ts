import type { TableNote } from "./notes.js";
import type { Refusal } from "./problems.js";
import type { Column, Schema } from "./schema.js";

/** What a record brings besides its values. */
export type Change =
  /** The names of the features from this record on, and which of them are texts. */
  | { kind: "shape"; names: string[]; texts: number[] }
  | { kind: "column"; index: number; column: Column }
  | { kind: "class"; side: keyof Pick<Schema, "positive" | "negative">; name: string }
  | { kind: "note"; note: TableNote }
  /** The record is bad, and has no values. */
  | { kind: "refusal"; refusal: Refusal };

/**
 * Some records, as plain data that can cross threads. A text stands among the numbers as its code: c ≥ 0 is the
 * c-th of all the `words` that blocks have brought so far, and c < 0 is `texts[~c]`. NaN is a missing value.
 */
export interface Block {
  count: number;
  /** The features of the good records, one record after another. */
  values: Float64Array;
  /** A number, 1 or 0 for a binary task, or the code of a class. */
  readonly labels: Float64Array;
  readonly weights: Float64Array;
  readonly lines: Float64Array;
  /** The two halves of the input's digest after each record. */
  readonly digests: Int32Array;
  /** The cells of the `keep` columns, one record after another. */
  kept: string[];
  words: string[];
  texts: string[];
  /** In the order of the records that they belong to. Those at `count` follow the last. */
  changes: { at: number; change: Change }[];
}

export type Memory = new (bytes: number) => ArrayBufferLike;

export function newBlock(records: number, values: number, memory: Memory = ArrayBuffer): Block {
  const doubles = (length: number): Float64Array => new Float64Array(new memory(8 * length));
  return {
    count: 0,
    values: doubles(values),
    labels: doubles(records),
    weights: doubles(records),
    lines: doubles(records),
    digests: new Int32Array(new memory(8 * records)),
    kept: [],
    words: [],
    texts: [],
    changes: [],
  };
}
