import type { Column } from "../../features/dense.js";
import type { Encoder } from "../../features/encoder.js";
import { constant, type Evidence, type Term } from "./evidence.js";
import { asTailEntry, tailKey } from "./features.js";
import { type Belief, columnKey, type Source } from "./source.js";

/** Restates a source's evidence in the merged model's features, which may have moved between matrix and tail. */
export class Translation {
  /** The merged model's dense features, on this source's rows. */
  private readonly terms: Term[];
  /** The source's dense slots that found no room. */
  private readonly demoted: number[];
  private readonly merged: ReadonlyMap<string, number>;

  constructor(
    readonly source: Source,
    private readonly encoder: Encoder,
  ) {
    const { columns } = encoder.dense;
    this.merged = new Map(columns.map((column, i) => [columnKey(column), i + 1]));
    this.terms = [constant(1), ...columns.map((column, i) => this.termOf(column, i + 1))];
    this.demoted = [...source.slots].filter(([key]) => !this.merged.has(key)).map(([, slot]) => slot);
  }

  /** The source's `own` dense evidence, on the merged dense weights. That on the tail's weights goes to `tell`, by key. */
  restate(own: Evidence, score: number, tell: (key: number, belief: Belief) => void): Evidence {
    const { source, terms, demoted, encoder } = this;
    const extended = own.restated([...terms, ...demoted.map((slot) => this.presence(slot))]);
    const weights = source.weights(score);
    for (const [i, slot] of demoted.entries()) {
      const at = terms.length + i;
      const column = source.encoder.dense.column(slot);
      if (column.lacks === undefined) tell(tailKey(column), this.demote(slot, weights, extended));
      extended.addRow([[at, 1]], 1 / source.filter(score).prior.weight, 0);
    }
    const evidence = extended.marginal(terms.length);
    for (const [i, column] of encoder.dense.columns.entries()) {
      const isPromoted = column.lacks === undefined && source.entry(tailKey(column)) >= 0;
      if (isPromoted) evidence.addRow(this.perUnit(i + 1), ...source.tail(score, tailKey(column)));
    }
    const { tail } = source.encoder;
    for (let entry = 0; entry < tail.size; entry++) {
      const key = tail.key(entry);
      const there = encoder.tail.find(key);
      if (there < 0 || source.entry(key) < 0) continue;
      const [precision, information] = source.tail(score, key);
      tell(key, [precision, information]);
      // Another centre is another intercept.
      const moved = encoder.tail.centre(there) - tail.centre(entry);
      if (moved === 0 || precision === 0) continue;
      for (let i = 0; i < terms.length; i++) {
        evidence.information[i] += (evidence.precision[i] * moved * information) / precision;
      }
    }
    return evidence;
  }

  /** The source's dense weights that merged ones amount to. */
  ownWeights(weights: Float64Array): Float64Array {
    const own = this.source.weights(0);
    for (const { slot } of this.terms) own[slot] = 0;
    for (const [i, { slot, scale, offset }] of this.terms.entries()) {
      own[slot] += scale * weights[i];
      own[0] += offset * weights[i];
    }
    for (const slot of this.demoted) own[0] += this.presence(slot).offset * own[slot];
    return own;
  }

  private z(slot: number, value: number): number {
    const { scales } = this.encoder.dense;
    return (value - scales.centre(slot)) * scales.factor(slot);
  }

  private termOf(column: Column, merged: number): Term {
    const { source } = this;
    const { dense, tail, rows } = source.encoder;
    const slot = source.slots.get(columnKey(column));
    if (slot !== undefined) {
      const scale = this.encoder.dense.scales.factor(merged) / dense.scales.factor(slot);
      return { slot, scale: Number.isFinite(scale) ? scale : 0, offset: this.z(merged, dense.scales.centre(slot)) };
    }
    const { field, category, lacks } = column;
    if (category !== undefined || (lacks !== undefined && lacks !== "number")) {
      return constant(dense.categoriesOf(field) ? this.z(merged, 0) : 0);
    }
    const entry = source.entry(tailKey({ field }));
    const isUsual = dense.numbers.get(field) >= 0 || (entry >= 0 && tail.seen(entry) > rows / 2);
    if (lacks !== undefined) return constant(this.z(merged, isUsual ? 0 : 1));
    return constant(isUsual ? this.z(merged, tail.centre(entry)) : 0);
  }

  /** How the merged features differ, for each unit of one that the source has in its tail, from what it took them for. */
  private perUnit(promoted: number): [slot: number, value: number][] {
    const { source, terms, merged } = this;
    const { dense } = this.encoder;
    const column = dense.column(promoted);
    const categories = column.category === undefined ? undefined : dense.categoriesOf(column.field);
    const row = new Map<number, number>();
    let units = 1;
    if (categories) {
      for (const slot of categories.slots.values()) row.set(slot, Number(slot === promoted));
    } else {
      const { tail } = source.encoder;
      const entry = source.entry(tailKey(column));
      units = Math.sign(tail.mean(entry) || 1) * tail.scale(entry) || 1;
      row.set(promoted, tail.centre(entry) + units);
    }
    const flag = merged.get(columnKey({ field: column.field, lacks: categories ? "dense category" : "number" }));
    if (flag !== undefined) row.set(flag, 0);
    return [...row].map(([slot, value]) => {
      const taken = slot === flag && terms[slot].slot > 0 ? this.z(slot, 1) : terms[slot].offset;
      return [slot, (this.z(slot, value) - taken) / units];
    });
  }

  /** A demoted feature, measured from its value in the rows that the tail would have no entry for. */
  private presence(slot: number): Term {
    const { dense } = this.source.encoder;
    const { field, category, lacks } = dense.column(slot);
    const [centre, factor] = [dense.scales.centre(slot), dense.scales.factor(slot)];
    const isSparse = lacks === "number" && centre >= 0.5;
    const hasSiblings = category !== undefined && this.encoder.dense.categoriesOf(field) !== undefined;
    return { slot, scale: 1, offset: isSparse ? (centre - 1) * factor : hasSiblings ? centre * factor : 0 };
  }

  /** What the source's dense weights say of a feature that is now in the tail. */
  private demote(slot: number, weights: Float64Array, extended: Evidence): Belief {
    const { source, demoted, terms } = this;
    const { dense } = source.encoder;
    const { scales } = dense;
    const { field, category } = dense.column(slot);
    const raw = (of: number): number => weights[of] * scales.factor(of);
    const precisionOf = (of: number): number => {
      const at = terms.length + demoted.indexOf(of);
      return scales.factor(of) > 0
        ? Math.max(0, extended.precision[at * extended.size + at]) / scales.factor(of) ** 2
        : 0;
    };
    let [effect, precision] = [raw(slot), precisionOf(slot)];
    const flag = source.slots.get(columnKey({ field, lacks: category === undefined ? "number" : "dense category" }));
    if (category !== undefined) {
      // Its rows will stand at the mean of the field's other categories.
      for (const sibling of dense.categoriesOf(field)?.slots.values() ?? []) {
        if (this.presence(sibling).offset === 0 || !demoted.includes(sibling))
          effect -= raw(sibling) * scales.centre(sibling);
      }
      if (flag !== undefined && !demoted.includes(flag)) effect -= raw(flag);
    } else if (flag !== undefined && asTailEntry(source, slot).centre !== scales.centre(slot)) {
      effect = -raw(flag) / scales.centre(slot);
      precision = precisionOf(flag) * scales.centre(slot) ** 2;
    }
    return [precision, precision * effect];
  }
}
