import { COUNT, FINITE } from "../core/check.js";
import { Slots } from "../core/slots.js";
import type { Snapshot, State } from "../core/state.js";
import type { Amounts, Change } from "./changes.js";
import { CATEGORY, featureName, hashedCategory, isHashed, isRare } from "./names.js";
import type { FeatureVector } from "./vector.js";

/** A dense feature. It is a field's number, or else an indicator: of a category, of a code, or of what the row lacks. */
export interface DenseFeature {
  readonly field: string;
  readonly category?: string;
  /** A value of the field's number that is a fact of its own, as -999 is. */
  readonly code?: number;
  /** What the row lacks: the number, any category, or any category that is dense. */
  readonly lacks?: (typeof LACKS)[number];
}

export function isNumber({ category, code, lacks }: DenseFeature): boolean {
  return category === undefined && code === undefined && lacks === undefined;
}

/** What a row holds in a field that has dense categories. The first two index `LACKS`. */
export const NO_CATEGORY = 0;
export const RARE_CATEGORY = 1;
export const DENSE_CATEGORY = 2;
const LACKS = ["category", "dense category", "number"] as const;

/**
 * After three missing values, a field gets a missing-value indicator. That is also how a sparse 0/1 feature is learned.
 * Every category is rare at first, so it takes many rows to show that a field keeps bringing rare ones.
 */
const ABSENCES = 3;
const RARITIES = 64;

/** A field's dense categories. */
export interface Categories {
  readonly field: string;
  readonly index: number;
  readonly slots: Map<string, number>;
  /** Whether some of them are known only by a hash. */
  hasHashed?: boolean;
  /** Whether the encoder has been seen to list the field as `worded`, which it does for good. */
  isWorded: boolean;
  /** The rows that held one of them, or a set. */
  rows: number;
  /** By `LACKS`: the slot of the indicator, or 0, and until it has one the rows that would have set it. */
  readonly flags: number[];
  readonly lacked: number[];
}

const NO_FIELDS: readonly Categories[] = [];

/** The features that share the full matrix, and their slots. Slot 0 is the intercept. */
export class DenseFeatures {
  size = 1;
  readonly features: DenseFeature[] = [];
  /** By slot, the rows that have set each indicator. */
  readonly counts: number[] = [0];
  /** The fields that have a number here, and at the same index each one's slot, missing indicator (or 0) and absences. */
  readonly numbers: Slots = new Slots();
  readonly numberSlots: number[] = [];
  readonly missingSlots: number[] = [];
  readonly absences: number[] = [];
  /** Every code, with the index of its number. */
  readonly codes: { readonly index: number; readonly code: number; readonly slot: number }[] = [];
  /** The fields that have categories here. */
  categorical: readonly Categories[] = NO_FIELDS;
  private byField: Map<string, Categories> | undefined = undefined;

  constructor(private readonly capacity: number) {}

  /** How many more features fit. */
  get room(): number {
    return this.capacity + 1 - this.size;
  }

  feature(slot: number): DenseFeature {
    return this.features[slot - 1];
  }

  /** What users see a slot called. */
  name(slot: number): string {
    const { field, category, code, lacks } = this.feature(slot);
    if (lacks !== undefined) return `${field} is ${lacks === "dense category" ? "rare" : "missing"}`;
    return (category ?? code) === undefined ? field : featureName(CATEGORY, field, category ?? String(code));
  }

  categoriesOf(field: string): Categories | undefined {
    return this.byField?.get(field);
  }

  addNumbers(fields: readonly string[]): void {
    this.numbers.addAll(fields);
    for (const field of fields) {
      this.numberSlots.push(this.append({ field }, 0));
      this.missingSlots.push(0);
      this.absences.push(0);
    }
  }

  /** Adds an indicator that `count` rows would have set so far. */
  addIndicator(feature: DenseFeature, count: number): number {
    const { field, category, code, lacks } = feature;
    const slot = this.append(feature, count);
    if (code !== undefined) this.codes.push({ index: this.numbers.get(field), code, slot });
    else if (lacks === "number") this.missingSlots[this.numbers.get(field)] = slot;
    else if (lacks !== undefined) this.categoriesFor(field).flags[LACKS.indexOf(lacks)] = slot;
    else this.categoriesFor(field).slots.set(category as string, slot);
    if (category !== undefined && isHashed(category)) this.categoriesFor(field).hasHashed = true;
    return slot;
  }

  /** The indicators of a row that has none of a field's dense categories: its flag, or else their mean. */
  standIn({ slots, rows, flags }: Categories, held: number): Amounts {
    if (flags[held] > 0) return [[flags[held], 1]];
    return Array.from(slots.values(), (slot) => [slot, this.counts[slot] / rows || 0]);
  }

  /** Sets the indicators of the row's codes, and of all that it lacks. */
  complete(out: FeatureVector): void {
    const { missingSlots, categorical } = this;
    const { numbers, held } = out;
    for (let i = 0; i < missingSlots.length; i++) {
      if (!Number.isNaN(numbers[i])) continue;
      if (missingSlots[i] > 0) out.indicate(missingSlots[i], 1);
      else out.absent.push(i);
    }
    for (const { index, code, slot } of this.codes) {
      if (numbers[index] !== code) continue;
      numbers[index] = Number.NaN;
      out.indicate(slot, 1);
    }
    for (let i = 0; i < categorical.length; i++) {
      if (held[i] === DENSE_CATEGORY) continue;
      for (const [slot, amount] of this.standIn(categorical[i], held[i])) out.indicate(slot, amount);
    }
  }

  /** The share of `rows` rows that have set an indicator, as the rows that had its field tell. */
  share(slot: number, rows: number): number {
    const { field, code, lacks } = this.feature(slot);
    const categories = code === undefined && lacks !== "number" ? this.categoriesOf(field) : undefined;
    const total = categories?.flags.reduce((sum, flag) => sum + this.counts[flag], categories.rows) ?? rows;
    return Math.min(this.counts[slot] / total || 0, 1);
  }

  /** A slot's feature as a frozen model knows it, which is by a hash if few of its `rows` held that category. */
  frozenFeature(slot: number, rows: number): DenseFeature {
    const feature = this.feature(slot);
    const { field, category } = feature;
    const hides = category !== undefined && !isHashed(category) && isRare(this.counts[slot], rows);
    return hides ? { field, category: hashedCategory(field, category) } : feature;
  }

  state(frozen: boolean, rows: number): Snapshot["state"] {
    return {
      features: this.features.map((feature, i) => ({ ...(frozen ? this.frozenFeature(i + 1, rows) : feature) })),
      counts: this.counts.slice(1),
      absences: this.absences,
      categories: this.categorical.flatMap(({ rows, lacked }) => [rows, ...lacked]),
    };
  }

  restore(state: State): void {
    const countsOf = (name: string, length: number): number[] => {
      const counts = state.list(name) as number[];
      state.expect(name, counts.length === length && counts.every(COUNT.holds), `${length} whole numbers`);
      return counts;
    };
    const saved = state.parts("features");
    state.expect("features", saved.length <= this.room, "no longer than maxDense");
    const counts = countsOf("counts", saved.length);
    for (const [i, part] of saved.entries()) this.restoreFeature(part, counts[i]);
    const distinct = new Set(this.features.map((feature) => JSON.stringify(feature)));
    state.expect("features", distinct.size === saved.length, "all different");
    for (const [i, count] of countsOf("absences", this.absences.length).entries()) this.absences[i] = count;
    const tallies = countsOf("categories", 3 * this.categorical.length);
    for (const [i, categories] of this.categorical.entries()) {
      [categories.rows, categories.lacked[0], categories.lacked[1]] = tallies.slice(3 * i, 3 * i + 3);
    }
  }

  private restoreFeature(state: State, count: number): void {
    const field = state.string("field");
    const lacks = LACKS.find((lack) => lack === state.raw("lacks"));
    const hasNumber = this.numbers.get(field) >= 0;
    state.expect("lacks", state.has("lacks") === (lacks !== undefined), `one of ${LACKS.join(", ")}`);
    state.expect("field", hasNumber || !(state.has("code") || lacks === "number"), "a number that came before");
    if (state.has("category")) this.addIndicator({ field, category: state.string("category") }, count);
    else if (state.has("code")) this.addIndicator({ field, code: state.number("code", FINITE) }, count);
    else if (lacks !== undefined) this.addIndicator({ field, lacks }, count);
    else this.addNumbers([field]);
  }

  private append(feature: DenseFeature, count: number): number {
    this.features.push(feature);
    this.counts.push(count);
    return this.size++;
  }

  private categoriesFor(field: string): Categories {
    const known = this.categoriesOf(field);
    if (known) return known;
    const added = {
      field,
      index: this.categorical.length,
      slots: new Map(),
      isWorded: false,
      rows: 0,
      flags: [0, 0],
      lacked: [0, 0],
    };
    this.byField ??= new Map();
    this.byField.set(field, added);
    this.categorical = [...this.categorical, added];
    return added;
  }
}

/** Counts a row's indicators and what it lacks, which may add an indicator. */
export function learnDense(
  dense: DenseFeatures,
  { indicators, slots, amounts, absent, held }: FeatureVector,
  changes: Change[],
): void {
  const { categorical, counts, absences } = dense;
  for (let i = 0; i < indicators; i++) {
    // An imputed category is no sighting.
    const { field, category } = dense.features[slots[i] - 1];
    const isSure = category === undefined || held[(dense.categoriesOf(field) as Categories).index] === DENSE_CATEGORY;
    if (isSure) counts[slots[i]] += amounts[i];
  }
  for (const index of absent) {
    if (dense.room === 0 || ++absences[index] < ABSENCES) continue;
    const slot = dense.addIndicator({ field: dense.numbers.names[index], lacks: "number" }, ABSENCES);
    changes.push({ kind: "indicator", slot, standIn: [], entry: -1 });
  }
  for (let i = 0; i < categorical.length; i++) {
    const { field, flags, lacked } = categorical[i];
    if (held[i] === DENSE_CATEGORY) categorical[i].rows++;
    if (held[i] === DENSE_CATEGORY || flags[held[i]] > 0 || dense.room === 0) continue;
    if (++lacked[held[i]] < (held[i] === NO_CATEGORY ? ABSENCES : RARITIES)) continue;
    const standIn = dense.standIn(categorical[i], held[i]);
    const slot = dense.addIndicator({ field, lacks: LACKS[held[i]] }, lacked[held[i]]);
    changes.push({ kind: "indicator", slot, standIn, entry: -1 });
  }
}
