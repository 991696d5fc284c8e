import { MAX_MAGNITUDE } from "./check.js";

/** Takes a value that is not an ordinary number. */
interface Overflow {
  setAt(position: number, value: unknown): void;
}

/** Moves the fields of a record to and from an array, in which they stand in the order of the names. */
export interface Accessors {
  /** Hands `other` each value that is not an ordinary number. Without `other`, the first gives false. */
  read(record: object, values: Float64Array, other?: Overflow): boolean;
  write(record: object, values: Float64Array): void;
}

/** V8 keeps a record of this many fields or more as a hash table, which no compiled code reads faster. */
export const WIDE_RECORD = 128;

// A browser's Content Security Policy would report the attempt.
let allowed = typeof process === "object";
let serial = 0;

/**
 * Code with one property access for each name. An engine turns each into a plain load, where a loop over the names
 * looks each one up and allocates a box for its number. The names are handed in as values: only positions are
 * ever written into the code.
 */
export function compileAccessors(names: readonly string[]): Accessors | undefined {
  if (!allowed || names.length === 0 || names.length >= WIDE_RECORD) return undefined;
  const each = (line: (i: number) => string): string => names.map((_, i) => line(i)).join("\n");
  const load = (i: number): string => `value = record[name${i}];
    if (typeof value === "number" && Math.abs(value) <= ${MAX_MAGNITUDE}) values[${i}] = value;
    else if (other === undefined) return false;
    else other.setAt(${i}, value);`;
  // The serial keeps an engine from sharing what it has learned about other names with the same code.
  const source = `"use strict"; // ${serial++}
    ${each((i) => `const name${i} = names[${i}];`)}
    return {
      read(record, values, other) { let value; ${each(load)} return true; },
      write(record, values) { ${each((i) => `record[name${i}] = values[${i}];`)} },
    };`;
  try {
    return new Function("names", source)(names);
  } catch {
    allowed = false;
    return undefined;
  }
}
