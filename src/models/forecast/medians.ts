import { MAX_MAGNITUDE } from "../../core/check.js";
import { type Fields, number, part, parts, type Stored } from "../../core/fields.js";
import { Bank, type Baseline } from "./bank.js";
import { Floor } from "./floor.js";
import { Grain } from "./grain.js";
import { Indicators } from "./indicators.js";
import { Lead } from "./lead.js";
import { beyond, bracket } from "./lead-times.js";
import { between, within } from "./ranges.js";
import { ShiftScale } from "./shift-scale.js";
import { plausibility } from "./shocks.js";
import { trendReach } from "./smoothers.js";

/** The regression's inputs are winsorized at this many expected errors. */
const LARGEST_SIGNAL = 30;

/** The first value of a shift, which was held back, and what had been expected of it. */
export interface Held {
  readonly value: number;
  readonly forecast: number;
}

/** The median at every lead time: a blend of the bank's forecasts, corrected by regression, and held up by the floor. */
export class Medians implements Stored {
  indicators: Indicators;
  bank: Bank;
  floor: Floor;
  leads: Lead[];
  grain: Grain = new Grain();
  scale: ShiftScale = new ShiftScale();
  /** The lowest value, if that is below 0. */
  lowest = 0;
  private readonly season: number;
  private readonly even: Float64Array;
  private readonly simple: Float64Array;
  private readonly reach: Float64Array = trendReach(1);
  /** The regression's input: the bank's signals, a constant, and the indicators' signals. */
  private x: Float64Array = new Float64Array(0);

  constructor(
    private readonly times: readonly number[],
    seasons: readonly number[],
    baseline: Baseline | undefined,
  ) {
    const [horizon, period] = [times[times.length - 1], seasons[0] ?? 1];
    this.season = Math.round(period);
    this.indicators = new Indicators(horizon);
    this.bank = new Bank(seasons, baseline);
    this.floor = new Floor(this.season, horizon);
    this.leads = times.map((ahead) => new Lead(ahead, this.bank, this.floor, period));
    this.even = new Float64Array(this.bank.forecasts).fill(1);
    this.simple = new Float64Array(this.bank.forecasts);
    this.makeRoom();
  }

  fields(): Fields<Medians> {
    const leads = parts<Lead>();
    return {
      ...{ indicators: part(), bank: part(), floor: part(), grain: part(), scale: part(), lowest: number() },
      // The indicators say how many weights each lead time has.
      leads: { ...leads, read: (state, name) => leads.read(state, name, this.makeRoom()) },
    };
  }

  restored(): void {
    this.weigh();
  }

  /** Nothing is negative until a value has been. */
  get least(): number {
    return this.lowest < 0 ? -MAX_MAGNITUDE : 0;
  }

  /** The median of the step that is `ahead` after the latest. */
  at(ahead: number): number {
    const { simple, x } = this;
    const [j, i, place] = bracket(this.times, ahead);
    const [near, far] = [this.leads[j], this.leads[i]];
    const target = this.bank.now + ahead;
    if (far.ahead === ahead) return far.issued(target);
    // Whole seasons ahead, a forecast with no season does as well as one with it. That says nothing of the steps between.
    const [isNearWhole, isFarWhole] = [near.ahead % this.season === 0, far.ahead % this.season === 0];
    const share = isNearWhole === isFarWhole ? place : Number(isNearWhole);
    // Far past the last lead time, trends stop and the correction fades.
    this.forecastSimply(ahead, trendReach(Math.min(ahead, 2 * far.ahead), this.reach));
    const base = between(near.blend.mix(simple), far.blend.mix(simple), share);
    const scale = between(near.size * near.errors.factorAt(target), far.size * far.errors.factorAt(target), place);
    this.signal(ahead, base, scale, Math.min(near.seasons, far.seasons));
    const correction = between(near.correction(x), far.correction(x), share) / beyond(ahead, far.ahead);
    return this.floor.hold(Math.max(this.least, base + scale * correction), target);
  }

  /** Restates the past after a level shift. One that ends an outage has no first value that was `held` back. */
  rebase(from: number, to: number, held: Held | undefined): void {
    const { bank, floor, season } = this;
    const isUndone = this.scale.isUndoneBy(bank.now, to - from);
    this.scale.close();
    bank.rebase(Math.max(this.least, from), to);
    if (held === undefined || isUndone) {
      // The days of an outage, or of a shift that did not last, are nothing to repeat.
      for (let step = bank.now + 1; step <= bank.now + season; step++) {
        floor.remember(step, step, Math.max(this.least, bank.seasonAgo(step)));
      }
    }
    if (held === undefined) return;
    floor.remember(bank.now, bank.now, held.value);
    // What the blends know of earlier outages is of use in this one.
    if (plausibility(from, to) === 0) return;
    for (const lead of this.leads) lead.blend.loosen();
    floor.since = bank.now + 1;
    this.scale.open(from, to, bank.now + season);
    this.chooseScale(bank.now, held.value, held.forecast + to - from);
    bank.admit(bank.now, held.value);
  }

  /** Lets a value tell whether a recent shift multiplied the seasons. True if that has restated the past. */
  chooseScale(step: number, value: number, expected: number): boolean {
    const rescaling = this.scale.choose(step, value, expected, this.leads[0].size);
    if (rescaling !== undefined) this.bank.rescale(rescaling);
    return rescaling !== undefined;
  }

  /** Scores the forecasts that were made of the step `now`. `cleaned` is the value with a shock held back, and `kept` its phase's. */
  settle(now: number, value: number, cleaned: number, kept: number): void {
    for (const lead of this.leads) {
      const scale = lead.scaleFor(now);
      if (scale === 0) continue;
      this.signalColumns(now - lead.ahead, scale);
      lead.settle(now, value, cleaned, this.x);
    }
    this.floor.update();
    this.floor.remember(now, this.bank.now, cleaned, kept);
    this.lowest = Math.min(this.lowest, cleaned);
  }

  /** Makes each lead time's forecast from the latest step. No error is expected to be below `leastSize`. */
  issue(magnitude: number, leastSize: number): void {
    const { bank, simple } = this;
    this.makeRoom();
    this.weigh();
    let nearer: Lead | undefined;
    for (const lead of this.leads) {
      const { ahead, errors } = lead;
      // With no error yet to go by, a forecast may be off by a good part of the value, and further on as a walk is.
      // Only errors narrow that, and values with gaps between them give none.
      const guess = nearer ? nearer.size * beyond(ahead, nearer.ahead) : magnitude / (3 + (errors.count + 1) ** 2);
      lead.size = Math.max(errors.size(guess), leastSize);
      this.forecastSimply(ahead, lead.reach);
      const base = lead.blend.mix(simple);
      const scale = lead.size * errors.factorAt(bank.now + ahead);
      this.signal(ahead, base, scale, lead.seasons);
      lead.issue(bank.now + ahead, simple, base, this.x, scale, this.least);
      nearer = lead;
    }
  }

  private makeRoom(): Lead[] {
    const size = this.bank.signals + 1 + this.indicators.signals;
    if (size > this.x.length) {
      this.x = new Float64Array(size);
      for (const lead of this.leads) lead.regression.grow(size);
    }
    return this.leads;
  }

  /** A lead time with few errors of its own leans on the one before it. */
  private weigh(): void {
    for (const [i, lead] of this.leads.entries()) lead.weigh(i > 0 ? this.leads[i - 1].blend.standing : this.even);
  }

  private forecastSimply(ahead: number, reach: Float64Array): void {
    const { bank, simple, least } = this;
    bank.forecast(ahead, reach, bank.seenAt(bank.now), simple);
    for (let i = 0; i < simple.length; i++) simple[i] = within(simple[i], least, MAX_MAGNITUDE);
  }

  private signal(ahead: number, base: number, scale: number, seasons: number): void {
    this.bank.signal(ahead, base, seasons, this.x);
    this.rescale(0, this.bank.signals, scale);
    this.signalColumns(this.bank.now, scale);
  }

  private signalColumns(origin: number, scale: number): void {
    const constant = this.bank.signals;
    this.x[constant] = 1;
    this.indicators.signal(origin, this.x, constant + 1);
    this.rescale(constant + 1, this.x.length, scale);
  }

  private rescale(from: number, to: number, scale: number): void {
    const { x } = this;
    for (let i = from; i < to; i++) x[i] = within(x[i] / scale, -LARGEST_SIGNAL, LARGEST_SIGNAL);
  }
}
