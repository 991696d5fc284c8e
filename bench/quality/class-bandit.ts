/** A table of classes as a bandit's problem: the classes are the actions, and only the right one is rewarded. */
import { Bandit } from "online-newton";
import type { Dataset } from "./datasets.js";
import { MISSING, withTargets } from "./grid.js";
import { mean } from "./scores.js";

export interface LabelledRow {
  readonly x: Record<string, string | number | null>;
  readonly label: string;
}

export function labelledRows(dataset: Dataset): LabelledRow[] {
  const { header, rows, column } = withTargets(dataset);
  const value = (cell: string): string | number | null =>
    MISSING.test(cell) ? null : Number.isNaN(+cell) ? cell : +cell;
  return rows.map((cells) => ({
    x: Object.fromEntries(cells.flatMap((cell, i) => (i === column ? [] : [[header[i], value(cell)]]))),
    label: cells[column],
  }));
}

/** The share of wrong actions, as a mean over the seeds. */
export function wrongShare(rows: readonly LabelledRow[], seeds: readonly number[]): number {
  const actions = [...new Set(rows.map(({ label }) => label))].sort();
  const shares = seeds.map((seed) => {
    const bandit = new Bandit({ actions, seed });
    const wrong = rows.filter(({ x, label }) => {
      const choice = bandit.choose(x);
      bandit.learn(choice, choice.action === label);
      return choice.action !== label;
    });
    return wrong.length / rows.length;
  });
  return mean(shares);
}
