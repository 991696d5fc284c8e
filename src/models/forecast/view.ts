import { type Fields, number, part, parts, type Stored } from "../../core/fields.js";
import { History } from "./history.js";
import { removeShifts, removeSpikes } from "./old-shocks.js";
import { Profile } from "./profile.js";
import type { Rescaling } from "./shift-scale.js";
import { plausibility } from "./shocks.js";
import { SMOOTHERS, Smoothers } from "./smoothers.js";

/** A season with fewer phases has no neighbours that are alike. */
const SMOOTH_FROM = 12;

/** Zeros make a season so deep on the scale of the root that its forecasts are held to this many times the peak. */
const FARTHEST = 2;

/** Holt-Winters' γ for a season that changes, and for one that stays. */
const [QUICK, STEADY] = [0.35, 0.08];

/** For each season a quick profile, a smooth one and, last, a steady one, on which the next season builds. */
function profilesFor(seasons: readonly number[]): Profile[] {
  const profiles: Profile[] = [];
  let parent: Profile | undefined;
  for (const period of seasons) {
    const alone = parent === undefined || period % parent.period === 0;
    if (alone) profiles.push(new Profile({ period, rate: QUICK }));
    if (period >= SMOOTH_FROM) {
      profiles.push(new Profile({ period, rate: STEADY, width: Math.ceil(period / 24), parent }));
    }
    parent = new Profile({ period, rate: STEADY, parent });
    profiles.push(parent);
  }
  return profiles;
}

function eighthPower(value: number): number {
  const fourth = value * value * (value * value);
  return fourth * fourth * Math.sign(value);
}

/** A forecast from the scale of the root. Growth goes on along its tangent: compounded, one steep rise would explode. */
function unrooted(level: number, change: number, shape: number): number {
  if (level * change <= 0) return eighthPower(level + change + shape);
  return eighthPower(level + shape) * (1 + (8 * change) / level);
}

/**
 * The series on one scale, with its simple forecasts: every smoother, with no season and under every profile.
 * On the scale of the eighth root, sums are nearly products and means nearly medians, as with logarithms, but 0 is a
 * value like any other. So the two views hold additive and multiplicative Holt-Winters.
 */
export class View implements Stored {
  history: History;
  profiles: Profile[];
  /** One set for each profile, and a last one for none. */
  smoothers: Smoothers[];
  /** For each set, how many of the seasons it needs. */
  readonly needs: readonly number[];
  peak = 0;

  constructor(
    private readonly rooted: boolean,
    seasons: readonly number[],
    capacity: number,
  ) {
    this.history = new History(capacity);
    this.profiles = profilesFor(seasons);
    this.smoothers = Array.from({ length: this.profiles.length + 1 }, () => new Smoothers());
    this.needs = [...this.profiles.map(({ period }) => seasons.indexOf(period) + 1), 0];
  }

  fields(): Fields<View> {
    return { history: part(), profiles: parts(), smoothers: parts(), peak: number() };
  }

  get forecasts(): number {
    return this.smoothers.length * SMOOTHERS;
  }

  shapeAt(set: number, step: number): number {
    return set < this.profiles.length ? this.profiles[set].at(step) : 0;
  }

  /** A past value less a profile. */
  adjustedAt(set: number, step: number): number {
    return this.history.at(step) - this.shapeAt(set, step);
  }

  update(now: number, raw: number, observed: History, kept: number): void {
    const value = this.scaled(raw);
    const { history, profiles, smoothers } = this;
    history.set(now, this.scaled(kept));
    this.peak = Math.max(this.peak, Math.abs(raw));
    for (let set = 0; set < smoothers.length; set++) smoothers[set].update(value - this.shapeAt(set, now));
    for (const profile of profiles) profile.update(history, observed, now);
  }

  /** Each view measures a shift on its own scale, so the season keeps its size in one and its share in the other. */
  rebase(from: number, to: number): void {
    const shift = this.scaled(to) - this.scaled(from);
    this.history.add(shift);
    for (const profile of this.profiles) profile.total += profile.size * shift;
    for (const smoothers of this.smoothers) smoothers.rebase(shift, plausibility(from, to) === 0);
  }

  /** Gives the seasons the size that the last shift has turned out to leave them. */
  rescale({ pivot, factor, assumed }: Rescaling): void {
    // On the scale of the root, `rebase` multiplied them by the ratio over its root.
    const rest = this.rooted ? (factor * this.scaled(assumed)) / assumed : factor;
    for (const one of [this.history, ...this.profiles, ...this.smoothers]) one.stretch(this.scaled(pivot), rest);
  }

  /** Puts another value in the history for the latest step, or for an earlier one if a refit follows. */
  replace(step: number, raw: number): void {
    const change = this.scaled(raw) - this.history.at(step);
    this.history.set(step, this.scaled(raw));
    for (const profile of this.profiles) profile.total += change;
  }

  /** Takes in a second value of the latest step. */
  amend(now: number, raw: number): void {
    for (const [set, smoothers] of this.smoothers.entries()) smoothers.amend(this.scaled(raw) - this.shapeAt(set, now));
  }

  /** Reads a young series again from its start, now that more is known of its seasons. */
  refit(now: number, observed: History): void {
    removeSpikes(this.history, observed, now, this.profiles[0].size);
    removeShifts(this.history, now, this.profiles[0].size);
    for (const [set, profile] of this.profiles.entries()) {
      profile.refit(this.history, observed, now);
      const smoothers = this.smoothers[set];
      smoothers.reset();
      for (let step = 0; step <= now; step++) smoothers.update(this.adjustedAt(set, step));
    }
  }

  /** Writes the forecasts of the step `target` from position `at` on, of the sets that need at most `seasons`. */
  forecast(target: number, reach: Float64Array, seasons: number, into: Float64Array, at: number): void {
    const most = FARTHEST * this.peak;
    for (let set = 0; set < this.smoothers.length; set++) {
      if (this.needs[set] > seasons) continue;
      const { levels, trends } = this.smoothers[set];
      const shape = this.shapeAt(set, target);
      for (let i = 0; i < SMOOTHERS; i++) {
        const change = reach[i] * trends[i];
        into[at + set * SMOOTHERS + i] = this.rooted
          ? Math.max(-most, Math.min(most, unrooted(levels[i], change, shape)))
          : levels[i] + change + shape;
      }
    }
  }

  private scaled(raw: number): number {
    return this.rooted ? Math.sign(raw) * Math.sqrt(Math.sqrt(Math.sqrt(Math.abs(raw)))) : raw;
  }
}
