import { checkNumber, refuse, SHARE } from "../../core/check.js";
import { InputError, quote } from "../../core/errors.js";
import { type Action, idOf, plainFields } from "../bandit/actions.js";
import { Bandit } from "../bandit/bandit.js";
import { contextOf, type Line } from "./lines.js";

/** One for each action in the list's order, or by the actions' IDs. */
export type Probabilities = ArrayLike<number> | ReadonlyMap<Action, number> | { readonly [id: string]: number };

/**
 * A way to choose: a bandit as it stands, or a function that gives an action or each action's probability. The
 * function gets the context and the actions as a log has them, with flat names such as "user.age".
 */
export type Policy = Bandit | PolicyFunction;

/** A method's type, so that a function may declare the fields of `x` and the kind of action that it expects. */
type PolicyFunction = {
  choose(x: Record<string, unknown>, actions: readonly Action[]): Action | Probabilities;
}["choose"];

/** Probabilities that were rounded may miss a sum of 1 by this much. */
const SUM_TOLERANCE = 1e-3;

export function checkPolicy(policy: Policy): void {
  if (typeof policy !== "function" && !(policy instanceof Bandit)) refuse("A policy", policy, "a function or a Bandit");
}

function pairsOf(answer: Action | Probabilities, actions: readonly Action[]): (readonly [Action, unknown])[] {
  if (typeof answer === "string" || typeof answer === "number") return [[answer, 1]];
  if (typeof answer !== "object" || answer === null) {
    refuse("A policy's answer", answer, "an action, or the actions' probabilities");
  }
  if (answer instanceof Map) return [...answer];
  if ("id" in answer) return [[answer as Action, 1]];
  if (!Array.isArray(answer) && !ArrayBuffer.isView(answer)) return Object.entries(answer);
  const list = answer as ArrayLike<number>;
  if (list.length !== actions.length) {
    refuse("The number of a policy's probabilities", list.length, `${actions.length}, one for each action`);
  }
  return actions.map((action, a) => [action, list[a]]);
}

/**
 * The policy's probability of each action of a line's offer. If the offer is only a guess, the policy may name other
 * actions, which the log then never tried, and the probabilities add up to less than 1.
 */
export function chancesOf(policy: Policy, line: Line, isGuess: boolean): Float64Array {
  const { actions, places } = line.offer;
  const x = contextOf(line);
  const pairs =
    policy instanceof Bandit
      ? policy
          .predict(x, isGuess && policy.actions.length > 0 ? policy.actions : actions)
          .map(({ action, probability }) => [action, probability] as const)
      : pairsOf(policy(plainFields(x), actions.slice()), actions);
  const chances = new Float64Array(actions.length);
  let total = 0;
  for (const [action, given] of pairs) {
    const chance = checkNumber("A policy's probability", given, SHARE);
    const place = places.get(idOf(action));
    if (place !== undefined) chances[place] += chance;
    else if (chance > 0 && !isGuess) {
      throw new InputError(`The policy chose ${quote(idOf(action))}, which was not offered.`, { code: "not-offered" });
    }
    total += chance;
  }
  if (Math.abs(total - 1) > SUM_TOLERANCE) refuse("The sum of a policy's probabilities", total, "1");
  return chances.map((chance) => chance / total);
}
