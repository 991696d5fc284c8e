import { quote } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import { plural } from "../../core/words.js";
import { plainNumber } from "../cells/numbers.js";
import type { Notes, TableNote } from "../notes.js";
import { list } from "../problems.js";
import type { Schema } from "../schema.js";

/** Fewer different values than this are codes, among which none is far. */
const LEAST_DISTINCT = 8;
const LEAST_REPEATS = 3;
/** So many different values at each end may be far from the rest, as -999 and -9999 are. */
const MOST_FAR = 3;
/** Amounts have long tails of their own, so a high value must lie this many ranges above the rest. */
const HIGH_RANGES = 3;
/** -1 and -2 are as often real as not, and do little harm. */
const HIGHEST_NEGATIVE = -7;

/** The lowest different values so far, in order, and how often each came. */
class Lowest {
  readonly values: number[] = [];
  readonly counts: number[] = [];
  private bound = Number.POSITIVE_INFINITY;

  add(value: number): void {
    if (!(value <= this.bound)) return;
    const { values, counts } = this;
    let at = 0;
    while (values[at] < value) at++;
    if (values[at] !== value) {
      values.splice(at, 0, value);
      counts.splice(at, 0, 0);
    }
    counts[at]++;
    if (values.length <= LEAST_DISTINCT + 2 * MOST_FAR) return;
    values.pop();
    counts.pop();
    this.bound = values[values.length - 1];
  }

  /** Those of the first `count` that repeat. */
  repeated(count: number): number[] {
    return this.values.slice(0, count).filter((_, i) => this.counts[i] >= LEAST_REPEATS);
  }
}

/** The ends of a column of numbers, in constant memory. */
export class Extremes {
  private readonly low = new Lowest();
  private readonly negatedHigh = new Lowest();

  add(value: number): void {
    this.low.add(value);
    this.negatedHigh.add(-value);
  }

  /**
   * The values that seem to stand for a missing one: those that repeat exactly, and lie further from the rest than the
   * rest spread. Below amounts that are never negative, any gap of a tenth of their range will do.
   */
  sentinels(): number[] {
    const [lows, highs] = [this.low.values, this.negatedHigh.values.map((value) => -value)];
    const found = new Set<number>();
    for (let below = 0; below <= MOST_FAR; below++) {
      for (let above = 0; above <= MOST_FAR && below + above + LEAST_DISTINCT <= lows.length; above++) {
        const [least, most] = [lows[below], highs[above]];
        const [low, high, range] = [lows[below - 1], highs[above - 1], most - least];
        const isLowFar = low <= HIGHEST_NEGATIVE && least - low > (least >= 0 ? 0.1 : 1) * range;
        const isHighFar = high > 0 && high - most > HIGH_RANGES * range;
        if ((below > 0 && !isLowFar) || (above > 0 && !isHighFar)) continue;
        for (const value of this.low.repeated(below)) found.add(value);
        for (const value of this.negatedHigh.repeated(above)) found.add(-value);
      }
    }
    return [...found];
  }
}

function noteOn(code: string, names: readonly string[]): TableNote {
  const where =
    names.length === 1 ? `Column ${quote(names[0])} holds` : `${plural(names.length, "column")} (${list(names)}) hold`;
  const message = phrase`${where} ${code} again and again, far from the other values. If it stands for a missing value, use ${setting("missing", [code])}.`;
  return { code: "sentinel", phrase: message, field: names.length === 1 ? names[0] : undefined };
}

const numberIn = (cell: string): number => plainNumber(cell.replace(",", "."));

/** Points out codes such as -999 among the sampled values of columns of numbers, with one note for each code. */
export function noteSentinels(columns: ReadonlyMap<string, readonly string[]>, notes: Notes): void {
  const found = new Map<string, string[]>();
  for (const [name, cells] of columns) {
    const [values, extremes] = [cells.map(numberIn), new Extremes()];
    for (const value of values) extremes.add(value);
    for (const value of extremes.sentinels()) {
      const code = cells[values.indexOf(value)].replace(/[.,]00?$/, "");
      found.set(code, [...(found.get(code) ?? []), name]);
    }
  }
  for (const [code, names] of found) {
    const { phrase: message, field } = noteOn(code, names);
    notes.add("sentinel", message, field);
  }
}

/** The notes on a whole target, whose codes may be too rare to show in the sample. None repeats one that was `said`. */
export function targetSentinels(
  { target, decimal }: Schema,
  extremes: Extremes,
  said: readonly TableNote[],
): TableNote[] {
  const settings = said.flatMap((note) => (note.code === "sentinel" ? note.phrase : []));
  const told = settings.flatMap((part) => (typeof part === "string" ? [] : numberIn(String(part.value))));
  const fresh = extremes.sentinels().filter((value) => !told.includes(value));
  return fresh.map((value) => noteOn(String(value).replace(".", decimal ?? "."), [target as string]));
}
