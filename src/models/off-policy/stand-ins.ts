import type { Bandit } from "../bandit/bandit.js";
import { withLesson } from "../bandit/lessons.js";
import { crossFit, shuffled } from "./cross-fit.js";
import { contextOf, type Line } from "./lines.js";

/** A stand-in has learned at least three quarters of what the bandit has. */
const FOLDS = 4;

function hasLearnedStart({ history: { count, checksum } }: Bandit, lines: readonly Line[]): boolean {
  if (count > lines.length) return false;
  const add = (sum: number, line: Line): number =>
    withLesson(sum, contextOf(line), line.offer.candidates[line.taken].id, line.reward);
  return lines.slice(0, count).reduce(add, 0) === checksum;
}

/**
 * A bandit that has learned a line leans to its action if it paid, and so seems better than it is, even on noise. If
 * its lessons are a log's first lines, this gives for each what `ask` gets from a bandit like it that has learned most
 * of the others. Otherwise it gives nothing.
 */
export function askStandIns<Answer>(
  bandit: Bandit,
  lines: readonly Line[],
  ask: (standIn: Bandit, line: number) => Answer,
): Map<number, Answer> {
  const order = shuffled(hasLearnedStart(bandit, lines) ? bandit.history.count : 0);
  if (order.length === 0) return new Map();
  const answers = crossFit(order.length, FOLDS, {
    create: () => bandit.blank(),
    predict: (standIn, n) => ask(standIn, order[n]),
    learn(standIn, n) {
      const line = lines[order[n]];
      standIn.learn({ x: contextOf(line), action: line.offer.actions[line.taken] }, line.reward);
    },
  });
  return new Map(order.map((line, n) => [line, answers[n]]));
}
