/**
 * Merges one filter of each source. With A a filter's precision and w its mean, and 0 for what they all started from,
 *
 *     A = A₀ + Σ(Aₖ − A₀),  A·w = A₀w₀ + Σ(Aₖwₖ − A₀w₀)
 *
 * which is exact for least squares. The start is the prior, and the base too where each source still holds all of it.
 *
 * @see Tresp (2000), A Bayesian Committee Machine
 */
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

/** What a filter must still hold of the base's precision. The rest allows for rounding and for young scales. */
const HELD = 0.99;
/** The share of a source's prior that is taken out. Moving scales have bent it, and too much would leave less than none. */
const PRIOR_TAKEN = 0.9;
/** Where rounding has left a weight with no precision, it gets this share of the prior's. */
const LEAST_PRECISION = 1e-6;

export interface Merge {
  readonly merged: Source;
  readonly sources: readonly Source[];
  readonly base: Source | undefined;
  /** By `sharedRows`. */
  readonly shared: readonly number[][];
  readonly translations: ReadonlyMap<Source, Translation>;
}

/** A filter: that of a score of the merged learner, and of a member. */
type Filter = readonly [score: number, member: number];

/** Where its weights stand, and then those that share its covariance: the noise's, or the slow weights' average. */
function vectorsAt(m: Float64Array, score: number, member: number, own = member): number[] {
  const weights = at.vectorAt(m, score, at.FIRST_FILTER + own);
  return [weights, ...[[m[at.VECTORS]], [at.vectorAt(m, score, at.SLOW_AVERAGE)], []][member]];
}

export function vectorsOf(source: Source, [score, member]: Filter): Float64Array[] {
  const { m, scores } = source;
  const [own, sign] = scores[score];
  return vectorsAt(m, own, member, source.member(member)).map((start, k) => {
    const weights = m.slice(start, start + m[at.SIZE]);
    // What the scores of several classes have in common means nothing, and differs from one source to the next.
    for (let other = 0; scores.length > 1 && other < scores.length; other++) {
      const from = vectorsAt(m, other, member, source.member(member))[k];
      for (let slot = 0; slot < Math.min(1000, weights.length); slot++) weights[slot] -= m[from + slot] / scores.length;
    }
    return weights.map((weight) => sign * weight);
  });
}

export function evidenceOf(source: Source, filter: Filter): Evidence {
  const factors = at.factorsAt(source.m, source.scores[filter[0]][0], source.member(filter[1]));
  return Evidence.of(source.m, factors, vectorsOf(source, filter));
}

/** Each source's evidence less the base's, unless one has let go of some: by drift, at a jump, or as its noise fell. */
function beyondBase(all: readonly Evidence[], { sources, base }: Merge, filter: Filter): boolean {
  if (base === undefined || filter[1] > 0 || sources.some(({ m }) => m[UNIT] !== base.m[UNIT])) return false;
  const start = evidenceOf(base, filter);
  const held = sources.map((source, i) => {
    return [start.restated(commonImages(base, source), all[i].size), base.weightUnit / source.weightUnit] as const;
  });
  if (!held.every(([evidence, factor], i) => all[i].holds(evidence, HELD * factor))) return false;
  for (const [i, [evidence, factor]] of held.entries()) all[i].add(evidence, -factor);
  return true;
}

/** The steady prior of the features that the base lacks. A category's is left out, as it holds what the tail had learned. */
function priorBeyond(base: Source | undefined, source: Source): Evidence {
  const { m, encoder } = source;
  const prior = new Evidence(encoder.dense.size, 2);
  for (const [i, feature] of encoder.dense.features.entries()) {
    if (base?.slots.has(idOf(feature))) continue;
    const growth = isNumber(feature) && factor < 0 ? m[source.scaleAt(feature.field) + GROWTH] : 1;
    const own = factor < 0 && feature.category !== undefined ? 1 : 1;
    evidence.observe(
      [[i + 1, 1]],
      (own * factor) / (priorVariance(m, source.member(member)) * Math.max(1, growth) ** 2),
    );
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
  const precision = Math.log1p(rows) - Math.log1p(baseRows);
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

function tailPrior(source: Source, member: number): number {
  return (
    1 /
    (source.learner.priors[source.member(member)].tail * (priorVariance(source.m, 0) / source.learner.priors[0].weight))
  );
}

/** The precision and information, beyond the prior, of a tail weight in the units of `scale`. */
function tailEvidence(source: Source, [score, member]: Filter, key: number, scale: number): [number, number] {
  const [[own, sign], entry] = [source.scores[score], source.entry(key)];
  const weights = source.learner.tails.of(own, source.member(member));
  if (entry < 0 || !weights?.cells[entry]) return [0, 0];
  const [precision, stretch] = [
    1 / Math.max(weights.variance(entry), 1e-150),
    source.encoder.tail.scale(entry) / scale,
  ];
  return [
    Math.max(0, precision - tailPrior(source, member)) * stretch ** 2,
    sign * precision * weights.weight(entry) * stretch,
  ];
}

/** One filter's evidence in the merged features, as it is added up. */
class Sum {
  readonly dense: Evidence;
  /** The precision and information of each entry. */
  readonly tail: Float64Array;

  constructor(
    private readonly merge: Merge,
    private readonly filter: Filter,
  ) {
    const { m, encoder } = merge.merged;
    this.dense = new Evidence(encoder.dense.size, vectorsAt(m, ...filter).length);
    this.tail = new Float64Array(2 * encoder.tail.size);
  }

  /** Adds `factor` times a source's dense evidence, and that of its tail beyond the `base`'s. */
  add(source: Source, own: Evidence, factor: number, base?: Source): void {
    const { filter, merge } = this;
    const { merged } = merge;
    const { dense, tail } = merged.encoder;
    const { images, demoted } = merge.translations.get(source) as Translation;
    const beyond = (key: number, scale: number): [precision: number, information: number] => {
      const [precision, information] = tailEvidence(source, filter, key, scale);
      const start = base ? tailEvidence(base, filter, key, scale) : [0, 0];
      const held = start[0] > 0 ? Math.min((base?.weightUnit ?? 1) / source.weightUnit, precision / start[0]) : 0;
      return [precision - held * start[0], information - held * start[1]];
    };
    const addToTail = (entry: number, precision: number, information: number): void => {
      this.tail[2 * entry] += factor * precision;
      this.tail[2 * entry + 1] += factor * information;
    };
    const extended = own.restated(images, dense.size + demoted.length);
    const [weights] = vectorsOf(source, filter);
    for (const [i, slot] of demoted.entries()) {
      const feature = source.encoder.dense.feature(slot);
      extended.observe([[dense.size + i, 1]], 1 / priorVariance(merged.m, filter[1]));
      if (tail.find(tailKey(feature)) < 0) continue;
      const { step } = contrast(source, feature, merged);
      const [effect, variance] = step.reduce(
        ([sum, spread], [j, amount]) => [
          sum + amount * weights[j],
          spread + amount ** 2 / Math.max(own.precision[j * own.size + j], 1e-100),
        ],
        [0, 0],
      );
      if (variance > 0) addToTail(tail.find(tailKey(feature)), 1 / variance, effect / variance);
    }
    const evidence = extended.marginal(dense.size);
    let shift = 0;
    for (let entry = 0; entry < source.encoder.tail.size; entry++) {
      const there = tail.find(source.encoder.tail.key(entry));
      if (there < 0) continue;
      addToTail(there, ...beyond(tail.key(there), tail.scale(there)));
      // Another centre is another intercept.
      const moved = (tail.centre(there) - source.encoder.tail.centre(entry)) / tail.scale(there);
      const [precision, information] =
        moved === 0 ? [0, 0] : tailEvidence(source, filter, tail.key(there), tail.scale(there));
      if (precision > 0) shift += (moved * information) / precision;
    }
    // The weights that foretell the noise have no tail.
    const withTail = (value: number): number[] => (filter[1] === 1 ? [value, value] : [value]);
    for (const [k, amount] of withTail(shift).entries()) {
      for (let slot = 0; slot < dense.size; slot++) evidence.information[k][slot] += amount * evidence.precision[slot];
    }
    for (const feature of dense.features) {
      const entry = source.entry(tailKey(feature));
      if (entry < 0) continue;
      const [precision, information] = beyond(tailKey(feature), source.encoder.tail.scale(entry));
      evidence.observe(contrast(merged, feature, source).step, precision, withTail(information));
    }
    this.dense.add(evidence, factor);
  }
}

/** Returns whether the base could be taken out exactly. */
export function mergeFilter(merge: Merge, ...filter: Filter): boolean {
  const { merged, sources, shared } = merge;
  const [{ m, learner }, [score, member]] = [merged, filter];
  const all = sources.map((source) => evidenceOf(source, filter));
  const base = beyondBase(all, merge, filter) ? merge.base : undefined;
  const counts = discounts(shared, base?.encoder.rows ?? 0);
  const sum = new Sum(merge, filter);
  if (base) sum.add(base, evidenceOf(base, filter), base.weightUnit / merged.weightUnit);
  for (const [i, source] of sources.entries()) {
    addPrior(all[i], source, member, -PRIOR_TAKEN, base);
    if (source.unmet.includes(score)) addAbsence(all[i], source, merge.base?.encoder.rows ?? 0);
    sum.add(source, all[i], (counts[i] * source.weightUnit) / merged.weightUnit, base);
  }
  addPrior(sum.dense, merged, member, PRIOR_TAKEN, base);
  const vectors = sum.dense.solve(m, at.factorsAt(m, score, member), LEAST_PRECISION / priorVariance(m, member));
  for (const [k, start] of vectorsAt(m, score, member).entries()) {
    if (start !== m[at.VECTORS] || at.familyOf(m).isQuantity()) m.set(vectors[k], start);
  }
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
