import { isNumber } from "../../features/dense.js";
import * as at from "../../step/layout.js";
import { priorVariance, UNIT } from "../../step/noise.js";
import { FACTOR, GROWTH } from "../../step/scales.js";
import { Evidence } from "./evidence.js";
import { discounts } from "./history.js";
import { evidenceOf, type Filter, tailPrior, vectorsAt } from "./reading.js";
import { idOf, type Merge, type Source } from "./source.js";
import { Sum } from "./sum.js";
import { commonImages } from "./translation.js";

/** What a filter must still hold of the base's precision. The rest allows for rounding. */
const HELD = 0.99;
/** The share of a source's prior that is taken out. Moving scales have bent it, and all of it might be more than there is. */
const PRIOR_TAKEN = 0.9;
/** Where rounding has left a weight with no precision, it gets this share of the prior's. */
const LEAST_PRECISION = 1e-6;

/** Takes the base's evidence out of each source's, unless one has let go of some: at a jump, or as its noise fell. */
function takeOutBase(all: readonly Evidence[], sources: readonly Source[], base: Source, start: Evidence): boolean {
  const held = sources.map((source, i) => start.restated(commonImages(base, source), all[i].size));
  const units = sources.map((source) => base.weightUnit / source.weightUnit);
  if (!sources.every(({ m }, i) => m[UNIT] === base.m[UNIT] && all[i].holds(held[i], HELD * units[i]))) return false;
  for (const [i, evidence] of all.entries()) evidence.add(held[i], -units[i]);
  return true;
}

/** The steady prior of the features that the base lacks. A category's is left out, as it holds what the tail had learned. */
function priorBeyond(base: Source | undefined, source: Source): Evidence {
  const { m, encoder } = source;
  const prior = new Evidence(encoder.dense.size, 2);
  for (const [i, feature] of encoder.dense.features.entries()) {
    if (base?.slots.has(idOf(feature)) || feature.category !== undefined) continue;
    const growth = isNumber(feature) ? Math.max(1, m[source.scaleAt(feature.field) + GROWTH]) : 1;
    prior.observe([[i + 1, 1]], PRIOR_TAKEN / (priorVariance(m, 0) * growth * growth));
  }
  return prior;
}

/**
 * Rows without a class are evidence against it, which no filter has taken. One would have given it a chance of about
 * 1/t at row t, so ended with a score of -log(rows) around these rows, and a precision of the sum of 1/t.
 */
function withAbsence(evidence: Evidence, source: Source, score: number, { base }: Merge): Evidence {
  if (!source.unmet.includes(score)) return evidence;
  const { dense, rows } = source.encoder;
  const precision = Math.log1p(rows) - Math.log1p(base?.encoder.rows ?? 0);
  evidence.observe(
    [[0, 1]],
    precision,
    evidence.information.map(() => -precision * Math.log1p(rows)),
  );
  for (const [index, field] of dense.numbers.names.entries()) {
    if (source.m[source.scaleAt(field) + FACTOR] > 0) evidence.observe([[dense.numberSlots[index], 1]], precision);
  }
  return evidence;
}

/** Gives a filter of the merged learner the covariance and the tail of a sum, and returns its dense weights. */
function settle(merged: Source, [score, member]: Filter, { dense, tail }: Sum): Float64Array[] {
  const { m, learner } = merged;
  for (let entry = 0; entry < merged.encoder.tail.size; entry++) {
    const [precision, information] = [tail[2 * entry] + tailPrior(merged, member), tail[2 * entry + 1]];
    if (information !== 0) learner.tails.of(score, member)?.set(entry, information / precision, 1 / precision);
  }
  return dense.solve(m, at.factorsAt(m, score, member), LEAST_PRECISION / priorVariance(m, member));
}

/**
 * With A a steady filter's precision and w its mean, and 0 for what all sources started from,
 *
 *     A = A₀ + Σ(Aₖ − A₀),  A·w = A₀w₀ + Σ(Aₖwₖ − A₀w₀)
 *
 * which is exact for least squares. The start is the prior, and the base too if this returns true.
 *
 * @see Tresp (2000), A Bayesian Committee Machine
 */
export function mergeSteady(merge: Merge, score: number): boolean {
  const { merged, sources, shared } = merge;
  const [{ m }, filter] = [merged, [score, 0] as const];
  const all = sources.map((source) => evidenceOf(source, filter));
  const priors = sources.map((source) => priorBeyond(merge.base, source));
  const hasPriors = all.every((evidence, i) => evidence.holds(priors[i], 1));
  const start = merge.base && evidenceOf(merge.base, filter);
  const base = merge.base && start && takeOutBase(all, sources, merge.base, start) ? merge.base : undefined;
  const counts = discounts(shared, base?.encoder.rows ?? 0);
  const sum = new Sum(merged, filter);
  if (base && start) sum.add(base, start, 1);
  if (hasPriors) sum.dense.add(priorBeyond(merge.base, merged), 1);
  for (const [i, source] of sources.entries()) {
    if (hasPriors) all[i].add(priors[i], -1);
    sum.add(source, withAbsence(all[i], source, score, merge), counts[i], base);
  }
  const [weights, noise] = settle(merged, filter, sum);
  m.set(weights, at.vectorAt(m, score, at.FIRST_FILTER));
  if (at.familyOf(m).isQuantity()) m.set(noise, m[at.VECTORS]);
  return base !== undefined;
}

/**
 * Drifting filters all follow the same present, and have forgotten some of the base, so their weights are averaged:
 * w = (ΣAₖ)⁻¹ ΣAₖwₖ. Aₖ is the steady filter's precision, which tells where each one's rows lay. Their own is so
 * unsure of the level that it would let any slope pass for one.
 */
export function mergeDrifting(merge: Merge, score: number, member: number): void {
  const { merged, sources, shared } = merge;
  const [counts, filter] = [discounts(shared, 0), [score, member] as const];
  const [weights] = [0, member].map((precisionOf) => {
    const sum = new Sum(merged, filter);
    for (const [i, source] of sources.entries()) {
      sum.add(source, withAbsence(evidenceOf(source, filter, precisionOf), source, score, merge), counts[i]);
    }
    // The second turn leaves the covariance and the tail that are their own.
    return settle(merged, filter, sum);
  });
  for (const [k, start] of vectorsAt(merged.m, score, member).entries()) merged.m.set(weights[k], start);
}
