import { EMPTY } from "../../core/arrays.js";
import { withRow } from "../../core/row.js";
import { Cells } from "../../features/cells.js";
import type { Encoder } from "../../features/encoder.js";
import { Bins } from "../../trees/bins.js";
import { Random } from "../../trees/random.js";
import type { Penalties } from "../../trees/split.js";
import { growTree, type Sample } from "../../trees/tree.js";
import { Window } from "../../trees/window.js";
import type { Fields } from "../bandit/side.js";

/** A line of a log, with its actions as numbers from 0 that mean the same on every line. */
export interface ForestLine {
  readonly x: Fields;
  readonly offered: Int32Array;
  readonly taken: number;
  readonly reward: number;
}

const TREES = 100;
const LEAVES = 128;
/** The share of the lines, and of the fields, that one tree sees. */
const SHARE = 0.6;
const PENALTIES: Penalties = { ridge: 1, leastHessian: 1, categoryRidge: 10 };
/** A leaf that holds n rewards of an action has a vote of n / (n + DOUBT) on it. */
const DOUBT = 0.5;
/** The vote that each tree gives to the action's mean reward, which decides where no leaf knows the action. */
const MEAN_VOTE = 0.02;

function binned(lines: readonly ForestLine[], encoder: Encoder): Pick<Sample, "table" | "width" | "bins"> {
  const [window, cells] = [new Window(lines.length), new Cells()];
  const outcome = { target: 0, weight: 1, steady: EMPTY, count: 0 };
  for (const { x } of lines) withRow(x, (row) => window.push(cells.read(row, encoder), outcome));
  const width = window.columns.length;
  const table = new Uint8Array(lines.length * width);
  const bins = window.columns.map((column, field) => {
    const own = Bins.of(column, lines.length, 0.5);
    for (let i = 0; i < lines.length; i++) table[i * width + field] = own.binAt(column, i);
    return own;
  });
  return { table, width, bins };
}

/**
 * For each line, the reward of each offered action by a random forest, out of bag: only the trees that did not see the
 * line have a vote. One tree serves all actions. Its splits follow the rewards under a random sign for each action, so
 * that some trees find where all actions do well, and others where one gains what another loses.
 *
 * @see Breiman (2001), Random Forests; Iosipoi and Vakhrushev (2022), SketchBoost
 */
export function forestRewards(lines: readonly ForestLine[], actions: number, encoder: Encoder): Float64Array[] {
  const context = binned(lines, encoder);
  const random = new Random(1);
  const [sums, votes] = [0, 1].map(() => lines.map(({ offered }) => new Float64Array(offered.length)));
  const pairs = new Float64Array(2 * lines.length).fill(1);
  const [leafSums, leafVotes] = [0, 1].map(() => new Float64Array(LEAVES * actions));
  for (let tree = 0; tree < TREES; tree++) {
    const rows = random.subset(lines.length, SHARE);
    const means = meanRewards(lines, rows, actions);
    const signs = means.map(() => (random.next() < 0.5 ? 1 : -1));
    for (const i of rows) pairs[2 * i] = signs[lines[i].taken] * (lines[i].reward - means[lines[i].taken]);
    const fields = [...random.subset(context.width, SHARE)];
    const leafOf =
      fields.length > 0
        ? growTree({ ...context, pairs, rows, fields }, PENALTIES, LEAVES, random).leafOf
        : new Int32Array(lines.length);
    leafSums.fill(0);
    leafVotes.fill(0);
    for (const i of rows) {
      leafSums[leafOf[i] * actions + lines[i].taken] += lines[i].reward;
      leafVotes[leafOf[i] * actions + lines[i].taken]++;
    }
    for (let k = 0; k < leafSums.length; k++) {
      const count = leafVotes[k];
      leafSums[k] = leafSums[k] / (count + DOUBT) + MEAN_VOTE * means[k % actions];
      leafVotes[k] = count / (count + DOUBT) + MEAN_VOTE;
    }
    for (let i = 0, seen = 0; i < lines.length; i++) {
      if (rows[seen] === i) seen++;
      else vote(sums[i], votes[i], lines[i].offered, leafOf[i] * actions, leafSums, leafVotes);
    }
  }
  return sums.map((sum, i) => sum.map((part, a) => part / votes[i][a] || 0));
}

function vote(
  sums: Float64Array,
  votes: Float64Array,
  offered: Int32Array,
  leaf: number,
  leafSums: Float64Array,
  leafVotes: Float64Array,
): void {
  for (let a = 0; a < offered.length; a++) {
    sums[a] += leafSums[leaf + offered[a]];
    votes[a] += leafVotes[leaf + offered[a]];
  }
}

/** Each action's mean over these lines, with one more reward at the mean of all. */
function meanRewards(lines: readonly ForestLine[], rows: Int32Array, actions: number): Float64Array {
  const usual = rows.reduce((sum, i) => sum + lines[i].reward / rows.length, 0);
  const [sums, counts] = [usual, 1].map((start) => new Float64Array(actions).fill(start));
  for (const i of rows) {
    sums[lines[i].taken] += lines[i].reward;
    counts[lines[i].taken]++;
  }
  return sums.map((sum, action) => sum / counts[action]);
}
