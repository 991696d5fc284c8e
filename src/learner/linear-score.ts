import type { Encoder } from "../features/encoder.js";
import { WORD } from "../features/names.js";
import type { FeatureVector } from "../features/vector.js";
import type { TailWeights } from "./tail-weights.js";

/** What an indicator counts in x. A category's effect is thus taken to be as large as that of so many deviations of a number. */
export const INDICATOR = 2;

/** Why a model scored a row as it did: `score` is `baseline` plus all the `contributions`. */
export interface Explanation {
  /** A regressor's prediction, or a classifier's log-odds. */
  readonly score: number;
  /** The score of a row with every dense feature at its mean, and no other feature. */
  readonly baseline: number;
  /** What each feature adds, the largest in size first. */
  readonly contributions: Map<string, number>;
}

/** Features, and how each dense number is standardized: z = (value − centre)·factor. */
export interface Basis {
  readonly encoder: Encoder;
  readonly centres: Float64Array;
  readonly factors: Float64Array;
}

/** One score as a linear rule: weights by slot, and the tail's weights of some filters, each times its share. */
export class LinearScore {
  constructor(
    private readonly basis: Basis,
    readonly dense: Float64Array,
    readonly tails: readonly (readonly [TailWeights, share: number])[],
  ) {}

  tailWeight(entry: number): number {
    let sum = 0;
    for (const [tail, share] of this.tails) sum += share * tail.weight(entry);
    return sum;
  }

  /** By slot, what one unit of each dense feature adds. */
  perUnit(): Float64Array {
    const { encoder, factors } = this.basis;
    const units = this.dense.map((weight) => INDICATOR * weight);
    for (const [index, slot] of encoder.dense.numberSlots.entries()) units[slot] = this.dense[slot] * factors[index];
    return units;
  }

  /** Every dense feature, and those of the tail that have recurred, in the user's units. */
  weights(): Map<string, number> {
    const { dense, tail } = this.basis.encoder;
    const units = this.perUnit();
    const weights = new Map(dense.features.map((_, i) => [dense.name(i + 1), units[i + 1]]));
    for (const [entry, name] of tail.names.entries()) {
      if (name !== null) weights.set(name, this.tailWeight(entry) / tail.scale(entry));
    }
    return weights;
  }

  /** The score where every feature is 0. */
  intercept(): number {
    const { encoder, centres, factors } = this.basis;
    const { dense, tail } = encoder;
    let intercept = this.dense[0];
    for (const [index, slot] of dense.numberSlots.entries())
      intercept -= this.dense[slot] * factors[index] * centres[index];
    for (let entry = 0; entry < tail.size; entry++) {
      intercept -= (this.tailWeight(entry) * tail.centre(entry)) / tail.scale(entry);
    }
    return intercept;
  }

  /** Adds to `parts` what each field of a row adds beside a mean row, whose score it returns. */
  attribute(x: Float64Array, features: FeatureVector, parts: Map<string, number>): number {
    const { dense, rows } = this.basis.encoder;
    const add = (name: string, part: number): unknown => parts.set(name, (parts.get(name) ?? 0) + part);
    let baseline = this.dense[0];
    for (let slot = 1; slot < dense.size; slot++) {
      const mean = INDICATOR * dense.share(slot, rows);
      // A field's categories are one feature to the user: the one that the row has, against those it has not.
      add(dense.feature(slot).field, this.dense[slot] * (x[slot] - mean));
      baseline += this.dense[slot] * mean;
    }
    for (let place = 0; place < features.count; place++) {
      const entry = features.entries[place];
      const name = features.kinds[place] === WORD ? features.name(place) : features.fields[place];
      add(name, entry < 0 ? 0 : this.tailWeight(entry) * features.scaled[place]);
    }
    return baseline;
  }
}

/**
 * The explanation of `score` by `parts`, which with `baseline` may add up to something else where the floor or the
 * targets' range has held the score back. Then each part counts less.
 */
export function explanation(score: number, baseline: number, parts: ReadonlyMap<string, number>): Explanation {
  const total = [...parts.values()].reduce((sum, part) => sum + part, 0);
  const kept = (score - baseline) / total;
  const share = kept >= 0 && kept < 1 - 1e-9 ? kept : 1;
  const sorted = [...parts]
    .map(([name, part]) => [name, share * part] as const)
    .sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
  return { score, baseline: score - share * total, contributions: new Map(sorted) };
}
