import { COUNT } from "../core/check.js";
import { isNumeral, isQuantity } from "../core/numerals.js";
import type { Row } from "../core/row.js";
import { isSet, membersOf } from "../core/sets.js";
import { type Snapshot, State } from "../core/state.js";
import type { Change } from "./changes.js";
import { DENSE_CATEGORY, DenseFeatures, NO_CATEGORY, RARE_CATEGORY } from "./dense.js";
import { CATEGORY, columnOf, featureKey, featureName, type Kind, NUMBER, WORD } from "./names.js";
import type { AdaptiveOptions } from "./options.js";
import { Tail } from "./tail.js";
import type { FeatureVector } from "./vector.js";
import { wordsOf } from "./words.js";

/** After the first row, new numbers are dense at once only up to this size. Then they must prove common. */
const OPEN_SLOTS = 32;
/** The most dense categories of one field. */
export const FIELD_CATEGORIES = 64;
/** The most fields that are remembered to hold words. */
const MAX_WORDED = 4096;
/** These stand in columns of numbers too, and so say nothing of a field's kind. */
const BLANK = /^\s*(|na|n\/a|nan|null|none|\?|-)\s*$/i;

/** For a row that has just the dense numbers, in their order. False if one is not a number. */
function copyNumbers(from: Float64Array, to: Float64Array, count: number): boolean {
  for (let i = 0; i < count; i++) {
    if (Number.isNaN(from[i])) return false;
    to[i] = from[i];
  }
  return true;
}

/** Decides what each value of a row means, and whether its feature is dense or in the tail. */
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
    out.numbers.fill(Number.NaN, 0, dense.numbers.size);
    for (let i = 0; i < dense.categorical.length; i++) out.held[i] = NO_CATEGORY;
    for (let i = 0; i < indexes.length; i++) {
      if (indexes[i] >= 0 && !Number.isNaN(row.values[i])) out.numbers[indexes[i]] = row.values[i];
      else this.encodeOther(row, i, indexes[i], out);
    }
    dense.complete(out);
  }

  /** Takes in a row that `encode` has read. Appends to `changes`. */
  learn(row: Row, features: FeatureVector, changes: Change[]): void {
    const { dense } = this;
    if (features.indicators + features.absent.length > 0 || dense.categorical.length > 0)
      dense.learn(features, changes);
    if (features.hasOtherNumber && dense.room > 0 && dense.size <= OPEN_SLOTS) this.admitAtOnce(row, changes);
    if (features.count > 0) this.learnTail(row, features, changes);
    if (features.hasUndecidedText) this.noteWords(row);
    this.rows++;
  }

  /** Gives a value of a dense number an indicator of its own, if there is room. */
  addCode(index: number, code: number, count: number, changes: Change[]): boolean {
    const { dense } = this;
    if (dense.room === 0) return false;
    const slot = dense.addIndicator({ field: dense.numbers.names[index], code }, count);
    changes.push({ kind: "indicator", slot, standIn: [], entry: -1 });
    return true;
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

  /** A copy that encodes as this one does, and is never to learn. */
  frozenCopy(): Encoder {
    return new Encoder(this.options).restore(new State(this.state(true), "Encoder", []));
  }

  /** A `frozen` state leaves out what only learning needs. The options are for the owner to save. */
  state(frozen = false): Snapshot["state"] {
    const { rows, dense, tail, worded = [] } = this;
    return { rows, worded: [...worded], dense: dense.state(), tail: tail.state(frozen) };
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
    const slot = categories?.slots.get(category);
    if (slot === undefined) this.push(out, CATEGORY, field, category);
    else out.indicate(slot, 1);
    if (categories) out.held[categories.index] = slot === undefined ? RARE_CATEGORY : DENSE_CATEGORY;
  }

  private push(out: FeatureVector, kind: Kind, field: string, token: string): void {
    const key = featureKey(kind, field, token);
    out.push(kind, field, token, key, this.tail.find(key));
  }

  private noteWords(row: Row): void {
    for (const [position, field] of row.names.entries()) {
      const text = row.textAt(position);
      if (text === undefined || BLANK.test(text) || !Number.isNaN(this.numberAt(row, position))) continue;
      if (this.declared?.has(field) || this.dense.numbers.get(field) >= 0) continue;
      this.worded ??= new Set();
      if (this.worded.size < MAX_WORDED) this.worded.add(field);
    }
  }

  /** A table's columns are all there in its first row, while a row too wide to fit is taken to be sparse. */
  private admitAtOnce(row: Row, changes: Change[]): void {
    const { dense, tail } = this;
    const indexes = dense.numbers.locate(row.layout);
    const fields = row.names.filter((_, i) => indexes[i] < 0 && !Number.isNaN(this.numberAt(row, i)));
    if (fields.length > (this.rows === 0 ? dense.room : Math.min(dense.room, OPEN_SLOTS + 1 - dense.size))) return;
    for (const field of tail.size > 0 ? fields : []) {
      const entry = tail.find(featureKey(NUMBER, field, ""));
      if (entry >= 0) tail.release(entry);
    }
    // Many models may then share the row's own list.
    this.admit(row, fields.length === row.names.length ? row.names : fields, changes);
  }

  private admit(row: Row, fields: readonly string[], changes: Change[]): void {
    for (const [i, field] of fields.entries()) {
      changes.push({
        kind: "number",
        index: this.dense.numbers.size + i,
        value: this.numberAt(row, row.layout.find(field)),
      });
    }
    this.dense.addNumbers(fields);
  }

  private promote(row: Row, field: string, category: string, entry: number, changes: Change[]): void {
    const { dense } = this;
    const isMember = isSet(row.textAt(row.layout.find(field)) ?? "");
    const siblings = dense.categoriesOf(field);
    const standIn = siblings && !isMember ? dense.standIn(siblings, RARE_CATEGORY) : [];
    const count = Math.ceil(this.tail.seen(entry));
    const slot = dense.addIndicator({ field, category }, count);
    const categories = dense.categoriesOf(field);
    if (categories) categories.rows = isMember ? Math.max(categories.rows, count) : categories.rows + count;
    changes.push({ kind: "indicator", slot, standIn, entry });
  }

  private learnTail(row: Row, features: FeatureVector, changes: Change[]): void {
    const { dense, tail, rows } = this;
    const { count, entries, kinds, fields, tokens, keys, raw, scaled } = features;
    for (let place = 0; place < count; place++) {
      const entry = entries[place];
      const field = fields[place];
      if (entry < 0 || (kinds[place] === NUMBER && dense.numbers.get(field) >= 0)) continue;
      if (tail.names[entry] === null) tail.name(entry, features.name(place));
      const share = tail.sight(entry, raw[place], rows);
      // Only a number that most rows hold is centred, because its absence then counts as its mean.
      if (share > 0.5 && dense.room === 0) tail.centreIfFar(entry, changes);
      if (share === 0 || kinds[place] === WORD || dense.room === 0) continue;
      if (kinds[place] === NUMBER) this.admit(row, [field], changes);
      else if ((dense.categoriesOf(field)?.slots.size ?? 0) >= FIELD_CATEGORIES) continue;
      else this.promote(row, field, tokens[place], entry, changes);
      tail.release(entry);
    }
    // New entries come last, because making one may evict another.
    for (let place = 0; place < count; place++) {
      const isDense = kinds[place] === NUMBER && dense.numbers.get(fields[place]) >= 0;
      if (entries[place] >= 0 || isDense || tail.find(keys[place]) >= 0) continue;
      const entry = tail.add(keys[place], raw[place], rows);
      changes.push({ kind: "entered", entry, sign: scaled[place] < 0 ? -1 : 1 });
    }
  }
}
