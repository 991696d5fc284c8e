import { MAX_MAGNITUDE } from "../../core/check.js";
import type { Data, State } from "../../core/state.js";
import { Column, type Entries } from "./columns.js";
import { Effects } from "./effects.js";
import { Envelope } from "./envelope.js";
import { Indicators } from "./indicators.js";
import { Lead } from "./lead.js";
import { memoryOf, type Part, recall } from "./memory.js";
import { Panel } from "./panel.js";
import { trendReach } from "./smoothers.js";

export interface Estimate {
  readonly prediction: number;
  readonly lower: number;
  readonly upper: number;
}

/** In expected errors. */
const LARGEST_SIGNAL = 30;

/** The lead times that are learned: each about half as long again as the last, the shortest season, and the horizon. */
function leadTimes(horizon: number, season: number): number[] {
  const times = new Set([horizon, Math.min(horizon, Math.round(season))]);
  for (let ahead = 1; ahead < horizon / 1.2; ahead = Math.ceil(ahead * 1.45)) times.add(ahead);
  return [...times].sort((a, b) => a - b);
}

const within = (value: number, low: number, high: number): number => Math.max(low, Math.min(high, value));

/** Forecasts of a series whose values come at numbered steps. It knows nothing of clocks. */
export class Series implements Part {
  private readonly envelope: Envelope;
  private readonly effects: Effects;
  private readonly indicators: Indicators;
  private readonly panel: Panel;
  private readonly leads: Lead[];
  private count = 0;
  /** The mean absolute value, and the mean absolute change. */
  private magnitude = 0;
  private movement = 0;
  /** The lowest value, less the effects, if that is below 0. */
  private lowest = 0;
  private readonly even: Float64Array;
  private readonly simple: Float64Array;
  /** The regression's input: the panel's signals, a constant, and the indicators' signals. */
  private x: Float64Array = new Float64Array(0);

  constructor(
    horizon: number,
    seasons: readonly number[],
    private readonly knownAhead: readonly string[],
  ) {
    const season = seasons[0] ?? 1;
    this.envelope = new Envelope(4 * Math.max(50, ...seasons));
    this.effects = new Effects(knownAhead.length === 0 ? 1 : (seasons.filter(Number.isInteger).at(-1) ?? 1));
    this.indicators = new Indicators(horizon);
    this.panel = new Panel(seasons);
    this.leads = leadTimes(horizon, season).map((ahead) => new Lead(ahead, this.panel, season));
    this.even = new Float64Array(this.panel.forecasts).fill(1);
    this.simple = new Float64Array(this.panel.forecasts);
    this.makeRoom();
  }

  learned(): readonly string[] {
    return ["envelope", "effects", "indicators", "panel", "leads", "count", "magnitude", "movement", "lowest"];
  }

  /** How many steps it has been through, from its first value to its last. */
  get length(): number {
    return this.panel.now + 1;
  }

  /** The names of the other columns that it has found room for. */
  get columnNames(): string[] {
    return [...this.effects.columns, ...this.indicators.columns].map(({ name }) => name);
  }

  private get floor(): number {
    return this.lowest < 0 ? -MAX_MAGNITUDE : 0;
  }

  /** Learns a value that comes `steps` after the last one. */
  learn(steps: number, raw: number, entries: Entries): void {
    const { panel, indicators, knownAhead } = this;
    const now = panel.now + steps;
    let value = this.envelope.limit(raw);
    let soFar = entries;
    if (knownAhead.length > 0) {
      const ahead = entries.filter(([name]) => knownAhead.includes(name));
      soFar = entries.filter(([name]) => !knownAhead.includes(name));
      value -= this.effects.learn(now, value, ahead);
    }
    const surprise = this.settle(now, value);
    const rate = 1 / Math.min(++this.count, 500);
    this.magnitude += rate * (Math.abs(value) - this.magnitude);
    if (now > 0) this.movement += rate * (Math.abs(value - panel.latest) - this.movement);
    this.lowest = Math.min(this.lowest, value);
    panel.advance(steps, value, surprise);
    indicators.learn(now, steps, soFar, this.movement);
    this.makeRoom();
    this.issue();
  }

  /** The forecast for each of `aheads`, which are steps after the last value, given the columns known ahead. */
  forecast(aheads: readonly number[], future: readonly Entries[], level: number): Estimate[] {
    const { leads, simple, x } = this;
    const bounds = this.bounds(level);
    return aheads.map((ahead, position) => {
      let i = 0;
      while (i < leads.length - 1 && leads[i].ahead < ahead) i++;
      const j = i > 0 && leads[i].ahead > ahead ? i - 1 : i;
      const [near, far] = [leads[j], leads[i]];
      const share = i === j ? 0 : (ahead - near.ahead) / (far.ahead - near.ahead);
      const between = (a: number, b: number): number => a + share * (b - a);
      const target = this.panel.now + ahead;
      // After missing values a forecast reaches past the last lead time. Trends stop, and errors grow as a walk's do.
      const beyond = Math.sqrt(Math.max(1, ahead / far.ahead));
      this.forecastSimply(ahead, trendReach(Math.min(ahead, 2 * far.ahead)));
      const base = between(near.blend.mix(simple), far.blend.mix(simple));
      const [a, b] = [near.spread.factorAt(target), far.spread.factorAt(target)];
      const scale = between(a * near.size, b * far.size);
      this.signal(ahead, base, scale);
      const corrected = base + (scale * between(near.correction(x), far.correction(x))) / beyond;
      const prediction = Math.max(this.floor, corrected) + this.effects.of(future[position] ?? []);
      const lower = prediction + beyond * between(a * bounds[j][0], b * bounds[i][0]);
      return { prediction, lower, upper: prediction + beyond * between(a * bounds[j][1], b * bounds[i][1]) };
    });
  }

  state(): Record<string, Data> {
    const named = ({ name, category }: Column): Data => ({ name, category });
    return { ahead: this.effects.columns.map(named), soFar: this.indicators.columns.map(named), ...memoryOf(this) };
  }

  restore(state: State): void {
    const column = (saved: State): Column =>
      new Column(saved.string("name"), saved.has("category") ? saved.string("category") : undefined);
    for (const saved of state.parts("ahead")) this.effects.add(column(saved));
    for (const saved of state.parts("soFar")) this.indicators.add(column(saved));
    this.makeRoom();
    recall(this, state);
  }

  /** Each lead time's bounds about its forecast, before the phase's factor. None is narrower than a nearer one. */
  private bounds(level: number): [number, number][] {
    let widest = 0;
    return this.leads.map(({ spread, size }) => {
      if (this.magnitude === 0) return [0, 0];
      const below = size * Math.min(0, spread.quantile((1 - level) / 2));
      const above = size * Math.max(0, spread.quantile((1 + level) / 2));
      widest = Math.max(widest, above - below);
      const margin = (widest - (above - below)) / 2;
      return [below - margin, above + margin];
    });
  }

  private makeRoom(): void {
    const size = this.panel.signals + 1 + this.indicators.signals;
    if (size === this.x.length) return;
    this.x = new Float64Array(size);
    for (const lead of this.leads) lead.ridge.grow(size);
  }

  /** Scores the forecasts that were made of this step, and returns the error of the latest. */
  private settle(now: number, value: number): number {
    let surprise = 0;
    for (const lead of this.leads) {
      const scale = lead.scaleFor(now);
      if (scale === 0) continue;
      this.signalColumns(now - lead.ahead, scale);
      const error = lead.settle(now, value, this.x);
      if (lead.ahead === 1) surprise = error;
    }
    return surprise;
  }

  private issue(): void {
    const { panel, simple } = this;
    let nearer: Lead | undefined;
    for (const lead of this.leads) {
      const { ahead, spread } = lead;
      lead.weigh(nearer?.blend.standing ?? this.even);
      // With no error yet to go by, a forecast may be off by a good part of the value, and further on as a walk is.
      // Only errors narrow that, and values with gaps between them give none.
      const guess = nearer
        ? nearer.size * Math.sqrt(ahead / nearer.ahead)
        : this.magnitude / (3 + (spread.count + 1) ** 2);
      lead.size = Math.max(spread.size(guess), 1e-9 * this.magnitude, 1 / MAX_MAGNITUDE);
      this.forecastSimply(ahead, lead.reach);
      const base = lead.blend.mix(simple);
      const scale = lead.size * spread.factorAt(panel.now + ahead);
      this.signal(ahead, base, scale);
      lead.issue(panel.now + ahead, simple, base, this.x, scale, this.floor);
      nearer = lead;
    }
  }

  private forecastSimply(ahead: number, reach: Float64Array): void {
    const { simple, floor } = this;
    this.panel.forecast(ahead, reach, simple);
    for (let i = 0; i < simple.length; i++) simple[i] = within(simple[i], floor, MAX_MAGNITUDE);
  }

  private signal(ahead: number, base: number, scale: number): void {
    this.panel.signal(ahead, base, this.x);
    this.rescale(0, this.panel.signals, scale);
    this.signalColumns(this.panel.now, scale);
  }

  private signalColumns(origin: number, scale: number): void {
    const constant = this.panel.signals;
    this.x[constant] = 1;
    this.indicators.signal(origin, this.x, constant + 1);
    this.rescale(constant + 1, this.x.length, scale);
  }

  private rescale(from: number, to: number, scale: number): void {
    const { x } = this;
    for (let i = from; i < to; i++) x[i] = within(x[i] / scale, -LARGEST_SIGNAL, LARGEST_SIGNAL);
  }
}
