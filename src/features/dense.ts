import { COUNT } from "../core/check.js";
import { Slots } from "../core/slots.js";
import type { Snapshot, State } from "../core/state.js";
import { Scales, STRIDE } from "./scales.js";

/** A dense feature: a field's number, one of its categories, or the fact that its number is missing. */
export interface Column {
  readonly field: string;
  readonly category?: string;
  readonly missing?: boolean;
}

/** A number that has been absent this often gets a flag for it. That is also how a sparse 0/1 feature is learned. */
const ABSENCES = 3;

/** The features that share the full matrix, and their slots. Slot 0 is the intercept. */
export class DenseFeatures {
  size = 1;
  readonly scales = new Scales();
  /** The fields that have a number here, and at the same index each one's slot, flag (or 0) and absences. */
  readonly numbers = new Slots();
  readonly numberSlots: number[] = [];
  private readonly missingSlots: number[] = [];
  private readonly absences: number[] = [];
  private categories: Map<string, Map<string, number>> | undefined = undefined;
  private readonly columns: Column[] = [];

  constructor(private readonly capacity: number) {}

  /** How many more features fit. */
  get room(): number {
    return this.capacity + 1 - this.size;
  }

  column(slot: number): Column {
    return this.columns[slot - 1];
  }

  /** A category's slot, or 0. */
  categorySlot(field: string, category: string): number {
    return this.categories?.get(field)?.get(category) ?? 0;
  }

  categoryCount(field: string): number {
    return this.categories?.get(field)?.size ?? 0;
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

  /** Adds a category, or a number's flag for being missing, that about `share` of the rows have had. */
  addFlag(column: Column, share: number): number {
    const slot = this.size;
    this.scales.addFlag(slot, share);
    this.size = this.columns.push(column) + 1;
    if (column.category === undefined) {
      this.missingSlots[this.numbers.get(column.field)] = slot;
    } else {
      this.categories ??= new Map();
      const known = this.categories.get(column.field) ?? new Map<string, number>();
      this.categories.set(column.field, known.set(column.category, slot));
    }
    return slot;
  }

  /** Sets `values` to those of a row that holds nothing. */
  clear(values: Float64Array): void {
    const { numberSlots } = this;
    if (numberSlots.length + 1 < this.size) values.fill(0, 0, this.size);
    for (let i = 0; i < numberSlots.length; i++) values[numberSlots[i]] = Number.NaN;
  }

  flagMissing(values: Float64Array): void {
    const { numberSlots, missingSlots } = this;
    for (let i = 0; i < numberSlots.length; i++) {
      if (missingSlots[i] > 0 && Number.isNaN(values[numberSlots[i]])) values[missingSlots[i]] = 1;
    }
  }

  countAbsences(values: Float64Array): void {
    for (let i = 0; i < this.numberSlots.length; i++) {
      if (this.absences[i] === ABSENCES || !Number.isNaN(values[this.numberSlots[i]])) continue;
      if (++this.absences[i] === ABSENCES && this.room > 0)
        this.addFlag({ field: this.numbers.names[i], missing: true }, 0.5);
    }
  }

  state(): Snapshot["state"] {
    return {
      columns: this.columns.map((column) => ({ ...column })),
      absences: this.absences,
      scales: this.scales.table.subarray(STRIDE, STRIDE * this.size),
    };
  }

  restore(state: State): void {
    state.expect("columns", state.list("columns").length <= this.room, "no longer than maxDense");
    for (const column of state.parts("columns")) {
      const field = column.string("field");
      const known = this.numbers.get(field) >= 0;
      column.expect("field", column.has("category") || known === column.has("missing"), "a number's name, once");
      if (column.has("category")) this.addFlag({ field, category: column.string("category") }, 0);
      else if (known) this.addFlag({ field, missing: true }, 0);
      else this.addNumbers([field]);
    }
    const absences = state.list("absences") as number[];
    state.expect(
      "absences",
      absences.length === this.absences.length && absences.every(COUNT.holds),
      "a count for each number",
    );
    for (const [i, count] of absences.entries()) this.absences[i] = count;
    const scales = state.numbers("scales", STRIDE * (this.size - 1));
    if (this.size > 1) this.scales.table.set(scales, STRIDE);
  }
}
