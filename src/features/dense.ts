import { COUNT } from "../core/check.js";
import { Slots } from "../core/slots.js";
import type { Snapshot, State } from "../core/state.js";
import { Scales, STRIDE } from "./scales.js";
import type { FeatureVector } from "./vector.js";

/** A dense feature: a field's number, one of its categories, or the fact that a row has neither. */
export interface Column {
  readonly field: string;
  readonly category?: string;
  /** What the row lacks: the number, any category, or any category that is dense. */
  readonly lacks?: (typeof LACKS)[number];
}

/** What a row holds in a field that has dense categories. The first two index `LACKS`. */
export const NO_CATEGORY = 0;
export const RARE_CATEGORY = 1;
export const DENSE_CATEGORY = 2;
const LACKS = ["category", "dense category", "number"] as const;

/**
 * A lack gets a flag once it has been met so often. That is also how a sparse 0/1 feature is learned. Every category
 * is rare at first, so it takes many to show that a field keeps bringing them.
 */
const ABSENCES = 3;
const RARITIES = 64;

/** A field's dense categories, and by `LACKS` its two flags' slots (or 0) and how often each lack was met. */
export interface Categories {
  readonly field: string;
  readonly index: number;
  readonly slots: Map<string, number>;
  readonly flags: number[];
  readonly lacked: number[];
}

const NO_FIELDS: readonly Categories[] = [];

/** The features that share the full matrix, and their slots. Slot 0 is the intercept. */
export class DenseFeatures {
  size = 1;
  readonly scales: Scales = new Scales();
  /** The fields that have a number here, and at the same index each one's slot, flag (or 0) and absences. */
  readonly numbers: Slots = new Slots();
  readonly numberSlots: number[] = [];
  private readonly missingSlots: number[] = [];
  private readonly absences: number[] = [];
  /** The fields that have categories here. */
  categorical: readonly Categories[] = NO_FIELDS;
  private byField: Map<string, Categories> | undefined = undefined;
  readonly columns: Column[] = [];

  constructor(private readonly capacity: number) {}

  /** How many more features fit. */
  get room(): number {
    return this.capacity + 1 - this.size;
  }

  column(slot: number): Column {
    return this.columns[slot - 1];
  }

  categoriesOf(field: string): Categories | undefined {
    return this.byField?.get(field);
  }

  addNumbers(fields: readonly string[]): void {
    this.numbers.addAll(fields);
    for (const field of fields) {
      this.scales.addNumber(this.size);
      this.numberSlots.push(this.size);
      this.missingSlots.push(0);
      this.absences.push(0);
      this.size = this.columns.push({ field }) + 1;
    }
  }

  /** Adds a category or a lack that about `share` of the rows have had. */
  addFlag(column: Column, share: number): number {
    const { field, category, lacks } = column;
    const slot = this.size;
    this.scales.addFlag(slot, share);
    this.size = this.columns.push(column) + 1;
    if (lacks === "number") this.missingSlots[this.numbers.get(field)] = slot;
    else if (lacks !== undefined) this.categoriesFor(field).flags[LACKS.indexOf(lacks)] = slot;
    else this.categoriesFor(field).slots.set(category as string, slot);
    return slot;
  }

  /** Sets the values to those of a row that holds nothing. */
  clear({ values, held }: FeatureVector): void {
    const { numberSlots } = this;
    if (numberSlots.length + 1 < this.size) values.fill(0, 0, this.size);
    for (let i = 0; i < numberSlots.length; i++) values[numberSlots[i]] = Number.NaN;
    for (let i = 0; i < this.categorical.length; i++) held[i] = NO_CATEGORY;
  }

  flagMissingNumbers({ values }: FeatureVector): void {
    const { numberSlots, missingSlots } = this;
    for (let i = 0; i < numberSlots.length; i++) {
      if (missingSlots[i] > 0 && Number.isNaN(values[numberSlots[i]])) values[missingSlots[i]] = 1;
    }
  }

  /** A row with none of a field's dense categories is like their mean. All zeros would be a place that no row is. */
  imputeCategories({ values, held }: FeatureVector): void {
    const { categorical } = this;
    for (let i = 0; i < categorical.length; i++) {
      if (held[i] === DENSE_CATEGORY) continue;
      const { slots, flags } = categorical[i];
      for (const slot of slots.values()) values[slot] = Number.NaN;
      if (flags[held[i]] > 0) values[flags[held[i]]] = 1;
    }
  }

  countLacks({ values, held, lacksNumber }: FeatureVector): void {
    const { categorical, absences } = this;
    for (let i = 0; lacksNumber && i < absences.length; i++) {
      if (absences[i] === ABSENCES || !Number.isNaN(values[this.numberSlots[i]])) continue;
      if (++absences[i] === ABSENCES) this.flagLack(this.numbers.names[i], "number");
    }
    for (let i = 0; i < categorical.length; i++) {
      const { field, lacked } = categorical[i];
      const enough = held[i] === NO_CATEGORY ? ABSENCES : RARITIES;
      if (held[i] === DENSE_CATEGORY || lacked[held[i]] === enough) continue;
      if (++lacked[held[i]] === enough) this.flagLack(field, LACKS[held[i]]);
    }
  }

  state(): Snapshot["state"] {
    return {
      columns: this.columns.map((column) => ({ ...column })),
      lacked: [...this.absences, ...this.categorical.flatMap(({ lacked }) => lacked)],
      scales: this.scales.table.subarray(STRIDE, STRIDE * this.size),
    };
  }

  restore(state: State): void {
    state.expect("columns", state.list("columns").length <= this.room, "no longer than maxDense");
    for (const column of state.parts("columns")) {
      const field = column.string("field");
      const lacks = LACKS.find((lack) => lack === column.raw("lacks"));
      const known = this.numbers.get(field) >= 0;
      if (column.has("category")) {
        this.addFlag({ field, category: column.string("category") }, 0);
      } else if (lacks === undefined) {
        column.expect("field", !known && !column.has("lacks"), "a number's name, once");
        this.addNumbers([field]);
      } else {
        column.expect("lacks", known || lacks !== "number", "of a field that came before");
        this.addFlag({ field, lacks }, 0);
      }
    }
    const lacked = state.list("lacked").slice() as number[];
    const fits = lacked.length === this.absences.length + 2 * this.categorical.length && lacked.every(COUNT.holds);
    state.expect("lacked", fits, "a count for each number, and two for each field of categories");
    for (const counts of [this.absences, ...this.categorical.map((field) => field.lacked)]) {
      counts.splice(0, counts.length, ...lacked.splice(0, counts.length));
    }
    const scales = state.numbers("scales", STRIDE * (this.size - 1));
    if (this.size > 1) this.scales.table.set(scales, STRIDE);
  }

  private flagLack(field: string, lacks: Column["lacks"]): void {
    const known = this.columns.some((column) => column.field === field && column.lacks === lacks);
    if (this.room > 0 && !known) this.addFlag({ field, lacks }, 0.5);
  }

  private categoriesFor(field: string): Categories {
    const known = this.categoriesOf(field);
    if (known) return known;
    const added = { field, index: this.categorical.length, slots: new Map(), flags: [0, 0], lacked: [0, 0] };
    this.byField ??= new Map();
    this.byField.set(field, added);
    this.categorical = [...this.categorical, added];
    return added;
  }
}
