import { FINITE } from "../core/check.js";
import type { Label } from "../core/labels.js";
import type { Influence } from "../core/model.js";
import type { Row } from "../core/row.js";
import type { Snapshot, State } from "../core/state.js";
import { Encoder } from "../features/encoder.js";
import { savedOptions } from "../features/options.js";
import type { FeatureVector } from "../features/vector.js";
import type { Ensemble } from "./ensemble.js";
import { type Estimate, withEstimate } from "./estimate.js";
import { columnCosts, type RankedWeights, strongestColumns } from "./importance.js";
import { type Explanation, LinearScore, type LinearWeights, scoreOf } from "./linear-score.js";
import type { Recipe } from "./stale-forecasts.js";
import { TailWeights } from "./tail-weights.js";

/** Writes the scores of the row last read, by the mix that a frozen model would now have. */
export function frozenScores(ensemble: Ensemble, estimate: Estimate, out: Float64Array): void {
  const { stale, filters, members, moderations } = ensemble;
  const { z, size } = estimate.features;
  const { mix, sharpness } = stale;
  for (let score = 0; score < estimate.count; score++) {
    out[score] = (1 - Math.abs(mix)) * moderations[0] * estimate.readings[score * members].mean;
    if (mix < 0) out[score] -= mix * moderations[0] * filters[score * members].weights[0];
    if (mix <= 0) continue;
    const weights = stale.slowWeights(score);
    let slow = estimate.readings[score * members + 1].tailMean;
    for (let slot = 0; slot < size; slot++) slow += weights[slot] * z[slot];
    out[score] += mix * moderations[1] * slow;
  }
  for (let score = 0; score < estimate.count; score++) out[score] *= sharpness;
}

function mixOf(ensemble: Ensemble, score: number, { mix, sharpness }: Recipe): LinearWeights {
  const { encoder, filters, members, moderations, stale } = ensemble;
  const steady = filters[score * members];
  const slow = mix > 0 ? filters[score * members + 1] : steady;
  const mixed = new LinearScore(encoder, [
    [steady, (1 - Math.abs(mix)) * sharpness * moderations[0]],
    [{ weights: stale.slowWeights(score), tail: slow.tail }, mix > 0 ? mix * sharpness * moderations[1] : 0],
  ]);
  const weights = new Float64Array(encoder.dense.size).map((_, slot) => mixed.denseWeight(slot));
  if (mix < 0) weights[0] = sharpness * moderations[0] * steady.weights[0];
  const tail = new TailWeights(steady.prior.tail, encoder.tail.size);
  for (let entry = 0; entry < encoder.tail.size; entry++) {
    if (steady.tail.cells[entry] + slow.tail.cells[entry] === 0) continue;
    tail.set(entry, mixed.tailWeight(entry), steady.tail.variance(entry));
  }
  return { weights, tail };
}

function ranked({ encoder, filters, members, noise }: Ensemble, scores: readonly LinearWeights[]): RankedWeights[] {
  // What the weights of several classes have in common changes no probability.
  const common = scores[0].weights.map((_, slot) =>
    scores.length > 1 ? scores.reduce((sum, { weights }) => sum + weights[slot], 0) / scores.length : 0,
  );
  return scores.map(({ weights, tail }, score) => {
    const own = weights.map((weight, slot) => weight - common[slot]);
    return { weights, tail, costs: columnCosts(encoder, own, filters[score * members].covariance, noise) };
  });
}

/** Fixed weights for each score, on fixed features. It holds no matrix. */
export class FrozenRule {
  private constructor(
    readonly encoder: Encoder,
    readonly scores: readonly RankedWeights[],
    private readonly noise: number,
  ) {}

  /** An ensemble's weights by this recipe. Pass its own encoder for a passing look. */
  static of(ensemble: Ensemble, recipe: Recipe, encoder: Encoder = ensemble.encoder.frozenCopy()): FrozenRule {
    const scores = Array.from({ length: ensemble.scores }, (_, score) => mixOf(ensemble, score, recipe));
    return new FrozenRule(encoder, ranked(ensemble, scores), ensemble.noise);
  }

  /** Encodes a row into `features`, and writes its scores to `out`. */
  score(row: Row, features: FeatureVector, out: Float64Array): void {
    this.encoder.encode(row, features);
    for (let i = 0; i < this.scores.length; i++) out[i] = scoreOf(this.scores[i], features);
  }

  linear(score: number, sign = 1): LinearScore {
    return new LinearScore(this.encoder, [[this.scores[score], sign]]);
  }

  explain(row: Row, score: number, sign = 1): Explanation {
    return withEstimate((estimate) => {
      const { features } = estimate.blank(1);
      this.encoder.encode(row, features);
      return this.linear(score, sign).explain(features);
    });
  }

  /** `labels` name the scores, if there are several. */
  strongest(count: number, labels?: readonly Label[]): Influence[] {
    return strongestColumns(this.encoder, this.scores, this.noise, count, labels);
  }

  state(): Snapshot["state"] {
    const { encoder, noise } = this;
    const scores = this.scores.map(({ weights, costs, tail }) => {
      return { weights, costs, tailPrior: tail.values[1], ...tail.state(encoder.tail.size) };
    });
    return { ...encoder.state(true), noise, scores };
  }

  static restore(state: State, count: number): FrozenRule {
    const encoder = new Encoder(savedOptions(state));
    encoder.restore(state);
    const { size } = encoder.dense;
    state.expect("scores", state.list("scores").length === count, `${count} in number`);
    const scores = state.parts("scores").map((part) => {
      const tail = new TailWeights(part.number("tailPrior", FINITE), 0);
      tail.restore(part, encoder.tail.size);
      return { weights: part.numbers("weights", size), costs: part.numbers("costs", size), tail };
    });
    return new FrozenRule(encoder, scores, state.number("noise", FINITE));
  }
}
