/** Takes a value that is not an ordinary number. */
interface Overflow {
  takeAt(position: number, value: unknown): void;
}

/** Moves the fields of a record to and from an array, in which they stand in the order of the names. */
export interface Accessors {
  /** False at the first value that is not an ordinary number. */
  read(record: object, values: Float64Array): boolean;
  /**
   * Writes from position `at` on, and hands `other` what is not an ordinary number.
   * False unless the record's own keys are the layout's, in order.
   */
  readExactly(record: object, values: Float64Array, other: Overflow, at?: number): boolean;
  write(record: object, values: Float64Array): void;
}

/** V8 keeps a record of this many fields or more as a hash table, which no compiled code reads faster. */
export const WIDE_RECORD = 128;

type Compiler = (names: readonly string[], keys: readonly string[]) => Accessors | undefined;

let compiler: Compiler | undefined;

/** Called by the entry point of the runtimes that allow code to be made. Without it, records are read by a loop. */
export function setAccessorCompiler(compile: Compiler): void {
  compiler = compile;
}

export function accessorsFor(names: readonly string[], keys: readonly string[]): Accessors | undefined {
  return compiler?.(names, keys);
}
