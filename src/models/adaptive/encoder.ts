import { COUNT } from "../../core/check.js";
import type { Row } from "../../core/row.js";
import type { Snapshot, State } from "../../core/state.js";
import { CATEGORY, type Encoded, featureKey, featureName, type Kind, NUMBER, WORD } from "./encoded.js";
import { Head } from "./head.js";
import type { AdaptiveOptions } from "./options.js";
import type { Rescaling } from "./scales.js";
import { Tail } from "./tail.js";
import { wordsOf } from "./words.js";

/** After the first row, new numbers are dense at once only up to this size. Then they must prove common. */
const OPEN_SLOTS = 32;
/** The most dense categories of one field. */
const FIELD_CATEGORIES = 64;

const change: Float64Array = /* @__PURE__ */ new Float64Array(2);

/** What the weights must do when the features change. */
export interface Follower extends Rescaling {
  /** The row's new feature at `place` has got a tail entry. */
  start(entry: number, place: number): void;
  /** A category has moved from the tail to a dense slot. */
  promote(entry: number, slot: number): void;
  /** A number in the tail has been centred. */
  recentre(entry: number, change: Float64Array): void;
}

/** Turns raw rows into a standardized dense part and a sparse tail, and decides which feature goes where. */
export class Encoder {
  rows = 0;
  readonly head: Head;
  readonly tail: Tail;
  /** The fields that the options declare, if any. */
  private readonly declared: ReadonlyMap<string, Kind> | undefined;

  constructor(readonly options: Required<AdaptiveOptions>) {
    this.head = new Head(options.maxDense);
    this.tail = new Tail(options.maxTail);
    const declared = [
      ...options.categorical.map((field) => [field, CATEGORY] as const),
      ...options.text.map((field) => [field, WORD] as const),
    ];
    this.declared = declared.length > 0 ? new Map(declared) : undefined;
  }

  /** Changes nothing but `out`. */
  encode(row: Row, out: Encoded): void {
    const { head } = this;
    out.reset(head.size);
    const { values } = out;
    head.clear(values);
    const indexes = head.numbers.locate(row.layout);
    let found = 0;
    for (let i = 0; i < indexes.length; i++) {
      if (indexes[i] >= 0 && !Number.isNaN(row.values[i])) {
        values[head.numberSlots[indexes[i]]] = row.values[i];
        found++;
      } else {
        this.encodeOther(row, i, out);
      }
    }
    out.lacksNumber = found < head.numbers.size;
    if (out.lacksNumber) head.flagMissing(values);
    head.scales.standardize(values, out.z, head.size);
  }

  /** Takes in a row that `encode` has read, after the weights have learned it. */
  learn(row: Row, encoded: Encoded, follower: Follower): void {
    const { head } = this;
    head.scales.learn(encoded.values, encoded.z, encoded.size, follower);
    if (encoded.lacksNumber) head.countAbsences(encoded.values);
    if (encoded.hasOtherNumber && head.room > 0 && head.size <= OPEN_SLOTS) this.admitAtOnce(row);
    if (encoded.count > 0) this.learnTail(row, encoded, follower);
    this.rows++;
  }

  denseName(slot: number): string {
    const { field, category, missing } = this.head.column(slot);
    if (category !== undefined) return featureName(CATEGORY, field, category);
    return missing ? `${field} is missing` : field;
  }

  state(): Snapshot["state"] {
    return { ...this.options, rows: this.rows, head: this.head.state(), tail: this.tail.state() };
  }

  restore(state: State): void {
    this.rows = state.number("rows", COUNT);
    this.head.restore(state.part("head"));
    this.tail.restore(state.part("tail"));
  }

  private encodeOther(row: Row, position: number, out: Encoded): void {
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
      const slot = this.head.categorySlot(field, text);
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

  private push(out: Encoded, kind: Kind, field: string, token: string): number {
    const key = featureKey(kind, field, token);
    return out.push(kind, field, token, key, this.tail.find(key));
  }

  /** A table's columns are all there in its first row, while a row too wide to fit is taken to be sparse. */
  private admitAtOnce(row: Row): void {
    const { head, declared, tail } = this;
    const all = head.numbers.newNames(row);
    const fields = declared ? all.filter((field) => !declared.has(field)) : all;
    if (fields.length > (this.rows === 0 ? head.room : Math.min(head.room, OPEN_SLOTS + 1 - head.size))) return;
    for (const field of tail.size > 0 ? fields : []) {
      const entry = tail.find(featureKey(NUMBER, field, ""));
      if (entry >= 0) tail.release(entry);
    }
    this.admit(row, fields);
  }

  private admit(row: Row, fields: readonly string[]): void {
    const first = this.head.size;
    this.head.addNumbers(fields);
    for (const [i, field] of fields.entries()) this.head.scales.begin(first + i, row.values[row.layout.find(field)]);
  }

  private learnTail(row: Row, encoded: Encoded, follower: Follower): void {
    const { head, tail, rows } = this;
    const { count, entries, kinds, fields, tokens, keys, raw } = encoded;
    for (let place = 0; place < count; place++) {
      const entry = entries[place];
      const field = fields[place];
      if (entry < 0 || (kinds[place] === NUMBER && head.numbers.get(field) >= 0)) continue;
      if (tail.names[entry] === null) tail.name(entry, encoded.name(place));
      const share = tail.sight(entry, raw[place], rows);
      // Only a number that most rows hold is centred, because its absence then counts as its mean.
      if (share > 0.5 && head.room === 0 && tail.centreIfFar(entry, change)) follower.recentre(entry, change);
      if (share === 0 || kinds[place] === WORD || head.room === 0) continue;
      if (kinds[place] === NUMBER) this.admit(row, [field]);
      else if (head.categoryCount(field) >= FIELD_CATEGORIES) continue;
      else follower.promote(entry, head.addFlag({ field, category: tokens[place] }, Math.min(share, 1)));
      tail.release(entry);
    }
    // New entries come last, because making one may evict another.
    for (let place = 0; place < count; place++) {
      const dense = kinds[place] === NUMBER && head.numbers.get(fields[place]) >= 0;
      if (entries[place] >= 0 || dense || tail.find(keys[place]) >= 0) continue;
      follower.start(tail.add(keys[place], raw[place], rows), place);
    }
  }
}
