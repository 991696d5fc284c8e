import { ownerOf } from "../features/cells.js";
import { columnOf } from "../features/names.js";
import type { Rule } from "../learner/rule.js";
import { KeptRows } from "./kept-rows.js";
import type { Window } from "./window.js";

/** Fewer rows than this tell too little, and about so many predictions are made at most. */
const FEWEST_ROWS = 32;
const PREDICTIONS = 30_000;

/**
 * Each column's strength by how much the loss rises when its values are swapped between rows that the rule's trees never
 * saw. That rise is the loss's curvature times the variance of the column's effect, whose deviation is the strength.
 *
 * @see Breiman (2001), Random Forests
 */
export function permutationStrengths(rule: Rule, window: Window, unseen: readonly number[]): Map<string, number> {
  const { family, encoder, scores } = rule.parts;
  const columns = [...new Set(window.fields.names.map((name) => columnOf(ownerOf(name))))];
  const rows = unseen.slice(-Math.ceil(Math.max(PREDICTIONS / (columns.length + 1), 8 * FEWEST_ROWS)));
  if (rows.length < FEWEST_ROWS) return new Map();
  const kept = new KeptRows(window, rows, encoder);
  let curvature = 0;
  const lossWith = (swapped?: string): number => {
    const moves = kept.fields.map((field) => columnOf(field) === swapped);
    return rows.reduce((sum, place, i) => {
      // Rows that stand far apart, and by no fixed distance that a season might share.
      const other = Math.floor(((i * 0.618033988749895 + 0.5) % 1) * rows.length);
      const means = rule.predict(kept.at(i, moves, other));
      for (let k = 0; swapped === undefined && k < scores.length; k++)
        curvature += window.weights[place] * family.variance(means[k]);
      return sum + window.weights[place] * family.loss(means, 0, window.targets[place]);
    }, 0);
  };
  const usual = lossWith();
  return new Map(
    columns.map((column) => [column, Math.min(Math.sqrt((lossWith(column) - usual) / curvature) || 0, 1e100)]),
  );
}
