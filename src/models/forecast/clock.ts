import { after, fixedStep, HOUR, SECOND, type Step, stepsBetween } from "./calendar.js";
import { type ForecasterOptions, parseStep } from "./options.js";
import { Zone } from "./zone.js";

/** The milliseconds in one unit of a number that looks like a Unix time after 1973, or else 0. */
function unixUnit(time: number): number {
  if (time >= 1e11 && time < 1e13) return 1;
  return time >= 1e8 && time < 1e10 ? SECOND : 0;
}

/** Turns the user's times into those of the grid, and back. The first time settles what they all mean. */
export class Clock {
  /** Whether the times tell the day and the hour, or are plain numbers. */
  readonly isClock: boolean;
  readonly given: Step | undefined;
  /** The grid's units in one of the user's. */
  readonly unit: number;
  private readonly zone: Zone | undefined;

  constructor(
    readonly first: number,
    readonly isDate: boolean,
    { step, timeZone }: ForecasterOptions,
  ) {
    const unit = isDate ? 1 : unixUnit(first);
    this.isClock = unit > 0 || typeof step === "string";
    this.unit = unit || 1;
    this.zone = this.isClock && timeZone !== undefined ? Zone.named(timeZone) : undefined;
    if (step !== undefined) this.given = typeof step === "string" ? parseStep(step) : fixedStep(step * this.unit);
  }

  wall(time: number): number {
    return this.zone ? this.zone.wall(time * this.unit) : time * this.unit;
  }

  instant(wall: number): number {
    return (this.zone ? this.zone.instant(wall) : wall) / this.unit;
  }

  /** The `count` times after the latest row, and how many steps each is after the grid's `latest`. */
  next(step: Step, latest: number, last: number, count: number): { times: number[]; aheads: number[] } {
    const { zone, unit } = this;
    const counts = Array.from({ length: count }, (_, i) => i + 1);
    if (zone === undefined || step.size > HOUR || step.open.length > 0) {
      const times = counts.map((ahead) => this.instant(after(step, latest, ahead)));
      // 0.1 + 0.2 is to be 0.3.
      return { times: times.map((time) => (time % 1 === 0 ? time : Number(time.toPrecision(15)))), aheads: counts };
    }
    // Short steps run on evenly while the wall clock jumps.
    const times = counts.map((ahead) => last + (ahead * step.size) / unit);
    return { times, aheads: times.map((time) => Math.max(1, stepsBetween(step, latest, this.wall(time)))) };
  }
}
