/** Phrases that the page and the command line share. */
import type { LearnerResult, Results } from "../race/results.js";

export function whole(count: number): string {
  return count.toLocaleString("en-US");
}

/** Four significant digits, with an exponent only where they would not fit. */
export function figure(value: number): string {
  // In a report's JSON, what is not finite has become null.
  if (!Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-4)) return value.toExponential(2);
  return size >= 1000 ? whole(Math.round(value)) : value.toPrecision(4);
}

export function lossName({ task }: Results): string {
  return task === "regression" ? "RMSE" : "log loss";
}

export function baselineOf({ learners }: Results): LearnerResult | undefined {
  return learners.find(({ name }) => name === "Baseline");
}

/** How a learner fared beside the baseline, or else what became of it. */
export function standing(results: Results, learner: LearnerResult): string {
  const baseline = baselineOf(results);
  if (learner.status !== "ok") return learner.status;
  if (baseline === undefined || baseline === learner || baseline.loss === 0) return "";
  const ratio = learner.loss / baseline.loss;
  if (ratio >= 2) return `${ratio.toFixed(1)}× worse`;
  const percent = 100 * Math.abs(1 - ratio);
  if (percent < 0.05) return "no better";
  return `${percent.toFixed(percent < 1 || percent > 99 ? 1 : 0)}% ${ratio > 1 ? "worse" : "better"}`;
}

/** A learner's metrics, as the ranked table shows them. */
export function metricCells(results: Results, { metrics, rows }: LearnerResult): string[] {
  // Metrics of a part of the stream do not compare with the others'.
  if (rows < results.rows) return metrics.map(() => "–");
  return metrics.map(({ value, percent }) => (percent ? `${(100 * value).toFixed(2)}%` : figure(value)));
}

/** What went wrong, as a heading and a reason. Learners that failed alike share one. */
export function failures({ learners }: Results): [heading: string, reason: string][] {
  const failed = learners.filter(({ problem }) => problem !== undefined);
  return [...new Set(failed.map(({ problem }) => problem as string))].map((reason) => {
    const alike = failed.filter(({ problem }) => problem === reason);
    return [`${new Intl.ListFormat("en-GB").format(alike.map(({ name }) => name))} ${alike[0].status}.`, reason];
  });
}

/** The outcome in a sentence. */
export function verdict(results: Results): string {
  const [best] = results.learners;
  const score = `${lossName(results)} ${figure(best.metrics[0].value)}`;
  if (results.rows === 0) return "No row has been scored.";
  if (results.learners.length === 1) return `${best.name} scores ${score}.`;
  if (best === baselineOf(results)) return `No learner beats the baseline, which ignores the features: ${score}.`;
  const margin = standing(results, best);
  return `${best.name} leads with ${score}${margin && `, ${margin} than the baseline`}.`;
}
