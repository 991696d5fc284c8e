import { refuse } from "../../core/check.js";
import { setting } from "../../core/phrase.js";
import { DAY, SECOND } from "./calendar.js";

const MOST_DAYS = 4096;
/** The farthest that a Date reaches. */
const LAST_INSTANT = 8.64e15;

/** Engines read three letters by an old list, in which BST is Bangladesh and EST has no summer time. */
export const isAbbreviation = (name: string): boolean => /^(?!UTC|GMT|[CEMW]ET)[a-z]{3}$/i.test(name);

/** A time zone's wall clock. */
export class Zone {
  /** A formatter is slow to make and to use, so series share their zones, and zones keep each day's offset. */
  private static readonly known: Map<string, Zone> = new Map();
  private readonly midnights: Map<number, number> = new Map();

  private constructor(private readonly format: Intl.DateTimeFormat) {}

  static named(timeZone: string): Zone {
    try {
      if (isAbbreviation(timeZone)) throw new RangeError();
      const zone =
        Zone.known.get(timeZone) ??
        new Zone(new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" }));
      Zone.known.set(timeZone, zone);
      return zone;
    } catch {
      return refuse(setting("timeZone"), timeZone, 'the name of a time zone, such as "Europe/Paris"');
    }
  }

  /** What the wall clock reads at an instant. */
  wall(instant: number): number {
    const day = Math.floor(instant / DAY);
    const offset = this.offsetOn(day);
    return instant + (offset === this.offsetOn(day + 1) ? offset : this.offsetAt(instant));
  }

  /** When the wall clock reads `wall`: the first time if it does twice, and an hour on if it skips it. */
  instant(wall: number): number {
    const [before, later] = [wall - DAY, wall + DAY].map((near) => wall - (this.wall(near) - near));
    return this.wall(before) !== wall && this.wall(later) === wall ? later : before;
  }

  private offsetOn(day: number): number {
    const offset = this.midnights.get(day) ?? this.offsetAt(day * DAY);
    if (this.midnights.size === MOST_DAYS) this.midnights.clear();
    this.midnights.set(day, offset);
    return offset;
  }

  private offsetAt(instant: number): number {
    const text = this.format.format(Math.max(-LAST_INSTANT, Math.min(LAST_INSTANT, instant)));
    const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT([-+−])(\d+):(\d+)(?::(\d+))?/.exec(text) ?? [];
    return (sign === "+" ? SECOND : -SECOND) * (3600 * Number(hours) + 60 * Number(minutes) + Number(seconds));
  }
}
