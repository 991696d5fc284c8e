import { plural } from "../../core/words.js";
import type { Estimates } from "./estimate.js";
import type { Weighing } from "./weigh.js";

/** How a policy compares with what ran. */
export interface Verdict {
  /** "better" or "worse" if the lead's interval leaves out 0. */
  readonly verdict: "better" | "worse" | "cannot tell";
  /** If the log cannot tell: why, in a sentence or two. */
  readonly note?: string;
  /** If the log cannot tell: a log that probably would, were the lead as it is estimated. */
  readonly needs?: { readonly epsilon: number; readonly rows: number };
}

/** A study finds a real difference four times in five if that is so many standard errors past the interval's end. */
const POWER = 0.84;
/** Beyond this share of uniform choices, a longer log is advised instead. */
const MOST_EPSILON = 0.5;
/** A lead below this share of the rewards' deviation is none that a log could be planned for. */
const NEGLIGIBLE = 1e-3;

/** Rounded up to two significant digits. */
function roundedUp(value: number): number {
  const unit = 10 ** (Math.floor(Math.log10(value)) - 1);
  return Number((Math.ceil(value / unit) * unit).toPrecision(2));
}

/**
 * With N uniform draws of each action, Bernstein's inequality puts the lead within s·√(V/N) + s²/(3N) of the truth,
 * where s is in standard errors, and V is the reward model's mean squared error times the policy's departure. The N at
 * which that is the estimated lead needs epsilon · rows = N · the number of actions.
 */
function needsOf(log: Weighing, lead: number, z: number): Verdict["needs"] {
  const { rewards, ofAction, departure, offered, heaviest } = log;
  const count = rewards.length;
  const error = rewards.reduce((sum, reward, i) => sum + (reward - ofAction[i]) ** 2, 0) / count;
  if (departure === 0 || !(Math.abs(lead) > NEGLIGIBLE * Math.sqrt(error))) return undefined;
  const [spread, skew] = [(z + POWER) * Math.sqrt(error * departure), (z + POWER) ** 2 / 3];
  const draws = ((spread + Math.sqrt(spread * spread + 4 * skew * Math.abs(lead))) / (2 * lead)) ** 2;
  // This log has about count / heaviest draws, and they were not enough.
  const explored = offered * Math.max(draws, (2 * count) / Math.max(heaviest, offered));
  const epsilon = Math.min(roundedUp(explored / count), MOST_EPSILON);
  return { epsilon, rows: epsilon * count >= explored ? count : roundedUp(explored / epsilon) };
}

export function verdictOf(log: Weighing, { lead, fits }: Estimates, z: number): Verdict {
  if (lead.lower > 0) return { verdict: "better" };
  if (lead.upper < 0) return { verdict: "worse" };
  const verdict = "cannot tell";
  if (!fits) {
    const note =
      "The log's actions do not come as often as its probabilities say. " +
      "Check that each is the chance of the action that was taken, and that no lines were left out.";
    return { verdict, note };
  }
  const needs = needsOf(log, lead.reward, z);
  const doubt = "The log cannot tell whether the policy is better than what ran.";
  if (needs === undefined) return { verdict, note: `${doubt} It shows no difference between them.` };
  const note = `${doubt} One of ${plural(needs.rows, "row")} with an epsilon of ${needs.epsilon} probably would.`;
  return { verdict, note, needs };
}
