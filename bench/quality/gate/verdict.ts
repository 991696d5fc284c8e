/** The gate's rule. */
import { geometricMean } from "../scores.js";

const KINDS = ["progressive", "frozen", "bandit", "forecast"] as const;
const WORST_MEAN = 1.01;
const WORST_FILE = 1.05;

export type Losses = Partial<Record<(typeof KINDS)[number], number>>;
/** By the trial's name. */
export type Results = Record<string, Losses>;

/** Each of the release's losses with today's over it. One that is missing today has the ratio NaN. */
export function ratiosOf(now: Losses, released: Losses): [kind: keyof Losses, ratio: number][] {
  return KINDS.flatMap((kind) =>
    released[kind] === undefined ? [] : [[kind, (now[kind] ?? Number.NaN) / released[kind]]],
  );
}

/** The geometric mean of each kind of ratio, and a line for each way in which the results fail. */
export function judge(results: Results, release: Results): { means: string[]; failures: string[] } {
  const all = Object.entries(results).flatMap(([name, now]) =>
    ratiosOf(now, release[name]).map(([kind, ratio]) => ({ name, kind, ratio })),
  );
  const failures = all
    .filter(({ ratio }) => !(ratio <= WORST_FILE))
    .map(
      ({ name, kind, ratio }) =>
        `${name}: the ${kind} loss is ${ratio.toFixed(3)} of the release's, over ${WORST_FILE}.`,
    );
  const means: string[] = [];
  for (const kind of KINDS) {
    const ratios = all.filter((one) => one.kind === kind).map(({ ratio }) => ratio);
    if (ratios.length === 0) continue;
    const mean = geometricMean(ratios);
    const line = `The ${kind} losses are ${mean.toFixed(4)} of the release's, as a geometric mean of ${ratios.length}`;
    means.push(`${line}.`);
    if (!(mean <= WORST_MEAN)) failures.push(`${line}, over ${WORST_MEAN}.`);
  }
  return { means, failures };
}
