import type { Encoder } from "../features/encoder.js";
import { WORD } from "../features/names.js";
import type { FeatureVector } from "../features/vector.js";
import type { TailWeights } from "./tail-weights.js";

/** Why a model scored a row as it did: `score` is `baseline` plus all the `contributions`. */
export interface Explanation {
  /** A regressor's prediction, or a classifier's log-odds. */
  readonly score: number;
  /** The score of a row with every dense feature at its recent mean, and no other feature. */
  readonly baseline: number;
  /** What each feature adds, the largest in size first. */
  readonly contributions: Map<string, number>;
}

/** Weights on an encoder's features. */
export interface LinearWeights {
  readonly weights: Float64Array;
  readonly tail: TailWeights;
}

/** One score as a single linear rule: an offset, and some sets of weights, each times its share. */
export class LinearScore {
  constructor(
    private readonly encoder: Encoder,
    private readonly terms: readonly (readonly [LinearWeights, share: number])[],
    private readonly offset: number = 0,
  ) {}

  /** Every dense feature, and those of the tail that have recurred, in the user's units. */
  weights(): Map<string, number> {
    const { encoder } = this;
    const { dense, tail } = encoder;
    const weights = new Map<string, number>();
    for (let slot = 1; slot < dense.size; slot++) {
      weights.set(encoder.denseName(slot), this.denseWeight(slot) * dense.scales.factor(slot));
    }
    for (const [entry, name] of tail.names.entries()) {
      if (name !== null) weights.set(name, this.tailWeight(entry) / tail.scale(entry));
    }
    return weights;
  }

  /** The score where every feature is 0. */
  intercept(): number {
    const { dense, tail } = this.encoder;
    const { scales, size } = dense;
    let intercept = this.offset + this.denseWeight(0);
    for (let slot = 1; slot < size; slot++)
      intercept -= this.denseWeight(slot) * scales.factor(slot) * scales.centre(slot);
    for (let entry = 0; entry < tail.size; entry++) {
      intercept -= (this.tailWeight(entry) * tail.centre(entry)) / tail.scale(entry);
    }
    return intercept;
  }

  explain(features: FeatureVector): Explanation {
    const parts = new Map<string, number>();
    const add = (name: string, part: number): unknown => parts.set(name, (parts.get(name) ?? 0) + part);
    for (let slot = 1; slot < features.size; slot++) {
      // A field's categories are one feature to the user: the one that the row has, against those it has not.
      add(this.encoder.dense.column(slot).field, this.denseWeight(slot) * features.z[slot]);
    }
    for (let place = 0; place < features.count; place++) {
      const entry = features.entries[place];
      const name = features.kinds[place] === WORD ? features.name(place) : features.fields[place];
      add(name, entry < 0 ? 0 : this.tailWeight(entry) * features.scaled[place]);
    }
    const baseline = this.offset + this.denseWeight(0);
    const sorted = [...parts].sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
    return { score: sorted.reduce((sum, [, part]) => sum + part, baseline), baseline, contributions: new Map(sorted) };
  }

  denseWeight(slot: number): number {
    let sum = 0;
    for (const [{ weights }, share] of this.terms) sum += share * weights[slot];
    return sum;
  }

  tailWeight(entry: number): number {
    let sum = 0;
    for (const [{ tail }, share] of this.terms) sum += share * tail.weight(entry);
    return sum;
  }
}

export function scoreOf({ weights, tail }: LinearWeights, { z, size, count, entries, scaled }: FeatureVector): number {
  let sum = 0;
  for (let slot = 0; slot < size; slot++) sum += weights[slot] * z[slot];
  for (let i = 0; i < count; i++) if (entries[i] >= 0) sum += tail.weight(entries[i]) * scaled[i];
  return sum;
}
