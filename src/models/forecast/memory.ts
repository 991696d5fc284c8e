/** Saving for the forecaster's parts, whose shapes follow from its settings, so that only their numbers are saved. */
import { FINITE, type Range } from "../../core/check.js";
import type { Data, State } from "../../core/state.js";

export interface Part {
  /** The fields that learning changes. Each is a number, a Float64Array, a part or a list of parts. */
  learned(): readonly string[];
}

type Field = number | Float64Array | Part | Part[];

export function memoryOf(part: Part): Record<string, Data> {
  const entries = part.learned().map((name): [string, Data] => {
    const field: Field = Reflect.get(part, name);
    if (typeof field === "number" || field instanceof Float64Array) return [name, field];
    return [name, Array.isArray(field) ? field.map(memoryOf) : memoryOf(field)];
  });
  return Object.fromEntries(entries);
}

const COUNTS: readonly string[] = ["count", "changes", "sinceShift", "now"];

/** A count never falls below where it starts. */
function rangeOf(name: string, start: number): Range {
  if (!COUNTS.includes(name)) return FINITE;
  return { holds: (value) => Number.isSafeInteger(value) && value >= start, words: `a whole number from ${start}` };
}

/** Fills a new part of the same shape with what `memoryOf` gave. */
export function recall(part: Part, state: State): void {
  for (const name of part.learned()) {
    const field: Field = Reflect.get(part, name);
    if (typeof field === "number") Reflect.set(part, name, state.number(name, rangeOf(name, field)));
    else if (field instanceof Float64Array) field.set(state.numbers(name, field.length));
    else if (!Array.isArray(field)) recall(field, state.part(name));
    else {
      const saved = state.parts(name);
      state.expect(name, saved.length === field.length, `a list of ${field.length}`);
      for (const [i, item] of field.entries()) recall(item, saved[i]);
    }
  }
}

export function extended(array: Float64Array, length: number): Float64Array {
  const longer = new Float64Array(length);
  longer.set(array);
  return longer;
}
