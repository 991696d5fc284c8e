import { plural } from "../core/words.js";
import { rounded } from "../table/caveats.js";
import type { TableModel } from "../table/table-model.js";

/** A model's metrics, and then what they do not tell. */
export function scoreLines(model: TableModel): string[] {
  if (model.rows > 0 && model.rows === model.mergedRows) return ["No metrics yet: they start anew after a merge."];
  const { expectedLoss, recentLoss, recentRows, threshold, thresholdF1, coverage, level } = model.outlook();
  const { name } = model.metrics[0];
  const lines = model.metrics.map(String);
  if (coverage !== undefined && level !== undefined) {
    lines.push(`Coverage: ${(100 * coverage).toFixed(2)}% (of ${Number((100 * level).toPrecision(12))}% intervals)`);
  }
  if (threshold !== undefined && thresholdF1 !== undefined) {
    lines.push(`Threshold with the best F1: ${rounded(threshold)} (${(100 * thresholdF1).toFixed(2)}%)`);
  }
  if (recentLoss !== undefined)
    lines.push(`Loss on the latest ${plural(recentRows, "row")}: ${rounded(recentLoss)} (${name})`);
  if (expectedLoss !== undefined) lines.push(`Loss to expect from predict: ${rounded(expectedLoss)} (${name})`);
  return lines;
}
