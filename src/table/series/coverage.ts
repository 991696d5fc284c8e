/** How far rows reach within their steps, which tells a step that the files have only a part of. */
import { EMPTY } from "../../core/arrays.js";
import { type Fields, number, numbers, optional, type Stored } from "../../core/fields.js";
import { after, DAY, type Step } from "../../models/forecast/calendar.js";
import { startOf } from "./step-grid.js";

/** The last step is judged by so many before it, and the first by so many after it. */
const REMEMBERED = 100;
export const FIRST_STEPS = 32;

/** The times of a step's first and last rows. */
type Reach = readonly [first: number, last: number];

function reachesOf(times: readonly number[], stepOf: (time: number) => number): Reach[] {
  const reaches = new Map<number, Reach>();
  for (const time of times) {
    const start = stepOf(time);
    reaches.set(start, [reaches.get(start)?.[0] ?? time, time]);
  }
  return [...reaches.values()];
}

/** The time without a row at the start of a step, and at its end. In a week or a month, a day with a row is covered. */
function marginsOf(step: Step, [first, last]: Reach): [head: number, tail: number] {
  const start = startOf(step, first);
  const end = after(step, start, 1);
  if (step.size <= DAY) return [first - start, end - last];
  return [DAY * Math.floor(first / DAY) - start, end - DAY * Math.floor(last / DAY) - DAY];
}

/**
 * Whether the first of the steps has an unusually wide margin: past the 90th percentile of the others by more than that
 * is past their median. So a few early closings do not widen what is usual.
 */
function isCutShort(step: Step, side: 0 | 1, reaches: readonly Reach[]): boolean {
  const [margin, ...others] = reaches.map((reach) => marginsOf(step, reach)[side]);
  const known = Float64Array.from(others).sort();
  const at = (share: number): number => known[Math.floor(share * known.length)];
  const alone = step.size > DAY ? 0 : Number.POSITIVE_INFINITY;
  return margin - step.size / 50 > (known.length > 0 ? 2 * at(0.9) - at(0.5) : alone);
}

export class Coverage implements Stored {
  /** The times of the first and last rows in each of the latest steps, rising. */
  times: Float64Array = EMPTY;
  /** The start of the very first step, if its rows began unusually late. */
  lateStart: number | undefined = undefined;

  fields(): Fields<Coverage> {
    return { times: numbers("any"), lateStart: optional(number()) };
  }

  /** Takes in more rows' times. Returns the starts of the steps that have rows, as far back as they are known. */
  add(more: readonly number[], stepOf: (time: number) => number): number[] {
    const reaches = reachesOf([...Float64Array.from([...this.times, ...more]).sort()], stepOf);
    this.times = Float64Array.from(new Set(reaches.slice(-REMEMBERED - 1).flat()));
    return reaches.map(([first]) => stepOf(first));
  }

  /** `times` are all that there have been, rising. */
  judgeStart(step: Step, times: readonly number[]): void {
    const reaches = reachesOf(times, (time) => startOf(step, time)).slice(0, FIRST_STEPS + 1);
    this.lateStart = reaches.length > 0 && isCutShort(step, 0, reaches) ? startOf(step, times[0]) : undefined;
  }

  /** The starts of the first step if its rows begin unusually late, and of the last if they end unusually early. */
  partialSteps(step: Step): number[] {
    const reaches = reachesOf([...this.times], (time) => startOf(step, time)).reverse();
    const last = reaches.length > 0 && isCutShort(step, 1, reaches) ? [startOf(step, reaches[0][0])] : [];
    return [...new Set([...(this.lateStart === undefined ? [] : [this.lateStart]), ...last])];
  }
}
