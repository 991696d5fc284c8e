/** What a learned row changes in an encoder. A bundle with only frozen models leaves this out. */
import { Row } from "../core/row.js";
import { isSet } from "../core/sets.js";
import type { Change } from "./changes.js";
import { learnDense, RARE_CATEGORY } from "./dense.js";
import type { Encoder } from "./encoder.js";
import { featureKey, NUMBER, WORD } from "./names.js";
import { addEntry, centreIfFar, nameEntry, releaseEntry, sight } from "./sightings.js";
import type { FeatureVector } from "./vector.js";

/** After the first row, new numbers are dense at once only up to this size. Then they must prove common. */
const OPEN_SLOTS = 32;
/** The most dense categories of one field. */
export const FIELD_CATEGORIES = 64;
/** The most fields that are remembered to hold words. */
const MAX_WORDED = 4096;
/** These stand in columns of numbers too, and so say nothing of a field's kind. */
const BLANK = /^\s*(|na|n\/a|nan|null|none|\?|-)\s*$/i;

/** Takes in a row that `encode` has read. Appends to `changes`. */
export function learnFeatures(encoder: Encoder, row: Row, features: FeatureVector, changes: Change[]): void {
  const { dense } = encoder;
  if (features.indicators + features.absent.length > 0 || dense.categorical.length > 0)
    learnDense(dense, features, changes);
  if (features.hasOtherNumber && dense.room > 0 && dense.size <= OPEN_SLOTS) admitAtOnce(encoder, row, changes);
  if (features.count > 0) learnTail(encoder, row, features, changes);
  if (features.hasUndecidedText) noteWords(encoder, row);
  encoder.rows++;
}

/** A row is asked only for its numbers and its sets. */
const NO_ROW = /* @__PURE__ */ new Row();

/** `learnFeatures` for a row whose dense features have been counted, and that has besides only single categories. */
export function learnRare(encoder: Encoder, categories: FeatureVector, changes: Change[]): void {
  learnTail(encoder, NO_ROW, categories, changes);
  encoder.rows++;
}

/** Gives a value of a dense number an indicator of its own, if there is room. */
export function addCode(encoder: Encoder, index: number, code: number, count: number, changes: Change[]): boolean {
  const { dense } = encoder;
  if (dense.room === 0) return false;
  const slot = dense.addIndicator({ field: dense.numbers.names[index], code }, count);
  changes.push({ kind: "indicator", slot, standIn: [], entry: -1 });
  return true;
}

function noteWords(encoder: Encoder, row: Row): void {
  for (const [position, field] of row.names.entries()) {
    const text = row.textAt(position);
    if (text === undefined || BLANK.test(text) || !Number.isNaN(encoder.numberAt(row, position))) continue;
    if (encoder.declaredKind(field) !== undefined || encoder.dense.numbers.get(field) >= 0) continue;
    encoder.worded ??= new Set();
    if (encoder.worded.size < MAX_WORDED) encoder.worded.add(field);
  }
}

/** A table's columns are all there in its first row, while a row too wide to fit is taken to be sparse. */
function admitAtOnce(encoder: Encoder, row: Row, changes: Change[]): void {
  const { dense, tail } = encoder;
  const indexes = dense.numbers.locate(row.layout);
  const fields = row.names.filter((_, i) => indexes[i] < 0 && !Number.isNaN(encoder.numberAt(row, i)));
  if (fields.length > (encoder.rows === 0 ? dense.room : Math.min(dense.room, OPEN_SLOTS + 1 - dense.size))) return;
  for (const field of tail.size > 0 ? fields : []) {
    const entry = tail.find(featureKey(NUMBER, field, ""));
    if (entry >= 0) releaseEntry(tail, entry);
  }
  // Many models may then share the row's own list.
  admit(encoder, row, fields.length === row.names.length ? row.names : fields, changes);
}

function admit(encoder: Encoder, row: Row, fields: readonly string[], changes: Change[]): void {
  for (const [i, field] of fields.entries()) {
    changes.push({
      kind: "number",
      index: encoder.dense.numbers.size + i,
      value: encoder.numberAt(row, row.layout.find(field)),
    });
  }
  encoder.dense.addNumbers(fields);
}

function promote(encoder: Encoder, row: Row, field: string, category: string, entry: number, changes: Change[]): void {
  const { dense } = encoder;
  const isMember = isSet(row.textAt(row.layout.find(field)) ?? "");
  const siblings = dense.categoriesOf(field);
  const standIn = siblings && !isMember ? dense.standIn(siblings, RARE_CATEGORY) : [];
  const count = Math.ceil(encoder.tail.seen(entry));
  const slot = dense.addIndicator({ field, category }, count);
  const categories = dense.categoriesOf(field);
  if (categories) categories.rows = isMember ? Math.max(categories.rows, count) : categories.rows + count;
  changes.push({ kind: "indicator", slot, standIn, entry });
}

function learnTail(encoder: Encoder, row: Row, features: FeatureVector, changes: Change[]): void {
  const { dense, tail, rows } = encoder;
  const { count, entries, kinds, fields, tokens, keys, raw, scaled } = features;
  for (let place = 0; place < count; place++) {
    const entry = entries[place];
    const field = fields[place];
    if (entry < 0 || (kinds[place] === NUMBER && dense.numbers.get(field) >= 0)) continue;
    if (tail.names[entry] === null) nameEntry(tail, entry, features.name(place));
    const share = sight(tail, entry, raw[place], rows);
    // Only a number that most rows hold is centred, because its absence then counts as its mean.
    if (share > 0.5 && dense.room === 0) centreIfFar(tail, entry, changes);
    if (share === 0 || kinds[place] === WORD || dense.room === 0) continue;
    if (kinds[place] === NUMBER) admit(encoder, row, [field], changes);
    else if ((dense.categoriesOf(field)?.slots.size ?? 0) >= FIELD_CATEGORIES) continue;
    else promote(encoder, row, field, tokens[place], entry, changes);
    releaseEntry(tail, entry);
  }
  // New entries come last, because making one may evict another.
  for (let place = 0; place < count; place++) {
    const isDense = kinds[place] === NUMBER && dense.numbers.get(fields[place]) >= 0;
    if (entries[place] >= 0 || isDense || tail.find(keys[place]) >= 0) continue;
    const entry = addEntry(tail, keys[place], raw[place], rows);
    changes.push({ kind: "entered", entry, sign: scaled[place] < 0 ? -1 : 1 });
  }
}
