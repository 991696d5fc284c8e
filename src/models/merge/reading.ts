/** Reads a source's filters as evidence, on its own features. */
import * as at from "../../step/layout.js";
import { Evidence, type Images } from "./evidence.js";
import type { Source } from "./source.js";

/** A filter: that of a score of the merged learner, and of a member. */
export type Filter = readonly [score: number, member: number];

/** Where its weights stand, and then those that share its covariance: the noise's, or the slow weights' average. */
export function vectorsAt(m: Float64Array, score: number, member: number, own = member): number[] {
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
      for (let slot = 0; slot < weights.length; slot++) weights[slot] -= m[from + slot] / scores.length;
    }
    return weights.map((weight) => sign * weight);
  });
}

/** A filter's weights, with the precision of `member`. */
export function evidenceOf(source: Source, filter: Filter, member = filter[1]): Evidence {
  const factors = at.factorsAt(source.m, source.scores[filter[0]][0], source.member(member));
  const evidence = Evidence.of(source.m, factors, vectorsOf(source, filter));
  return source.late.length === 0 ? evidence : evidence.restated(recentred(source, filter[0]), evidence.size);
}

/**
 * The rows from before a number came stand where its centre first was, and other sources' rows without it at the present
 * centre. So many rows on two points would pass for proof that its weight is 0. These images bring them to one.
 */
function recentred(source: Source, score: number): Images {
  const { m, encoder } = source;
  const { precision, size } = Evidence.of(m, at.factorsAt(m, source.scores[score][0], 0), []);
  const shifts = source.late.map((field) => {
    const slot = encoder.dense.numberSlots[encoder.dense.numbers.get(field)];
    return [slot, -precision[slot] / precision[0] / (1 - source.heldShare(field))] as const;
  });
  return Array.from({ length: size }, (_, slot) => [[slot, 1], ...(slot === 0 ? shifts : [])]);
}

/** As a precision. */
export function tailPrior(source: Source, member: number): number {
  return 1 / source.learner.priors[source.member(member)].tail;
}

/** The precision and information, beyond the prior, of a tail weight in the units of `scale`. */
export function tailEvidence(source: Source, [score, member]: Filter, key: number, scale: number): [number, number] {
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
