import { COUNT } from "../core/check.js";
import type { Row } from "../core/row.js";
import type { Snapshot, State } from "../core/state.js";
import type { Change } from "./changes.js";
import { DenseFeatures } from "./dense.js";
import type { AdaptiveOptions } from "./options.js";
import { Tail } from "./tail.js";
import { CATEGORY, type FeatureVector, featureKey, featureName, type Kind, NUMBER, WORD } from "./vector.js";
import { wordsOf } from "./words.js";

/** After the first row, new numbers are dense at once only up to this size. Then they must prove common. */
const OPEN_SLOTS = 32;
/** The most dense categories of one field. */
const FIELD_CATEGORIES = 64;

/** Turns raw rows into a standardized dense part and a sparse tail, and decides which feature goes where. */
export class Encoder {
  rows = 0;
  readonly dense: DenseFeatures;
  readonly tail: Tail;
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
    const { values } = out;
    dense.clear(values);
    const indexes = dense.numbers.locate(row.layout);
    let found = 0;
    for (let i = 0; i < indexes.length; i++) {
      if (indexes[i] >= 0 && !Number.isNaN(row.values[i])) {
        values[dense.numberSlots[indexes[i]]] = row.values[i];
        found++;
      } else {
        this.encodeOther(row, i, out);
      }
    }
    out.lacksNumber = found < dense.numbers.size;
    if (out.lacksNumber) dense.flagMissing(values);
    dense.scales.standardize(values, out.z, dense.size);
  }

  /** Takes in a row that `encode` has read, after the weights have learned it. */
  learn(row: Row, features: FeatureVector, changes: Change[]): void {
    const { dense } = this;
    dense.scales.learn(features.values, features.z, features.size, changes);
    if (features.lacksNumber) dense.countAbsences(features.values);
    if (features.hasOtherNumber && dense.room > 0 && dense.size <= OPEN_SLOTS) this.admitAtOnce(row);
    if (features.count > 0) this.learnTail(row, features, changes);
    if (dense.size > features.size) changes.push({ kind: "added", size: dense.size });
    this.rows++;
  }

  denseName(slot: number): string {
    const { field, category, missing } = this.dense.column(slot);
    if (category !== undefined) return featureName(CATEGORY, field, category);
    return missing ? `${field} is missing` : field;
  }

  state(): Snapshot["state"] {
    return { ...this.options, rows: this.rows, head: this.dense.state(), tail: this.tail.state() };
  }

  restore(state: State): void {
    this.rows = state.number("rows", COUNT);
    this.dense.restore(state.part("head"));
    this.tail.restore(state.part("tail"));
  }

  private encodeOther(row: Row, position: number, out: FeatureVector): void {
    const field = row.names[position];
    const number = row.values[position];
    const declared = this.declared?.get(field);
    const text = declared === undefined || Number.isNaN(number) ? row.textAt(position) : String(number);
    if (text === undefined) {
      if (Number.isNaN(number)) return;
      out.hasOtherNumber = true;
      if (number === 0 && !this.isCentred(field)) return;
      const place = this.push(out, NUMBER, field, "");
      const entry = out.entries[place];
      const offset = entry < 0 ? number : number - this.tail.centre(entry);
      out.raw[place] = number;
      out.scaled[place] = offset / Math.max(Math.abs(offset), entry < 0 ? 0 : this.tail.scale(entry));
    } else if (declared === WORD) {
      for (const word of wordsOf(text)) this.push(out, WORD, field, word);
    } else {
      const slot = this.dense.categorySlot(field, text);
      if (slot > 0) out.values[slot] = 1;
      else this.push(out, CATEGORY, field, text);
    }
  }

  /** A zero adds nothing, unless a centre is taken off it. */
  private isCentred(field: string): boolean {
    const { tail } = this;
    const entry = tail.centred ? tail.find(featureKey(NUMBER, field, "")) : -1;
    return entry >= 0 && tail.centre(entry) !== 0;
  }

  private push(out: FeatureVector, kind: Kind, field: string, token: string): number {
    const key = featureKey(kind, field, token);
    return out.push(kind, field, token, key, this.tail.find(key));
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

  private promote(entry: number, slot: number, changes: Change[]): void {
    const { scales, size } = this.dense;
    changes.push({ kind: "added", size });
    changes.push({ kind: "promoted", entry, slot, centre: scales.centre(slot), factor: scales.factor(slot) });
  }

  private learnTail(row: Row, features: FeatureVector, changes: Change[]): void {
    const { dense, tail, rows } = this;
    const { count, entries, kinds, fields, tokens, keys, raw } = features;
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
      else if (dense.categoryCount(field) >= FIELD_CATEGORIES) continue;
      else this.promote(entry, dense.addFlag({ field, category: tokens[place] }, Math.min(share, 1)), changes);
      tail.release(entry);
    }
    // New entries come last, because making one may evict another.
    for (let place = 0; place < count; place++) {
      const isDense = kinds[place] === NUMBER && dense.numbers.get(fields[place]) >= 0;
      if (entries[place] >= 0 || isDense || tail.find(keys[place]) >= 0) continue;
      changes.push({
        kind: "entered",
        entry: tail.add(keys[place], raw[place], rows),
        sign: features.scaled[place] < 0 ? -1 : 1,
      });
    }
  }
}
