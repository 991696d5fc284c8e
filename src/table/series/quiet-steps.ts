/**
 * A list of orders shows a price only on the days with a sale. Left so, every price would seem never to have a day
 * without one, and a slow seller's forecast would be several times too high.
 */
import { type Entries, NO_ENTRIES } from "../../models/forecast/covariates.js";
import type { Forecaster } from "../../models/forecast/index.js";
import type { FileRow } from "./read-series.js";

/** A setting's steps with a sale, the sum of one over their sales, those whose next step had a sale, and those where it lasted. */
type Tally = Record<"sales" | "smallness" | "followed" | "kept", number>;

/** In proportion to the chance that a setting lasts a step, and sells nothing. Zeros are as common as small sales (Good and Turing). */
function quietChance({ sales, smallness, followed, kept }: Tally): number {
  return sales > 0 ? ((kept + 1) / (followed + 2)) * (smallness / sales) : 1e-100;
}

/** How many steps of a run of zeros still had the setting before it, if a zero is `odds` times as likely under that one. */
function expectedStay(length: number, odds: number): number {
  if (odds > 1) return length - expectedStay(length, 1 / odds);
  let [sum, total] = [0, 0];
  for (let stay = 0, weight = 1; stay <= length; stay++, weight *= odds) {
    sum += stay * weight;
    total += weight;
  }
  return sum / total;
}

/**
 * Gives each step that had no order the columns `knownAhead` of the steps with orders around it. Where those differ, the
 * change is put where it is to be expected, going by these steps and those that the forecaster has learned.
 */
export function withQuietStepsFilled(given: readonly FileRow[], forecaster: Forecaster): readonly FileRow[] {
  const { knownAhead } = forecaster;
  if (knownAhead.length === 0) return given;
  const learned = forecaster.keptRows();
  const steps: Pick<FileRow, "value" | "entries" | "isQuiet">[] = [...learned, ...given];
  const settings = steps.map(({ entries }): Entries => entries.filter(([name]) => knownAhead.includes(name)));
  const names = settings.map((setting) => JSON.stringify(setting));
  const tallies = new Map(names.map((name) => [name, { sales: 0, smallness: 0, followed: 0, kept: 0 }]));
  const tallyAt = (i: number): Tally => tallies.get(names[i]) as Tally;
  for (const [i, { value }] of steps.entries()) {
    if (!(value > 0)) continue;
    const tally = tallyAt(i);
    tally.sales++;
    tally.smallness += 1 / value;
    tally.followed += Number(steps[i + 1]?.value > 0);
    tally.kept += Number(steps[i + 1]?.value > 0 && names[i + 1] === names[i]);
  }
  const likelihood = (i: number): number => (i in steps ? quietChance(tallyAt(i)) : 0);
  let [before, after, change] = [learned.length - 1, -1, 0];
  return given.map((step, at) => {
    const i = learned.length + at;
    if (!step.isQuiet) {
      before = i;
      return step;
    }
    if (after <= i) {
      for (after = i; steps[after]?.isQuiet; ) after++;
      change = i + Math.round(expectedStay(after - i, likelihood(before) / likelihood(after)));
    }
    return { ...step, entries: settings[i < change ? before : after] ?? NO_ENTRIES };
  });
}
