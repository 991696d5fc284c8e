import { EMPTY, withRoom } from "../core/arrays.js";
import { featureName, type Kind } from "./names.js";

/** A row as the encoder reads it. */
export class FeatureVector {
  /** The dense numbers by index, as they came. NaN for one that is missing, or whose value is a code. */
  numbers: Float64Array = EMPTY;
  /** How many dense indicators are set, and each one's slot and amount: 1, or less where it is imputed. */
  indicators = 0;
  readonly slots: number[] = [];
  amounts: Float64Array = EMPTY;
  /** The dense numbers, by index, that the row lacks and that have no indicator for that yet. */
  readonly absent: number[] = [];
  /** For each field that has dense categories, what the row holds in it. */
  held: Uint8Array = new Uint8Array(0);
  /** Whether the row has a number that is not dense, and a text in a field that is not known to hold either kind. */
  hasOtherNumber = false;
  hasUndecidedText = false;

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

  /** Empties it, with room for `size` dense features. */
  reset(size: number): void {
    if (this.numbers.length < size) {
      this.numbers = new Float64Array(2 * size);
      this.amounts = new Float64Array(2 * size);
      this.held = new Uint8Array(2 * size);
    }
    if (this.absent.length > 0) this.absent.length = 0;
    this.indicators = 0;
    this.count = 0;
    this.hasOtherNumber = false;
    this.hasUndecidedText = false;
  }

  indicate(slot: number, amount: number): void {
    this.slots[this.indicators] = slot;
    this.amounts[this.indicators++] = amount;
  }

  /** Adds a feature that is not dense and is 1, and returns its place. */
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
