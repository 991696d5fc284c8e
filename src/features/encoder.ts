import { COUNT } from "../core/check.js";
import type { Row } from "../core/row.js";
import { isSet, membersOf } from "../core/sets.js";
import { type Snapshot, State } from "../core/state.js";
import type { Change } from "./changes.js";
import { Clip } from "./clip.js";
import { DENSE_CATEGORY, DenseFeatures, RARE_CATEGORY } from "./dense.js";
import { CATEGORY, featureKey, featureName, type Kind, NUMBER, WORD } from "./names.js";
import type { AdaptiveOptions } from "./options.js";
import { Tail } from "./tail.js";
import type { FeatureVector } from "./vector.js";
import { wordsOf } from "./words.js";

/** After the first row, new numbers are dense at once only up to this size. Then they must prove common. */
const OPEN_SLOTS = 32;
/** The most dense categories of one field. */
export const FIELD_CATEGORIES = 64;

const NUMERAL = /^\s*[+-]?(\d{1,40}(\.\d*)?|\.\d+)(e-\d+|e\+?[0-5]?\d)?\s*$/i;

/** For a row that has just the dense features, in their order. False if one is not a number. */
function copyNumbers(from: Float64Array, out: FeatureVector): boolean {
  const { values, size } = out;
  for (let slot = 1; slot < size; slot++) {
    const value = from[slot - 1];
    if (Number.isNaN(value)) return false;
    values[slot] = value;
  }
  out.lacksNumber = false;
  return true;
}

/** Turns raw rows into a standardized dense part and a sparse tail, and decides which feature goes where. */
export class Encoder {
  rows = 0;
  readonly dense: DenseFeatures;
  readonly tail: Tail;
  readonly clip: Clip = new Clip();
  /**
   * Set in a model from format version 1, until it next learns, to predict as that version did: with a fixed clip,
   * no imputed categories, and numerals as categories.
   */
  asVersion1 = false;
  /** The fields that the options declare, if any. */
  private readonly declared: ReadonlyMap<string, Kind> | undefined;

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
    if (!(isAligned && copyNumbers(row.values, out))) this.gather(row, indexes, out);
    dense.scales.standardize(out, this.clip);
  }

  /** Takes in a row that `encode` has read, after the weights have learned it. Appends to `changes`. */
  learn(row: Row, features: FeatureVector, changes: Change[]): void {
    const { dense } = this;
    dense.scales.learn(features, changes);
    if (features.lacksNumber || dense.categorical.length > 0) dense.countLacks(features);
    if (features.hasOtherNumber && dense.room > 0 && dense.size <= OPEN_SLOTS) this.admitAtOnce(row);
    if (features.count > 0) this.learnTail(row, features, changes);
    if (dense.size > features.size) changes.push({ kind: "added", size: dense.size });
    if (this.asVersion1) this.clip.settle();
    this.asVersion1 = false;
    this.rows++;
  }

  denseName(slot: number): string {
    const { field, category, lacks } = this.dense.column(slot);
    if (category !== undefined) return featureName(CATEGORY, field, category);
    return lacks === undefined ? field : `${field} is ${lacks === "dense category" ? "rare" : "missing"}`;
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
    const copy = new Encoder(this.options);
    copy.restore(new State(this.state(true), "Encoder", []));
    return copy;
  }

  /** A `frozen` state leaves out what only learning needs. */
  state(frozen = false): Snapshot["state"] {
    const { options, rows, dense, tail, clip, asVersion1 } = this;
    return { ...options, rows, asVersion1, clip: clip.state(), dense: dense.state(), tail: tail.state(frozen) };
  }

  restore(state: State): void {
    this.rows = state.number("rows", COUNT);
    this.asVersion1 = state.boolean("asVersion1");
    this.clip.restore(state.part("clip"));
    this.dense.restore(state.part("dense"));
    this.tail.restore(state.part("tail"));
  }

  /** Whether a field of numbers holds one as text, as it does when it comes from a form or a query string. */
  holdsNumeral(row: Row, position: number): boolean {
    const text = row.textAt(position);
    return text !== undefined && !this.asVersion1 && NUMERAL.test(text);
  }

  private gather(row: Row, indexes: readonly number[], out: FeatureVector): void {
    const { dense } = this;
    dense.clear(out);
    const { values } = out;
    const { numberSlots } = dense;
    let found = 0;
    for (let i = 0; i < indexes.length; i++) {
      if (indexes[i] < 0) {
        this.encodeOther(row, i, out);
      } else if (!Number.isNaN(row.values[i])) {
        values[numberSlots[indexes[i]]] = row.values[i];
        found++;
      } else if (this.holdsNumeral(row, i)) {
        values[numberSlots[indexes[i]]] = Number(row.textAt(i));
        found++;
      } else {
        this.encodeOther(row, i, out);
      }
    }
    out.lacksNumber = found < numberSlots.length;
    if (out.lacksNumber) dense.flagMissingNumbers(out);
    if (dense.categorical.length > 0 && !this.asVersion1) dense.imputeCategories(out);
  }

  private encodeOther(row: Row, position: number, out: FeatureVector): void {
    const field = row.names[position];
    const number = row.values[position];
    const declared = this.declared?.get(field);
    const text = declared === undefined || Number.isNaN(number) ? row.textAt(position) : String(number);
    if (text === undefined) {
      if (!Number.isNaN(number)) this.encodeNumber(field, number, out);
    } else if (declared === WORD) {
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
    else out.values[slot] = 1;
    if (categories) out.held[categories.index] = slot === undefined ? RARE_CATEGORY : DENSE_CATEGORY;
  }

  private push(out: FeatureVector, kind: Kind, field: string, token: string): void {
    const key = featureKey(kind, field, token);
    out.push(kind, field, token, key, this.tail.find(key));
  }

  /** A table's columns are all there in its first row, while a row too wide to fit is taken to be sparse. */
  private admitAtOnce(row: Row): void {
    const { dense, declared, tail } = this;
    const all = dense.numbers.newNames(row);
    const fields = declared ? all.filter((field) => !declared.has(field)) : all;
    if (fields.length > (this.rows === 0 ? dense.room : Math.min(dense.room, OPEN_SLOTS + 1 - dense.size))) return;
    for (const field of tail.size > 0 ? fields : []) {
      const entry = tail.find(featureKey(NUMBER, field, ""));
      if (entry >= 0) tail.release(entry);
    }
    this.admit(row, fields);
  }

  private admit(row: Row, fields: readonly string[]): void {
    const first = this.dense.size;
    this.dense.addNumbers(fields);
    for (const [i, field] of fields.entries()) this.dense.scales.begin(first + i, row.values[row.layout.find(field)]);
  }

  private promote(row: Row, field: string, category: string, entry: number, share: number, changes: Change[]): void {
    const { dense } = this;
    const { scales } = dense;
    const imputed = isSet(row.textAt(row.layout.find(field)) ?? "") ? undefined : dense.categoriesOf(field)?.slots;
    const siblings = [...(imputed?.values() ?? [])].map(
      (slot) => [slot, -scales.centre(slot) * scales.factor(slot)] as const,
    );
    const slot = dense.addFlag({ field, category }, Math.min(share, 1));
    changes.push({ kind: "added", size: dense.size });
    changes.push({ kind: "promoted", entry, slot, centre: scales.centre(slot), factor: scales.factor(slot), siblings });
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
      if (kinds[place] === NUMBER) this.admit(row, [field]);
      else if ((dense.categoriesOf(field)?.slots.size ?? 0) >= FIELD_CATEGORIES) continue;
      else this.promote(row, field, tokens[place], entry, share, changes);
      tail.release(entry);
    }
    // New entries come last, because making one may evict another.
    for (let place = 0; place < count; place++) {
      const isDense = kinds[place] === NUMBER && dense.numbers.get(fields[place]) >= 0;
      if (entries[place] >= 0 || isDense || tail.find(keys[place]) >= 0) continue;
      changes.push({
        kind: "entered",
        entry: tail.add(keys[place], raw[place], rows),
        sign: scaled[place] < 0 ? -1 : 1,
      });
    }
  }
}
