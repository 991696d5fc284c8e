import type * as Library from "../../../src/index.js";
import { type Losses, meanLosses, valueLosses } from "./losses.js";
import type { Build } from "./models.js";
import { uniform } from "./rows.js";

export interface SeriesSubject {
  readonly steps: number;
  readonly options: Library.ForecasterOptions;
  readonly time: (i: number) => Date | number;
  /** The value without its noise. */
  readonly level: (i: number) => number;
}

const WEEK = [0, -6, -4, 2, 14, 30, -25];
const day = (i: number): Date => new Date(Date.UTC(2021, 0, 1 + i));
const hasOffer = (i: number): boolean => (i * i + 3 * i) % 11 < 2;
const tent = (i: number, period: number): number => Math.abs((2 * (i % period)) / period - 1);
const daily = (i: number): number => 200 + 0.05 * i + WEEK[i % 7];

export const SERIES: Readonly<Record<string, SeriesSubject>> = {
  "forecaster-daily": {
    steps: 900,
    options: { horizon: 14, knownAhead: ["offer"] },
    time: day,
    level: (i) => daily(i) + (hasOffer(i) ? 40 : 0),
  },
  "forecaster-hourly": {
    steps: 1500,
    options: { horizon: 12, timeZone: "Europe/Paris" },
    time: (i) => new Date(Date.UTC(2024, 3, 1, i)),
    level: (i) => 100 + 60 * tent(i, 24) + WEEK[Math.floor(i / 24) % 7],
  },
  "forecaster-monthly": {
    steps: 120,
    options: { horizon: 12 },
    time: (i) => new Date(Date.UTC(2005, i + 1, 0)),
    level: (i) => 300 + i + 80 * tent(i, 12),
  },
  "forecaster-5-steps": { steps: 5, options: { horizon: 6 }, time: (i) => 10 * i, level: () => 50 },
};

function noise(count: number, seed: number): number[] {
  const next = uniform(seed);
  return Array.from({ length: count }, () => Math.round(1000 * (next() + next() + next() - 1.5)) / 100);
}

const NOISE = noise(2000, 7);
const valueAt = ({ level }: SeriesSubject, i: number): number => level(i) + NOISE[i];
const columnsAt = ({ options }: SeriesSubject, i: number): Library.Features =>
  options.knownAhead ? { offer: Number(hasOffer(i)) } : {};

function learn(subject: SeriesSubject, model: Library.Forecaster, i: number): void {
  model.learnOne(subject.time(i), i % 101 === 50 ? null : valueAt(subject, i), columnsAt(subject, i));
}

export function trainedForecaster(on: Build, subject: SeriesSubject): Library.Forecaster {
  const model = new on.Forecaster(subject.options);
  for (let i = 0; i < subject.steps; i++) learn(subject, model, i);
  return model;
}

export function forecastOf(
  subject: SeriesSubject,
  model: Library.Forecaster,
  from = subject.steps,
): Library.ForecastStep[] {
  const future = Array.from({ length: subject.options.horizon }, (_, h) => columnsAt(subject, from + h));
  return model.forecast({ future });
}

export function seriesLosses(subject: SeriesSubject, model: Library.Forecaster, from = subject.steps): Losses {
  const steps = forecastOf(subject, model, from);
  return meanLosses(
    steps.map((step, h) => valueLosses(valueAt(subject, from + h), step.prediction, [step.lower, step.upper])),
  );
}

/** Learns 60 more steps, and returns the mean error of the forecasts made after each. */
export function forecastOn(subject: SeriesSubject, model: Library.Forecaster): number {
  const later = Array.from({ length: 60 }, (_, offset) => {
    learn(subject, model, subject.steps + offset);
    return seriesLosses(subject, model, subject.steps + offset + 1);
  });
  return meanLosses(later).error;
}

export const SHOP_DAYS = 300;
/** The saved model is given so many more days: one, and then on another occasion many. */
export const SHOP_LATER: readonly number[] = [1, 60];
export const SHOP_FLAGS = "--time day --target sold --by shop --horizon 7";
const SHOPS = ["Oslo", "Rome"];
const sold = (shop: number, i: number): number => (1 + shop) * daily(i) + NOISE[500 * shop + i];

/** A file of two shops' days. */
export function shops(from: number, to: number): string {
  const days = Array.from({ length: to - from }, (_, offset) => from + offset);
  const lines = days.flatMap((i) =>
    SHOPS.map((name, shop) => [day(i).toISOString().slice(0, 10), name, sold(shop, i).toFixed(2)]),
  );
  return `day,shop,sold\n${lines.join("\n")}\n`;
}

/** The losses of what `forecast --json` printed. */
export function shopLosses(
  { series }: { series: { key: string; forecast: Library.ForecastStep[] }[] },
  from: number,
): Losses {
  return meanLosses(
    series.flatMap(({ key, forecast }) =>
      forecast.map((step, h) =>
        valueLosses(sold(SHOPS.indexOf(key), from + h), step.prediction, [step.lower, step.upper]),
      ),
    ),
  );
}
