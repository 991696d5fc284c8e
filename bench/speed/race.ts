import type { Side } from "./sides.js";

/** How long and how large a run is. */
export interface Plan {
  /** Tiny sizes, which show only that the benchmark works. */
  readonly smoke: boolean;
  readonly rounds: number;
  readonly warmUpSeconds: number;
  readonly turnSeconds: number;
  /** Where to write the chart of the `step` case. */
  readonly chart?: string;
  /** The folder of real tables. */
  readonly data?: string;
  /** The folder of another build of the package. */
  readonly baseline?: string;
}

/** One measurement for each round. */
export type Samples = readonly number[];

/** River's explicit inverse loses about half of the digits from a start at 1e5. */
const TOLERANCE = 1e-5;

/** Throws unless all sides reach the same numbers, relative to the largest of them. */
export async function checkAgreement([first, ...others]: readonly Side[]): Promise<void> {
  const expected = await first.ask<number[]>({ ask: "result" });
  const scale = Math.max(...expected.map(Math.abs));
  for (const side of others) {
    const result = await side.ask<number[]>({ ask: "result" });
    const error = Math.max(...expected.map((value, i) => Math.abs(value - result[i]))) / scale;
    if (result.length !== expected.length || !(error <= TOLERANCE)) {
      throw new Error(`${side.name} and ${first.name} differ by ${error}.`);
    }
  }
}

/** Runs a side until it is warm, and returns how many units fill a turn. */
async function warmUp(side: Side, plan: Plan): Promise<number> {
  let count = 1;
  for (let spent = 0; spent < plan.warmUpSeconds; ) {
    const seconds = await side.ask<number>({ ask: "seconds", count });
    spent += seconds;
    count = Math.ceil(count * Math.min(4, plan.turnSeconds / seconds));
  }
  return count;
}

/** Gives each contender one turn a round, one at a time. The first of a round is the last of the next. */
export async function takeTurns<Result>(
  turns: readonly (() => Promise<Result>)[],
  rounds: number,
): Promise<Result[][]> {
  const results = turns.map((): Result[] => []);
  for (let round = 0; round < rounds; round++) {
    for (let i = 0; i < turns.length; i++) {
      const next = (round + i) % turns.length;
      results[next].push(await turns[next]());
    }
  }
  return results;
}

/** Each side's seconds for a unit of work. Closes the sides. */
export async function race(sides: readonly Side[], plan: Plan): Promise<Samples[]> {
  // A side that is still starting would take the processor from one that is warming up.
  for (const side of sides) await side.ask({ ask: "seconds", count: 0 });
  const turns: (() => Promise<number>)[] = [];
  for (const side of sides) {
    console.error(`  ${side.name}`);
    const count = await warmUp(side, plan);
    turns.push(async () => (await side.ask<number>({ ask: "seconds", count })) / count);
  }
  const samples = await takeTurns(turns, plan.rounds);
  for (const side of sides) side.close();
  return samples;
}
