import { EMPTY, withRoom } from "../core/arrays.js";
import { FINITE, MAX_MAGNITUDE, POSITIVE, UNSIGNED } from "../core/check.js";
import type { Label } from "../core/labels.js";
import type { Influence } from "../core/model.js";
import type { Row } from "../core/row.js";
import type { Snapshot, State } from "../core/state.js";
import type { Family } from "../family/family.js";
import { Encoder } from "../features/encoder.js";
import { savedOptions } from "../features/options.js";
import { FeatureVector } from "../features/vector.js";
import { clamp } from "../kernel/elementary.js";
import { clippedVariance, noiseFactor } from "../step/expected-error.js";
import { LEVEL, residualsLength } from "../step/residuals.js";
import { HORIZON } from "../step/scales.js";
import type { ErrorDistribution, Support } from "./distribution.js";
import { type RankedWeights, strongestColumns } from "./importance.js";
import { imputedVariance } from "./imputed.js";
import { type Basis, type Explanation, explanation, INDICATOR, LinearScore } from "./linear-score.js";
import type { Predictor } from "./predictor.js";
import { refuseDamaged } from "./sound.js";
import { TailWeights } from "./tail-weights.js";

/** Fixed trees, whose scores are added to a rule's. */
export interface FrozenTrees {
  add(row: Row, encoder: Encoder, scores: Float64Array): void;
  /** Fits the distribution of the row last added to that row. */
  bend(distribution: ErrorDistribution): void;
  /** Adds to `parts` what each field of the row last added gives one score, times `sign`. */
  attribute(score: number, sign: number, parts: Map<string, number>): void;
  /** Ranks anew the columns of the linear part. */
  rank(influences: Influence[]): Influence[];
  state(): Snapshot["state"];
}

/** What a quantity's rule needs for its distributions. */
export interface Errors extends Support {
  /** By slot, the weights that foretell the noise. */
  readonly weights: Float64Array;
  /** The least noise that they may foretell, as a share of the usual one. */
  readonly least: number;
  readonly knots: number;
  /** The residuals of earlier frozen copies. */
  readonly residuals: Float64Array;
}

export interface RuleParts extends Basis {
  readonly family: Family;
  /** In deviations: where numbers are clipped. */
  readonly clip: number;
  readonly scores: readonly RankedWeights[];
  /** The deviation whose square is the unit of the costs. */
  readonly noise: number;
  readonly errors?: Errors;
  readonly trees?: FrozenTrees;
}

// No user's code runs while a rule works, so all rules share these.
const features = /* @__PURE__ */ new FeatureVector();
let x: Float64Array = EMPTY;
let means: Float64Array = EMPTY;

/** A frozen model that only predicts. It is plain data, which holds no matrix and no cell of any row. */
export class CompactRule {
  constructor(readonly parts: RuleParts) {}

  predict(row: Row): Float64Array {
    const { family, scores, errors } = this.parts;
    this.score(row);
    family.toMeans(means, 0, scores.length);
    if (Number.isNaN(means[0])) refuseDamaged();
    if (errors) means[0] = clamp(means[0], errors.hasNegative ? -MAX_MAGNITUDE : 0, MAX_MAGNITUDE);
    return means;
  }

  distribute(row: Row, out: ErrorDistribution): ErrorDistribution {
    const { encoder, centres, factors, scores, trees } = this.parts;
    const errors = this.parts.errors as Errors;
    const [mean] = this.predict(row);
    const { size, numberSlots } = encoder.dense;
    const level = errors.residuals[LEVEL];
    let foretold = 0;
    for (let slot = 0; slot < size; slot++) foretold += errors.weights[slot] * x[slot];
    let variance =
      (level * Math.max(noiseFactor(foretold), errors.least)) ** 2 +
      imputedVariance(encoder.dense, features, scores[0].weights);
    for (let index = 0; index < numberSlots.length; index++) {
      const slot = numberSlots[index];
      const distance = clamp((features.numbers[index] - centres[index]) * factors[index], -HORIZON, HORIZON) - x[slot];
      if (distance) variance += clippedVariance(scores[0].weights[slot], level / Math.sqrt(encoder.rows + 1), distance);
    }
    if (Number.isNaN(variance)) refuseDamaged();
    out.set(errors.residuals, 0, errors.knots, mean, Math.sqrt(variance), errors);
    trees?.bend(out);
    return out;
  }

  /** Leaves the row's scores in `means`. */
  protected score(row: Row): void {
    const { encoder, centres, factors, clip, scores, trees } = this.parts;
    const { size, numberSlots } = encoder.dense;
    encoder.encode(row, features);
    const { numbers, indicators, slots, amounts, count, entries, scaled } = features;
    if (x.length < size) x = withRoom(x, size);
    if (means.length < scores.length) means = withRoom(means, scores.length);
    if (numberSlots.length + 1 < size) x.fill(0, 0, size);
    x[0] = 1;
    for (let i = 0; i < numberSlots.length; i++)
      x[numberSlots[i]] = clamp((numbers[i] - centres[i]) * factors[i], -clip, clip) || 0;
    for (let i = 0; i < indicators; i++) x[slots[i]] = INDICATOR * amounts[i];
    for (let score = 0; score < scores.length; score++) {
      const { weights, tail } = scores[score];
      let sum = 0;
      for (let slot = 0; slot < size; slot++) sum += weights[slot] * x[slot];
      for (let i = 0; i < count; i++) if (entries[i] >= 0) sum += tail.weight(entries[i]) * scaled[i];
      means[score] = sum;
    }
    trees?.add(row, encoder, means);
  }
}

/** A frozen model that also explains its predictions, and can be saved. */
export class Rule extends CompactRule implements Predictor {
  explain(row: Row, score: number, sign: number): Explanation {
    const { errors, trees } = this.parts;
    if (errors) this.predict(row);
    else this.score(row);
    const parts = new Map<string, number>();
    const baseline = this.linear(score, sign).attribute(x, features, parts);
    trees?.attribute(score, sign, parts);
    return explanation(sign * means[score], trees ? Number.NaN : baseline, parts);
  }

  linear(score: number, sign: number): LinearScore {
    const { weights, tail } = this.parts.scores[score];
    return new LinearScore(
      this.parts,
      weights.map((weight) => sign * weight),
      [[tail, sign]],
    );
  }

  strongest(count: number, labels?: readonly Label[]): Influence[] {
    const { scores, noise, trees } = this.parts;
    const linear = strongestColumns(this.parts, scores, noise, count, labels);
    return (
      trees?.rank(strongestColumns(this.parts, scores, noise, Number.MAX_SAFE_INTEGER, labels)).slice(0, count) ??
      linear
    );
  }

  state(): Snapshot["state"] {
    const { encoder, centres, factors, clip, noise, errors, trees } = this.parts;
    const scores = this.parts.scores.map(({ weights, costs, tail }) => {
      return { weights, costs, tailPrior: tail.values[1], ...tail.state(encoder.tail.size) };
    });
    const basis = { ...encoder.options, encoder: encoder.state(true), centres, factors, clip };
    return { ...basis, scores, noise, errors: errors && { ...errors }, trees: trees?.state() };
  }
}

/** The parts of a rule of `count` scores. */
export function restoreParts(state: State, family: Family, count: number, trees?: FrozenTrees): RuleParts {
  const encoder = new Encoder(savedOptions(state)).restore(state.part("encoder"));
  const { size, numbers } = encoder.dense;
  state.expect("scores", state.list("scores").length === count, `${count} in number`);
  const scores = state.parts("scores").map((part) => {
    const tail = new TailWeights(part.number("tailPrior", FINITE), 0);
    tail.restore(part, encoder.tail.size);
    return { weights: part.numbers("weights", size), costs: part.numbers("costs", size), tail };
  });
  const [centres, factors] = [state.numbers("centres", numbers.size), state.numbers("factors", numbers.size)];
  const [clip, noise] = [state.number("clip", POSITIVE), state.number("noise", UNSIGNED)];
  const errors = family.isQuantity() ? restoreErrors(state.part("errors"), size) : undefined;
  return { family, encoder, centres, factors, clip, scores, noise, errors, trees };
}

function restoreErrors(state: State, size: number): Errors {
  const knots = state.number("knots", KNOT_COUNT);
  const residuals = state.numbers("residuals", residualsLength(knots));
  const [hasNegative, hasFraction] = [state.boolean("hasNegative"), state.boolean("hasFraction")];
  const [lower, upper] = [state.number("lower", FINITE), state.number("upper", FINITE)];
  state.expect("upper", upper >= lower, "at least the lower limit");
  return {
    hasNegative,
    hasFraction,
    lower,
    upper,
    weights: state.numbers("weights", size),
    least: state.number("least", UNSIGNED),
    knots,
    residuals,
  };
}

export const KNOT_COUNT = {
  holds: (knots: number): boolean => knots === 0 || (Number.isInteger(knots) && knots >= 2 && knots <= 64),
  words: "0, or a whole number from 2 to 64",
};
