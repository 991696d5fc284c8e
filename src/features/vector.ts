import { EMPTY, withRoom } from "../core/arrays.js";
import { featureName, type Kind } from "./names.js";

/** Further than this many deviations, a value is no further for any purpose. */
const HORIZON = 1e6;

/** A row as the filters see it. */
export class FeatureVector {
  /** The dense features by slot, as they came (NaN if missing) and standardized. */
  values: Float64Array = EMPTY;
  z: Float64Array = EMPTY;
  size = 0;
  /** Whether some dense number is missing, and whether the row has a number that is not dense. */
  lacksNumber = false;
  hasOtherNumber = false;
  /** For each field that has dense categories, what the row holds in it. */
  held: Uint8Array = new Uint8Array(0);
  /** The slots whose values are far from their means, and those values in deviations, before they were clipped. */
  farCount = 0;
  readonly farSlots: number[] = [];
  farValues: Float64Array = EMPTY;
  /** Room for a slot's statistics as they would be with this row. */
  readonly trial: Float64Array = new Float64Array(16);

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
    if (this.z.length < size) {
      this.values = new Float64Array(2 * size);
      this.z = new Float64Array(2 * size);
      this.farValues = new Float64Array(2 * size);
      this.held = new Uint8Array(2 * size);
    }
    this.farCount = 0;
    this.size = size;
    this.count = 0;
    this.hasOtherNumber = false;
  }

  noteFar(slot: number): void {
    this.farSlots[this.farCount] = slot;
    this.farValues[this.farCount++] = Math.min(Math.max(this.z[slot], -HORIZON), HORIZON);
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
