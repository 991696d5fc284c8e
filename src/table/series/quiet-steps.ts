/**
 * A list of orders shows a price only on the days with a sale. Left so, every price would seem never to have a day
 * without one, and a slow seller's forecast would be several times too high.
 */
import { type Entries, NO_ENTRIES } from "../../models/forecast/covariates.js";
import type { FileRow } from "./read-series.js";

/**
 * Gives each step that had no order the columns `knownAhead` of the step before or after. Where those differ it takes
 * the setting under which small sales are commoner, as zeros then are too (Good and Turing).
 */
export function withQuietStepsFilled(steps: readonly FileRow[], knownAhead: readonly string[]): readonly FileRow[] {
  if (knownAhead.length === 0) return steps;
  const settings = steps.map(({ entries }): Entries => entries.filter(([name]) => knownAhead.includes(name)));
  const names = settings.map((setting) => JSON.stringify(setting));
  const smallSales = new Map<string, number>();
  for (const [i, { value }] of steps.entries()) {
    if (value > 0) smallSales.set(names[i], (smallSales.get(names[i]) ?? 0) + 1 / value);
  }
  const likelihood = (i: number): number => (i in steps ? (smallSales.get(names[i]) ?? 0) : -1);
  let [before, after] = [-1, -1];
  return steps.map((step, i) => {
    if (step.orders !== 0) {
      before = i;
      return step;
    }
    while (after <= i || steps[after]?.orders === 0) after++;
    return { ...step, entries: settings[likelihood(after) > likelihood(before) ? after : before] ?? NO_ENTRIES };
  });
}
