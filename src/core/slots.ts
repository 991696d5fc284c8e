import { InputError, quote } from "./errors.js";
import type { Layout } from "./layout.js";
import type { Row } from "./row.js";

const NONE: readonly never[] = [];

/** A stage's own numbering of the features that it has learned. Slots are only ever appended. */
export class Slots {
  /** The name in each slot. Until it has to grow, this is the first layout's array, shared by many models. */
  names: readonly string[];
  size: number;
  private lookup: Map<string, number> | undefined = undefined;
  private layout: Layout | undefined = undefined;
  private located: readonly number[] = NONE;
  private complete = false;

  constructor(names: readonly string[] = NONE) {
    this.names = names;
    this.size = names.length;
  }

  /** The slot of a name, or -1. */
  get(name: string): number {
    return this.index().get(name) ?? -1;
  }

  /** Appends a name that has no slot yet. */
  add(name: string): number {
    this.index().set(name, this.size);
    (this.names as string[]).push(name);
    this.layout = undefined;
    return this.size++;
  }

  /** The slot of each of a layout's names, or -1. Changes nothing that is learned. */
  locate(layout: Layout): readonly number[] {
    if (layout !== this.layout) {
      const { names } = layout;
      const leading = names.every((name, i) => name === this.names[i]);
      this.located = leading ? layout.identity : names.map((name) => this.get(name));
      this.complete = leading || !this.located.includes(-1);
      this.layout = layout;
    }
    return this.located;
  }

  /** The names in a row that hold a number and have no slot yet. */
  newNames(row: Row): readonly string[] {
    const slots = this.locate(row.layout);
    if (this.complete) return NONE;
    let found: string[] | undefined;
    for (let i = 0; i < slots.length; i++) {
      if (slots[i] >= 0 || Number.isNaN(row.values[i])) continue;
      found ??= [];
      found.push(row.names[i]);
    }
    if (found === undefined) return NONE;
    return found.length === slots.length ? row.names : found;
  }

  /** Appends the result of `newNames`. */
  addAll(names: readonly string[]): void {
    if (this.size > 0 || this.lookup !== undefined) {
      for (const name of names) this.add(name);
      return;
    }
    this.names = names;
    this.size = names.length;
    this.layout = undefined;
  }

  private index(): Map<string, number> {
    if (this.lookup === undefined) {
      this.names = this.names.slice();
      this.lookup = new Map(this.names.map((name, slot) => [name, slot]));
    }
    return this.lookup;
  }
}

/** The default limit of the stages whose memory grows in step with their features. */
export const MAX_FEATURES = 1_000_000;

/** The refusal of `names`, which would take `slots` past `limit`. `bytesFor` gives the memory of so many features. */
export function tooManyFeatures(
  slots: Slots,
  names: readonly string[],
  limit: number,
  bytesFor: (size: number) => number,
): InputError {
  const size = slots.size + names.length;
  const bytes = bytesFor(size);
  const [unit, scale] = bytes >= 1e9 ? ["GB", 1e9] : bytes >= 1e6 ? ["MB", 1e6] : ["kB", 1e3];
  return new InputError(
    `The feature ${quote(names[limit - slots.size])} is past the limit of ${limit} features: ${size} would take ` +
      `${(bytes / scale).toFixed(1)} ${unit} of memory. Raise maxFeatures, or use an adaptive model, which stays bounded.`,
    { code: "too-many-features", place: { field: names[limit - slots.size] } },
  );
}
