/** Finds which part of the week a series has: its weekdays, its opening hours, or both. */
import { DAY, MINUTE, modulo, slotOf, WEEK, WEEKDAYS } from "./calendar.js";

/** A slot is closed if it has at most this share of the rows of the fullest. */
const STRAY = 0.1;
/** What any pattern costs, in nats, beside its own description. */
const DOUBT = 3;

/** For each slot of the week, how often the series passed it, and how often it had a row there. */
interface Tally {
  readonly visits: Float64Array;
  readonly hits: Float64Array;
}

function tally(times: readonly number[], size: number): Tally {
  const slots = WEEK / size;
  const [visits, hits] = [new Float64Array(slots), new Float64Array(slots)];
  const [first, span] = [slotOf(times[0], size), Math.round((Math.max(...times) - times[0]) / size) + 1];
  for (let i = 0; i < slots; i++) visits[modulo(first + i, slots)] = Math.ceil((span - i) / slots);
  for (const slot of new Set(times.map((time) => first + Math.round((time - times[0]) / size)))) {
    hits[modulo(slot, slots)]++;
  }
  return { visits, hits };
}

/** Whether each slot is open, going by the groups that `groupOf` puts them in. A group must be found empty twice. */
function openBy({ visits, hits }: Tally, groups: number, groupOf: (slot: number) => number, least: number): boolean[] {
  const [passed, had] = [new Float64Array(groups), new Float64Array(groups)];
  for (let slot = 0; slot < visits.length; slot++) {
    passed[groupOf(slot)] += visits[slot];
    had[groupOf(slot)] += hits[slot];
  }
  const fullest = had.reduce((most, count) => Math.max(most, count));
  return Array.from(visits, (_, slot) => passed[groupOf(slot)] < least || had[groupOf(slot)] > STRAY * fullest);
}

/** The nats that it takes to say which of `count` slots had a row. */
function codeLength(hits: number, count: number): number {
  let length = Math.log(count + 1);
  for (let i = 1; i <= Math.min(hits, count - hits); i++) length += Math.log((count + 1 - i) / i);
  return length;
}

function costOfRows({ visits, hits }: Tally, open: readonly boolean[]): number {
  const sums = [0, 0, 0, 0];
  for (let slot = 0; slot < open.length; slot++) {
    sums[open[slot] ? 0 : 2] += hits[slot];
    sums[open[slot] ? 1 : 3] += visits[slot];
  }
  return codeLength(sums[0], sums[1]) + (sums[2] > 0 ? codeLength(sums[2], sums[3]) : 0);
}

/** The nats that it takes to say where a cycle of slots opens and closes. */
function costOfPattern(open: readonly boolean[]): number {
  const changes = open.filter((isOpen, slot) => isOpen !== open.at(slot - 1)).length;
  return changes === 0 ? 0 : DOUBT + codeLength(changes, open.length);
}

/**
 * The open slots of the week, or none if all are. Of the patterns that are tried, it takes the one with the minimum
 * description length, so that chance gaps make none.
 *
 * @see Rissanen (1978), Modeling by shortest data description
 */
export function inferHours(times: readonly number[], size: number): number[] {
  const daily = DAY / size;
  if (size < MINUTE || !Number.isInteger(daily)) return [];
  const counts = tally(times, size);
  const dayOf = (slot: number): number => Math.floor(slot / daily);
  const all = Array.from(counts.visits, () => true);
  const hours = openBy(counts, daily, (slot) => slot % daily, 2);
  const days = openBy(counts, 7, dayOf, 2 * daily);
  const business = all.map((_, slot) => WEEKDAYS.includes(dayOf(slot)));
  const slots = openBy(counts, all.length, (slot) => slot, 2);
  const ofHours = costOfPattern(hours.slice(0, daily));
  const ofDays = costOfPattern(days.filter((_, slot) => slot % daily === 0));
  const hasWeekend = counts.hits.some((hits, slot) => hits > 0 && !business[slot]);
  const within = (open: boolean[]): boolean[] => open.map((isOpen, slot) => isOpen && hours[slot]);
  const patterns: [open: boolean[], cost: number][] = [
    [all, 0],
    [hours, ofHours],
    [days, ofDays],
    [within(days), ofDays + ofHours],
    // A weekend is so usual that one is enough.
    [hasWeekend ? all : within(business), 1 + ofHours],
    [slots, costOfPattern(slots)],
  ];
  const costs = patterns.map(([open, cost]) => cost + costOfRows(counts, open));
  const open = patterns[costs.indexOf(Math.min(...costs))][0].flatMap((isOpen, slot) => (isOpen ? [slot] : []));
  return open.length === all.length ? [] : open;
}
