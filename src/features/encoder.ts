import { COUNT } from "../core/check.js";
import { isNumeral, isQuantity } from "../core/numerals.js";
import type { Row } from "../core/row.js";
import { isSet, membersOf } from "../core/sets.js";
import type { Snapshot, State } from "../core/state.js";
import { DENSE_CATEGORY, DenseFeatures, NO_CATEGORY, RARE_CATEGORY } from "./dense.js";
import { CATEGORY, columnOf, featureKey, featureName, hashedCategory, type Kind, NUMBER, WORD } from "./names.js";
import type { AdaptiveOptions } from "./options.js";
import { Tail } from "./tail.js";
import type { FeatureVector } from "./vector.js";
import { wordsOf } from "./words.js";

/** For a row that has just the dense numbers, in their order. False if one is not a number. */
function copyNumbers(from: Float64Array, to: Float64Array, count: number): boolean {
  for (let i = 0; i < count; i++) {
    if (Number.isNaN(from[i])) return false;
    to[i] = from[i];
  }
  return true;
}

/** Decides what each value of a row means, and finds its feature among the dense ones or in the tail. */
export class Encoder {
  rows = 0;
  readonly dense: DenseFeatures;
  readonly tail: Tail;
  /** The fields that the options declare, if any. */
  private readonly declared: ReadonlyMap<string, Kind> | undefined;
  /** The fields whose first text was no number, so that their numerals are categories too. */
  worded: Set<string> | undefined = undefined;

  constructor(readonly options: Required<AdaptiveOptions>) {
    this.dense = new DenseFeatures(options.maxDense);
    this.tail = new Tail(options.maxTail);
    const declared = [
      ...options.categorical.map((field) => [field, CATEGORY] as const),
      ...options.text.map((field) => [field, WORD] as const),
    ];
    this.declared = declared.length > 0 ? new Map(declared) : undefined;
  }

  /** Changes nothing but `out`. */
  encode(row: Row, out: FeatureVector): void {
    const { dense } = this;
    out.reset(dense.size);
    const indexes = dense.numbers.locate(row.layout);
    const isAligned = indexes === row.layout.identity && indexes.length === dense.size - 1;
    if (isAligned && copyNumbers(row.values, out.numbers, indexes.length)) return;
    // `fill` is a call into the runtime.
    for (let i = 0; i < dense.numbers.size; i++) out.numbers[i] = Number.NaN;
    for (let i = 0; i < dense.categorical.length; i++) out.held[i] = NO_CATEGORY;
    for (let i = 0; i < indexes.length; i++) {
      if (indexes[i] >= 0 && !Number.isNaN(row.values[i])) out.numbers[indexes[i]] = row.values[i];
      else this.encodeOther(row, i, indexes[i], out);
    }
    dense.complete(out);
  }

  /** What the options declare a field to hold. */
  declaredKind(field: string): Kind | undefined {
    return this.declared?.get(field);
  }

  /** The number that a position of the row means, or NaN. A numeral is a number unless its field holds categories. */
  numberAt(row: Row, position: number): number {
    const field = row.names[position];
    if (this.declared?.has(field)) return Number.NaN;
    const text = row.textAt(position);
    if (text === undefined) return row.values[position];
    if (this.worded?.has(field)) return Number.NaN;
    const isNumber =
      this.dense.numbers.get(field) >= 0 ? isNumeral(text) : isQuantity(text) && columnOf(field) === field;
    return isNumber ? Number(text) : Number.NaN;
  }

  /** The field of a category in the tail. A number or a word stands for itself. */
  tailFeature(entry: number, name: string): string {
    if (this.tail.key(entry) === featureKey(NUMBER, name, "")) return name;
    if (this.options.text.some((field) => name.startsWith(featureName(WORD, field, "")))) return name;
    const known = this.dense.categorical.find(({ field }) => name.startsWith(featureName(CATEGORY, field, "")));
    return known?.field ?? name.split("=")[0];
  }

  /** A `frozen` state leaves out what only learning needs. The options are for the owner to save. */
  state(frozen = false): Snapshot["state"] {
    const { rows, dense, tail, worded = [] } = this;
    return { rows, worded: [...worded], dense: dense.state(frozen, rows), tail: tail.state(frozen, rows) };
  }

  restore(state: State): this {
    this.rows = state.number("rows", COUNT);
    const worded = state.names("worded");
    if (worded.length > 0) this.worded = new Set(worded);
    this.dense.restore(state.part("dense"));
    this.tail.restore(state.part("tail"));
    return this;
  }

  /** `index` is that of the field's dense number, or -1. */
  private encodeOther(row: Row, position: number, index: number, out: FeatureVector): void {
    const field = row.names[position];
    if (index < 0 && this.encodeKnown(field, row.textAt(position), out)) return;
    const number = this.numberAt(row, position);
    if (!Number.isNaN(number)) {
      if (index >= 0) out.numbers[index] = number;
      else this.encodeNumber(field, number, out);
      return;
    }
    const value = row.valueAt(position);
    if (value === undefined) return;
    const text = String(value);
    const declared = this.declared?.get(field);
    if (declared === undefined && index < 0 && !this.worded?.has(field)) out.hasUndecidedText = true;
    if (declared === WORD) {
      for (const word of wordsOf(text)) this.push(out, WORD, field, word);
    } else if (isSet(text)) {
      for (const member of membersOf(text)) this.encodeCategory(field, member, out);
      // A member that is not there is a 0, and nothing to impute.
      const categories = this.dense.categoriesOf(field);
      if (categories) out.held[categories.index] = DENSE_CATEGORY;
    } else {
      this.encodeCategory(field, text, out);
    }
  }

  /** The usual text, a dense category of a field that holds words, with the fewest look-ups. */
  private encodeKnown(field: string, text: string | undefined, out: FeatureVector): boolean {
    const categories = text === undefined || this.declared ? undefined : this.dense.categoriesOf(field);
    const slot = categories?.slots.get(text as string);
    if (categories === undefined || slot === undefined) return false;
    categories.isWorded ||= this.worded?.has(field) === true;
    if (!categories.isWorded) return false;
    out.indicate(slot, 1);
    out.held[categories.index] = DENSE_CATEGORY;
    return true;
  }

  private encodeNumber(field: string, number: number, out: FeatureVector): void {
    const { tail } = this;
    out.hasOtherNumber = true;
    // A zero adds nothing, unless a centre is taken off it.
    if (number === 0 && !tail.centred) return;
    const key = featureKey(NUMBER, field, "");
    const entry = tail.find(key);
    const centre = entry < 0 ? 0 : tail.centre(entry);
    if (number === 0 && centre === 0) return;
    const place = out.push(NUMBER, field, "", key, entry);
    out.raw[place] = number;
    out.scaled[place] = (number - centre) / Math.max(Math.abs(number - centre), entry < 0 ? 0 : tail.scale(entry)) || 0;
  }

  private encodeCategory(field: string, category: string, out: FeatureVector): void {
    const categories = this.dense.categoriesOf(field);
    let slot = categories?.slots.get(category);
    if (categories?.hasHashed) slot ??= categories.slots.get(hashedCategory(field, category));
    if (slot === undefined) this.push(out, CATEGORY, field, category);
    else out.indicate(slot, 1);
    if (categories) out.held[categories.index] = slot === undefined ? RARE_CATEGORY : DENSE_CATEGORY;
  }

  /** Adds a feature that is not dense. */
  push(out: FeatureVector, kind: Kind, field: string, token: string): void {
    const key = featureKey(kind, field, token);
    out.push(kind, field, token, key, this.tail.find(key));
  }
}
