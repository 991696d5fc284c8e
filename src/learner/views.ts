/** A learner's scores as linear rules: the live one, and the one to freeze. */

import type { Encoder } from "../features/encoder.js";
import { BOLDNESS, MIX } from "../step/backtest.js";
import {
  FAST_OVER_BOTH,
  FIRST_CONTRAST,
  isBlending,
  LATEST_ERROR,
  SECOND_CONTRAST,
  SLOW_OVER_STEADY,
  TO_CONSTANT,
} from "../step/blend.js";
import { isFar } from "../step/floor.js";
import * as at from "../step/layout.js";
import { familyOf } from "../step/layout.js";
import { suspectedShift } from "../step/noise.js";
import { CENTRE, FACTOR, SCALE } from "../step/scales.js";
import { COEFFICIENTS } from "../step/stacker.js";
import { type Basis, LinearScore } from "./linear-score.js";
import type { Shares } from "./predictor.js";
import type { TailWeights } from "./tail-weights.js";
import type { Tails } from "./tails.js";

/** A score as a sum: of some vectors of weights, each with its member's tail and times a share, and of an offset. */
export interface Mixture {
  readonly terms: readonly (readonly [vector: number, member: number, share: number])[];
  offsetOf(score: number): number;
  /** How much the trees count. */
  readonly trees: number;
}

export function basisOf(m: Float64Array, encoder: Encoder): Basis {
  const column = (field: number): Float64Array => {
    return new Float64Array(m[at.NUMBERS]).map((_, index) => m[m[at.SCALES] + SCALE * index + field]);
  };
  const factors = column(FACTOR);
  // The centre of a constant column is its rows' very cell, and serves no purpose.
  return { encoder, factors, centres: column(CENTRE).map((centre, index) => (factors[index] > 0 ? centre : 0)) };
}

function constantScore(m: Float64Array, score: number): number {
  return familyOf(m).link(m[m[at.CONSTANT] + score]);
}

/** The share that the blend gives each of the three filters. */
export function memberShares(m: Float64Array): number[] {
  const coefficient = (signal: number): number => m[at.BLEND + COEFFICIENTS + signal];
  const [slow, fast] = [FIRST_CONTRAST * coefficient(SLOW_OVER_STEADY), SECOND_CONTRAST * coefficient(FAST_OVER_BOTH)];
  const third = (1 - coefficient(TO_CONSTANT)) / 3;
  return [third - slow - fast, third + slow - fast, third + 2 * fast];
}

/** The live score. `moderations` is where the members' stand, and `shares` says what the trees' stacker makes of it. */
export function liveMixture(m: Float64Array, moderations: number, shares: Shares): Mixture {
  const coefficient = (signal: number): number => (isBlending(m) ? m[at.BLEND + COEFFICIENTS + signal] : 0);
  const blend = isBlending(m) ? memberShares(m) : [1];
  let [model, constantShare] = [1, 0];
  for (const floor of moderations === at.MODERATIONS && isFar(m) ? [at.FLOOR, at.FAR_FLOOR] : [at.FLOOR]) {
    const kept = (1 - m[floor]) * (1 - m[floor + 1]);
    [model, constantShare] = [kept * model, kept * constantShare + m[floor + 1]];
  }
  const { base, steady, constant, offset } = shares;
  const terms = blend.map((share, member) => {
    const own = member === 0 ? model * steady + (1 - model - constantShare) : 0;
    return [at.FIRST_FILTER + member, member, (model * base * share + own) * m[moderations + member]] as const;
  });
  const offsetOf = (score: number): number => {
    const latest = coefficient(LATEST_ERROR) * m[m[at.LATEST_ERRORS] + score];
    const toConstant = constantShare + model * (constant + base * coefficient(TO_CONSTANT));
    return toConstant * constantScore(m, score) + model * (offset + base * latest) + suspectedShift(m);
  };
  return { terms, offsetOf, trees: model };
}

/** The score that the backtest has chosen. */
export function frozenMixture(m: Float64Array, { base, steady, constant }: Shares): Mixture {
  const [mix, boldness] = [m[MIX], m[BOLDNESS]];
  const terms: [number, number, number][] = [
    [at.FIRST_FILTER, 0, boldness * (base * (1 - mix) + steady) * m[at.USUAL_MODERATIONS]],
  ];
  if (mix > 0) terms.push([at.SLOW_AVERAGE, 1, boldness * base * mix * m[at.USUAL_MODERATIONS + 1]]);
  return {
    terms,
    offsetOf: (score) => (1 - boldness + boldness * constant) * constantScore(m, score),
    trees: boldness,
  };
}

/** One score of a mixture, times `sign`. What the scores of several classes have in common means nothing, and is left out. */
export function linearScore(
  m: Float64Array,
  basis: Basis,
  tails: Tails,
  mixture: Mixture,
  score: number,
  sign: number,
): LinearScore {
  const scores = m[at.SCORES];
  const dense = new Float64Array(m[at.SIZE]);
  for (let other = 0; other < scores; other++) {
    const part = sign * (Number(other === score) - (scores > 1 ? 1 / scores : 0));
    dense[0] += part * mixture.offsetOf(other);
    for (const [vector, , share] of mixture.terms) {
      const weights = at.vectorAt(m, other, vector);
      for (let slot = 0; slot < dense.length; slot++) dense[slot] += part * share * m[weights + slot];
    }
  }
  const terms = mixture.terms.flatMap(([, member, share]): [TailWeights, number][] => {
    const tail = tails.of(score, member);
    return tail ? [[tail, sign * share]] : [];
  });
  return new LinearScore(basis, dense, terms);
}
