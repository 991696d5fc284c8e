import { COUNT, checkNumber } from "../../core/check.js";
import type { Influence } from "../../core/model.js";
import { type FeatureVector, WORD } from "../../features/vector.js";
import type { Ensemble } from "../../filter/ensemble.js";

/** Why a model scored a row as it did: `score` is `baseline` plus all the `contributions`. */
export interface Explanation {
  /** A regressor's prediction, or a classifier's log-odds. */
  readonly score: number;
  /** The score of a row with every dense feature at its recent mean, and no other feature. */
  readonly baseline: number;
  /** What each feature adds, the largest in size first. */
  readonly contributions: Map<string, number>;
}

/** One score as a single linear model: the filters from `first` on, each times its share, plus an offset. */
export class Combined {
  constructor(
    private readonly ensemble: Ensemble,
    private readonly first: number,
    private readonly shares: readonly number[],
    private readonly offset: number = 0,
  ) {}

  /** Every dense feature, and those of the tail that have recurred, in the user's units. */
  influences(): Influence[] {
    const { encoder } = this.ensemble;
    const { dense, tail, rows } = encoder;
    const influences: Influence[] = [];
    for (let slot = 1; slot < dense.size; slot++) {
      const weight = this.sum("weights", slot);
      const strength = Math.abs(weight) * dense.scales.spread(slot);
      influences.push({ feature: encoder.denseName(slot), weight: weight * dense.scales.factor(slot), strength });
    }
    for (const [entry, feature] of tail.names.entries()) {
      if (feature === null) continue;
      const weight = this.sum("tail", 2 * entry);
      const share = Math.min(1, tail.seen(entry) / rows);
      const strength = Math.abs(weight) * Math.sqrt(share * (1 - share));
      influences.push({ feature, weight: weight / tail.scale(entry), strength });
    }
    return influences;
  }

  weights(): Map<string, number> {
    return new Map(this.influences().map(({ feature, weight }) => [feature, weight]));
  }

  /** The score where every feature is 0. */
  intercept(): number {
    const { dense, tail } = this.ensemble.encoder;
    const { scales, size } = dense;
    let intercept = this.offset + this.sum("weights", 0);
    for (let slot = 1; slot < size; slot++) {
      intercept -= this.sum("weights", slot) * scales.factor(slot) * scales.centre(slot);
    }
    for (let entry = 0; entry < tail.size; entry++) {
      intercept -= (this.sum("tail", 2 * entry) * tail.centre(entry)) / tail.scale(entry);
    }
    return intercept;
  }

  explain(features: FeatureVector): Explanation {
    const { encoder } = this.ensemble;
    const parts = new Map<string, number>();
    const add = (name: string, part: number): unknown => parts.set(name, (parts.get(name) ?? 0) + part);
    for (let slot = 1; slot < features.size; slot++) {
      // A field's categories are one feature to the user: the one that the row has, against those it has not.
      add(encoder.dense.column(slot).field, this.sum("weights", slot) * features.z[slot]);
    }
    for (let place = 0; place < features.count; place++) {
      const entry = features.entries[place];
      const name = features.kinds[place] === WORD ? features.name(place) : features.fields[place];
      add(name, entry < 0 ? 0 : this.sum("tail", 2 * entry) * features.scaled[place]);
    }
    const baseline = this.offset + this.sum("weights", 0);
    const sorted = [...parts].sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
    return { score: sorted.reduce((sum, [, part]) => sum + part, baseline), baseline, contributions: new Map(sorted) };
  }

  private sum(array: "weights" | "tail", index: number): number {
    let sum = 0;
    for (let member = 0; member < this.shares.length; member++) {
      sum += this.shares[member] * this.ensemble.filters[this.first + member][array][index];
    }
    return sum;
  }
}

export function strongestOf(influences: Influence[], count: number): Influence[] {
  return influences.sort((a, b) => b.strength - a.strength).slice(0, checkNumber("count", count, COUNT));
}
