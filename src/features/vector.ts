import { EMPTY, withRoom } from "../core/arrays.js";
import { hashText } from "../core/hash.js";

export const NUMBER = 0;
export const CATEGORY = 1;
export const WORD = 2;
export type Kind = typeof NUMBER | typeof CATEGORY | typeof WORD;

const JOINS = ["", "=", ":"];

/** What users see a feature called: `price`, `town=Oslo` or `message:free`. */
export function featureName(kind: Kind, field: string, token: string): string {
  return field + JOINS[kind] + token;
}

/** A key small enough for the engine to keep as an integer. */
export function featureKey(kind: Kind, field: string, token: string): number {
  return hashText(token, Math.imul(hashText(field) + kind, 0x9e3779b1)) >>> 2;
}

/** A row as the filters see it. */
export class FeatureVector {
  /** The dense features by slot, as they came (NaN if missing) and standardized. */
  values: Float64Array = EMPTY;
  z: Float64Array = EMPTY;
  size = 0;
  /** Whether some dense number is missing, and whether the row has a number that is not dense. */
  lacksNumber = false;
  hasOtherNumber = false;

  /** How many non-zero features are not dense. Each has a place in the arrays below. */
  count = 0;
  /** Its entry in the tail, or -1 if it is new. */
  readonly entries: number[] = [];
  readonly keys: number[] = [];
  readonly kinds: Kind[] = [];
  readonly fields: string[] = [];
  readonly tokens: string[] = [];
  /** Its value as it came, and as the tail scales it, to between -1 and 1. */
  raw: Float64Array = EMPTY;
  scaled: Float64Array = EMPTY;

  reset(size: number): void {
    this.values = withRoom(this.values, size);
    this.z = withRoom(this.z, size);
    this.size = size;
    this.count = 0;
    this.hasOtherNumber = false;
  }

  /** Adds a feature that is 1, and returns its place. */
  push(kind: Kind, field: string, token: string, key: number, entry: number): number {
    const place = this.count++;
    this.entries[place] = entry;
    this.keys[place] = key;
    this.kinds[place] = kind;
    this.fields[place] = field;
    this.tokens[place] = token;
    this.raw = withRoom(this.raw, this.count);
    this.scaled = withRoom(this.scaled, this.count);
    this.raw[place] = 1;
    this.scaled[place] = 1;
    return place;
  }

  name(place: number): string {
    return featureName(this.kinds[place], this.fields[place], this.tokens[place]);
  }
}
