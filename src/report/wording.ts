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

/** Writes numbers as `figure` does, but with digits enough to show a difference of `gap` to two digits. */
export function figuresApart(gap: number): (value: number) => string {
  return (value) => {
    const digits = Math.min(15, Math.floor(Math.log10(Math.abs(value))) - Math.floor(Math.log10(gap)) + 2);
    if (!(gap > 0 && digits > 4)) return figure(value);
    if (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e15) return value.toExponential(digits - 1);
    const shown = Math.max(digits, Math.floor(Math.log10(Math.abs(value))) + 1);
    return value.toLocaleString("en-US", { minimumSignificantDigits: shown, maximumSignificantDigits: shown });
  };
}

export function lossName({ task }: Results): string {
  return task === "regression" ? "RMSE" : "log loss";
}

const BASELINES = new Map([
  ["Baseline", "the baseline"],
  ["Last label", "repeating the last label"],
]);

export function isBaseline({ name }: LearnerResult): boolean {
  return BASELINES.has(name);
}

/** The better of the baselines, which is the one to beat. */
export function baselineOf({ learners }: Results): LearnerResult | undefined {
  return learners.find(isBaseline);
}

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

/** How a learner fared beside the baseline, or else what became of it. */
export function standing(results: Results, learner: LearnerResult): string {
  const baseline = baselineOf(results);
  if (learner.status !== "ok") return learner.status;
  if (baseline === undefined || isBaseline(learner) || baseline.loss === 0) return "";
  const ratio = learner.loss / baseline.loss;
  if (ratio >= 2) return `${ratio.toFixed(1)}× worse`;
  const gap = 100 * Math.abs(1 - ratio);
  if (gap < 0.05) return "no better";
  return `${gap.toFixed(gap < 1 || gap > 99 ? 1 : 0)}% ${ratio > 1 ? "worse" : "better"}`;
}

/** The heading of the column of `standing`. */
export function marginName(results: Results): string {
  const baseline = baselineOf(results);
  return baseline === undefined ? "" : `vs ${baseline.name.toLowerCase()}`;
}

/** Average precision earns its column only where the positive class is rare. */
function shown({ learners }: Results, { metrics }: LearnerResult): LearnerResult["metrics"] {
  const isRare = learners.some(({ precisionRecall }) => precisionRecall !== undefined);
  return metrics.filter(({ name }) => isRare || name !== "AveragePrecision");
}

/** The headings of `metricCells`. */
export function shownMetrics(results: Results): string[] {
  return shown(results, results.learners[0]).map(({ name }) => (name === "AveragePrecision" ? "AvgPrec" : name));
}

/** A learner's metrics, as the ranked table shows them. */
export function metricCells(results: Results, learner: LearnerResult): string[] {
  const metrics = shown(results, learner);
  // Metrics of a part of the stream do not compare with the others'.
  if (learner.rows < results.rows) return metrics.map(() => "–");
  return metrics.map(({ value, percent }) => (percent ? `${(100 * value).toFixed(2)}%` : figure(value)));
}

/** The loss to expect from `predict` and the loss on the latest rows, as the ranked table shows them. */
export function outlookCells({ expectedLoss, recentLoss, status }: LearnerResult): string[] {
  return [expectedLoss, recentLoss].map((loss) => (loss === undefined || status !== "ok" ? "–" : figure(loss)));
}

/** A learner's loss, and its margin over the baseline. */
export function score(results: Results, learner: LearnerResult): string {
  const margin = standing(results, learner);
  const baseline = BASELINES.get(baselineOf(results)?.name ?? "");
  const compared = margin !== "" && learner.status === "ok" ? `, ${margin} than ${baseline}` : "";
  return `${lossName(results)} ${figure(learner.metrics[0].value)}${compared}`;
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
  if (results.rows === 0) return "No row has been scored.";
  if (results.learners.length === 1) return `${best.name} scores ${score(results, best)}.`;
  if (!isBaseline(best)) return `${best.name} leads with ${score(results, best)}.`;
  return `No learner beats ${BASELINES.get(best.name)}, which ignores the features: ${score(results, best)}.`;
}
