/** The encoder of version 2, which standardized its indicators as it did its numbers. */
import { COUNT } from "../../core/check.js";
import type { State } from "../../core/state.js";
import { CATEGORY, featureKey } from "../../features/names.js";
import { INDICATOR } from "../../learner/linear-score.js";
import type { Fields } from "../migrate.js";

/** The places in a dense feature's old scale that are still of use. */
export const OLD = {
  centre: 0,
  factor: 1,
  count: 2,
  mean: 3,
  variance: 4,
  due: 5,
  first: 6,
  gap: 7,
  low: 9,
  high: 10,
  closes: 11,
  narrowest: 12,
  peak: 13,
} as const;
const OLD_SCALE = 16;
const OLD_ENTRY = 7;
/** A category's share was the mean of at least so many rows. */
const FEWEST_ROWS = 20;

/** A dense feature, with its old scale. */
export interface Column {
  readonly field: string;
  readonly category: string | undefined;
  readonly lacks: string | undefined;
  readonly slot: number;
  readonly scale: Float64Array;
}

export function isNumber({ category, lacks }: Column): boolean {
  return category === undefined && lacks === undefined;
}

/** Whether a number's values were whole and had only risen, as row numbers do. */
export function isCounter({ scale }: Column): boolean {
  const [first, peak, count] = [scale[OLD.first], scale[OLD.peak], scale[OLD.count]];
  const isWhole = Number.isSafeInteger(first) && Number.isSafeInteger(peak);
  return isWhole && count >= 40 && Math.max(peak, scale[OLD.high]) - first >= count - 1;
}

/** The dense features of an old encoder's state. */
export class Columns {
  readonly all: readonly Column[];
  /** By field, the indicators of its categories and of their lack. */
  private readonly groups = new Map<string, Column[]>();

  constructor(private readonly old: State) {
    const dense = old.part("dense");
    const saved = dense.parts("columns");
    const scales = dense.numbers("scales", OLD_SCALE * saved.length);
    this.all = saved.map((part, i) => {
      const [category, lacks] = ["category", "lacks"].map((name) => (part.has(name) ? part.string(name) : undefined));
      const scale = scales.subarray(OLD_SCALE * i, OLD_SCALE * (i + 1));
      return { field: part.string("field"), category, lacks, slot: i + 1, scale };
    });
    for (const column of this.all) {
      if (isNumber(column) || column.lacks === "number") continue;
      this.groups.set(column.field, [...(this.groups.get(column.field) ?? []), column]);
    }
  }

  /** With the intercept. */
  get size(): number {
    return this.all.length + 1;
  }

  get numbers(): Column[] {
    return this.all.filter(isNumber);
  }

  /**
   * Carries weights over to today's indicators, which are not centred: it scales a weight, or adds some to another.
   * A row without a dense category stood at their mean, and now sets only the flag of that lack, if there is one.
   */
  restate(scale: (slot: number, by: number) => void, add: (slot: number, terms: [number, number][]) => void): void {
    const indicators = this.all.filter((column) => !isNumber(column));
    const centres = (columns: Column[], by: number): [number, number][] =>
      columns.map((column) => [column.slot, by * column.scale[OLD.centre]]);
    for (const column of indicators) scale(column.slot, column.scale[OLD.factor] / INDICATOR);
    add(0, centres(indicators, -INDICATOR));
    for (const group of this.groups.values()) {
      const categories = group.filter(({ lacks }) => lacks === undefined);
      for (const { lacks, slot } of group) if (lacks !== undefined) add(slot, centres(categories, 1));
    }
  }

  /** Restates a vector of old weights, in place. */
  weights(weights: Float64Array): Float64Array {
    this.restate(
      (slot, by) => {
        weights[slot] *= by;
      },
      (slot, terms) => {
        for (const [other, by] of terms) weights[slot] += by * weights[other];
      },
    );
    return weights;
  }

  /** Today's state of the encoder. An indicator's mean becomes a count of rows. */
  encoder(): Fields {
    const { old, all, groups } = this;
    const rows = old.number("rows", COUNT);
    const total = Math.max(rows, FEWEST_ROWS);
    const held = new Map<string, number>();
    for (const [field, group] of groups) {
      const share = group.reduce((left, { lacks, scale }) => left - (lacks === undefined ? 0 : scale[OLD.centre]), 1);
      held.set(field, Math.max(Math.round(share * total), FEWEST_ROWS));
    }
    const counts = all.map((column) => {
      const among = column.category === undefined ? total : (held.get(column.field) as number);
      return isNumber(column) ? 0 : Math.max(0, Math.round(column.scale[OLD.centre] * among));
    });
    const lacked = old.part("dense").list("lacked");
    const { length } = this.numbers;
    const categories = [...held.values()].flatMap((n, i) => [n, ...lacked.slice(length + 2 * i, length + 2 * i + 2)]);
    const features = all.map(({ field, category, lacks }) => ({ field, category, lacks }));
    const dense = { features, counts, absences: lacked.slice(0, length), categories };
    return { rows, worded: this.worded(), dense, tail: old.raw("tail") };
  }

  /** A numeral was a category unless its field had a dense number. It stays one where categories were learned. */
  private worded(): string[] {
    const tail = this.old.part("tail");
    const fields = new Set(this.groups.keys());
    const keys = tail.has("keys") ? tail.list("keys") : tail.numbers("entries").filter((_, i) => i % OLD_ENTRY === 0);
    for (const [entry, name] of tail.list("names").entries()) {
      // A field's own name may hold the sign too.
      for (const { index } of typeof name === "string" ? name.slice(0, 80).matchAll(/=/g) : []) {
        const [field, token] = [(name as string).slice(0, index), (name as string).slice(index + 1)];
        if (featureKey(CATEGORY, field, token) === keys[entry]) fields.add(field);
      }
    }
    for (const { field } of this.numbers) fields.delete(field);
    return [...fields];
  }
}
