/** An action that has risen is taken to score this much above both its old self and the usual reward. */
export const RISE = 1;
/** Sets the share of choices that go to checking on actions: about √(2·HAZARD) at most. */
const HAZARD = 2e-4;
/** At these odds an action gets half of the choices, until the filters have caught up with it. */
export const MOST_ODDS = 1;

/**
 * The odds that an action has become the best while nobody looked. They grow while it is idle, and each of its rewards
 * multiplies them by a likelihood ratio. It is shown at least that often. So a neglected action is checked now and
 * then, and a few good rewards in a row bring it back, where the filters alone would need hundreds.
 *
 *     odds += idle · HAZARD · information / actions²
 *
 * The hazard is set so that checking costs the same whatever the number of actions, and however little a reward tells.
 *
 * @see Shiryaev (1963), On Optimum Methods in Quickest Detection Problems
 */
export function oddsAfter(odds: number, idle: number, actions: number, information: number): number {
  return Math.min(odds + (idle * HAZARD * information) / (actions * actions), MOST_ODDS);
}

/**
 * Forced exploration: the odds for an action that has had no reward yet, 1 / (n·√t) among n actions after t rewards.
 * Its worth may lie beyond anything that the others have shown, as when each action pays a fixed amount.
 */
export function untriedOdds(actions: number, rewards: number): number {
  return 1 / (actions * Math.sqrt(rewards + 1));
}
