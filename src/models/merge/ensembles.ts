import type { Ensemble } from "../../filter/ensemble.js";
import { Covariance } from "../../kernel/covariance.js";
import { Evidence } from "./evidence.js";
import { mergeDense, mergeTail } from "./features.js";
import { columnKey, type Source } from "./source.js";
import { Translation } from "./translation.js";

/** Where rounding has left a weight with no precision, it gets this share of the prior's. */
const LEAST_PRECISION = 1e-6;

interface Part {
  readonly translation: Translation;
  /** What its evidence counts in the merged model's units. */
  readonly factor: number;
}

export function meanOver(sources: readonly Source[], of: (source: Source, index: number) => number): number {
  const total = sources.reduce((sum, { rows }) => sum + rows, 0);
  return sources.reduce(
    (sum, source, i) => sum + (total > 0 ? source.rows / total : 1 / sources.length) * of(source, i),
    0,
  );
}

/** The first part is the base's. */
function mergeScore(merged: Ensemble, score: number, base: Source, parts: readonly Part[]): void {
  const { dense, tail } = merged.encoder;
  const filters = merged.filters.slice(score * merged.members, (score + 1) * merged.members);
  const [steady] = filters;
  const total = new Evidence(dense.size);
  const beliefs = new Float64Array(2 * tail.size);
  let baseShare = 1;
  for (const { translation, factor } of parts.toReversed()) {
    const [own, share] = translation.source.dense(score);
    const evidence = translation.restate(own, score, (key, [precision, information]) => {
      const entry = tail.find(key);
      if (entry < 0) return;
      beliefs[2 * entry] += (factor * precision) / tail.scale(entry) ** 2;
      beliefs[2 * entry + 1] += (factor * information) / tail.scale(entry);
    });
    // What a source still holds of the base's evidence is counted already.
    total.add(evidence, translation.source === base ? baseShare * factor : factor);
    baseShare = Math.min(baseShare, share);
  }
  const prior = parts[0].factor / steady.prior.weight;
  for (const [i, column] of dense.columns.entries()) {
    if (!base.slots.has(columnKey(column))) total.addRow([[i + 1, 1]], prior, 0);
  }
  const { weights, factors } = total.solve(LEAST_PRECISION * prior);
  steady.weights = weights;
  steady.covariance = Covariance.of(factors);
  for (const filter of filters) filter.tail.cover(tail.size);
  for (let entry = 0; entry < tail.size; entry++) {
    const variance = 1 / (1 / steady.prior.tail + beliefs[2 * entry]);
    if (beliefs[2 * entry] > 0) steady.tail.set(entry, variance * beliefs[2 * entry + 1], variance);
  }
  for (const filter of filters.slice(1)) filter.imitate(steady, 1, tail.size);
}

/**
 * Fills a new ensemble with the evidence of the sources, which all grew from `base`. With A a filter's precision and
 * w its mean, in common features, that is exact for least squares:
 *
 *     A = A₀ + Σ(Aₖ − A₀),  A·w = A₀w₀ + Σ(Aₖwₖ − A₀w₀)
 *
 * Returns each source's translation.
 *
 * @see Tresp (2000), A Bayesian Committee Machine
 */
export function mergeEnsembles(merged: Ensemble, base: Source, sources: readonly Source[]): Translation[] {
  const { encoder, sampleWeights } = merged;
  encoder.rows = sources.reduce((sum, { rows }) => sum + rows, base.encoder.rows);
  mergeDense(encoder.dense, base, sources);
  mergeTail(encoder, base, sources);
  encoder.clip.imitate(sources[0].encoder.clip);
  sampleWeights.imitate(sources[0].ensemble.sampleWeights);
  const factors = sources.map(({ ensemble }) => ensemble.sampleWeights.unit / sampleWeights.unit || 1);
  const inherited = meanOver(sources, (source, i) => factors[i] * source.inherited);
  const parts = [base, ...sources].map((source, i) => {
    return { translation: new Translation(source, encoder), factor: i === 0 ? inherited : factors[i - 1] };
  });
  for (let score = 0; score < merged.scores; score++) mergeScore(merged, score, base, parts);
  merged.inflation = base.ensemble.inflation - Math.log(inherited);
  merged.noise = meanOver(sources, ({ ensemble }) => ensemble.noise);
  // A moderation is 1/√(1 + c·variance), and the variance falls as the rows add up.
  const excess = meanOver(sources, ({ ensemble }) => (ensemble.moderations[0] ** -2 - 1) * ensemble.encoder.rows);
  merged.moderations.fill(1 / Math.sqrt(1 + excess / Math.max(1, encoder.rows)));
  merged.stale.learn([], encoder.rows, encoder.dense.size);
  return parts.slice(1).map(({ translation }) => translation);
}
