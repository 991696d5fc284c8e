/** Finds in hindsight the spikes and level shifts that were too small, or came too early, to be seen as they came. */
import type { History } from "./history.js";
import { within } from "./ranges.js";

/** A shock is a jump of this many times the median one. At 5, real seasons lose some of their steps. */
const FAR = 8;
/** A shift lasts at least so many steps. A shorter dip may be a holiday, which belongs to the year. */
const LASTING = 12;
/** In so many cycles a spike has too few before it to be judged by. A later one that has passed may be a holiday. */
const UNJUDGED = 2;
/** The median jump of those cycles is taken over at least so many steps. */
const FEWEST = 48;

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
  const meanFrom = (step: number): number => history.sum(step, step + LASTING - 1) / LASTING;
  for (let step = span; far > 0 && step + LASTING <= now + 1; step++) {
    const jump = jumps[step];
    if (Math.abs(jump) <= far) continue;
    const moved = meanFrom(step) - meanFrom(step - span);
    const isSpike = Math.min(jumps[step - 1] / jump, jumps[step + 1] / jump) < -0.5;
    if (isSpike || !(moved / jump > 0.5)) continue;
    for (let past = 0; past < step; past++) history.set(past, history.at(past) + jump);
  }
}

/** Takes out of the first cycles each value that is at odds with its phase in all of the nearest other cycles. */
export function removeSpikes(history: History, observed: History, now: number, cycle: number): void {
  if (now < 2 * cycle) return;
  const isKnown = (step: number): boolean => step >= 0 && step <= now;
  const change = (step: number, lag: number): number => history.at(step) - history.at(step + lag);
  // How far a change lies outside those of both neighbours. At the edge of a shift, one of them shares it.
  const jump = (step: number, lag: number): number => {
    const near = [-1, 1, -2, 2].map((side) => step + side).filter((at) => isKnown(at) && isKnown(at + lag));
    const [own, a, b] = [step, near[0], near[1]].map((at) => change(at, lag));
    return own - within(own, Math.min(a, b), Math.max(a, b));
  };
  const length = Math.min(now - cycle, Math.max(FEWEST, UNJUDGED * cycle));
  const sizes = Array.from({ length }, (_, step) => Math.abs(change(step + 1, cycle) - change(step, cycle)));
  // Steps that repeat exactly give no scale, and would make a spike of every rare sale.
  const far = FAR * median(sizes.filter((size) => size > 0));
  for (let step = 0; step < UNJUDGED * cycle; step++) {
    // A gap is filled from the season, so it repeats the spike and is no witness.
    const isWitness = (lag: number): boolean => isKnown(step + lag) && observed.at(step + lag) === 1;
    const lags = [-cycle, cycle, 2 * cycle, 3 * cycle].filter(isWitness);
    const jumps = lags.map((lag) => jump(step, lag));
    const spike = median(jumps);
    if (lags.length > 1 && Math.abs(spike) > far && jumps.every((one) => one / spike > 0.5))
      history.set(step, history.at(step) - spike);
  }
}
