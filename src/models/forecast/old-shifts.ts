/** Finds in hindsight the level shifts that were too small, or came too early, to be seen as they came. */
import type { History } from "./history.js";

/** A shift is a jump of this many times the median one. At 5, real seasons lose some of their steps. */
const FAR = 8;
/** A shift lasts at least so many steps, in whole cycles. A shorter dip may be a holiday, which belongs to the year. */
const LASTING = 12;

function median(values: readonly number[]): number {
  const sorted = Float64Array.from(values).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * Restates a history that reaches back to step 0 as if its level had never jumped, so that no season repeats the jump.
 * A jump is a change from one step to the next, less the usual one at that phase of the `cycle`.
 */
export function removeShifts(history: History, now: number, cycle: number): void {
  const span = cycle * Math.ceil(LASTING / cycle);
  if (now < 3 * cycle) return;
  const changes = Array.from({ length: now + 1 }, (_, step) => history.at(step) - history.at(step - 1));
  const jumps = changes.map((change, step) => {
    const others = [-1, 1, -2, 2, -3, 3].map((side) => step + side * cycle).filter((at) => at > 0 && at <= now);
    return change - median(others.slice(0, 4).map((at) => changes[at]));
  });
  const far = FAR * median(jumps.map(Math.abs));
  for (let step = span; far > 0 && step + span <= now + 1; step++) {
    const jump = jumps[step];
    if (Math.abs(jump) <= far) continue;
    const moved = (history.sum(step, step + span - 1) - history.sum(step - span, step - 1)) / span;
    const isSpike = Math.min(jumps[step - 1] / jump, jumps[step + 1] / jump) < -0.5;
    if (isSpike || !(moved / jump > 0.5)) continue;
    for (let past = 0; past < step; past++) history.set(past, history.at(past) + jump);
  }
}
