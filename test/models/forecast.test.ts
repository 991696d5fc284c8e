import { Forecaster, save } from "online-newton";
import { describe, expect, test } from "vitest";
import { ordinarySeries, worstStretch } from "../support/ordinary-series.js";
import { Random } from "../support/random.js";

const [HOUR, DAY] = [3_600_000, 86_400_000];
const START = Date.UTC(2024, 0, 1);
const range = (count, make = (i) => i) => Array.from({ length: count }, (_, i) => make(i));
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const days = (count) => range(count, (i) => new Date(START + i * DAY));
const hours = (count) => range(count, (i) => new Date(START + i * HOUR));
const stamps = (forecaster) => forecaster.forecast().map(({ time }) => time.toISOString().slice(0, 16));

function random() {
  const source = new Random(1);
  return { uniform: () => source.uniform(), normal: () => source.normal() };
}

/** The mean absolute value of standard normal noise, which no forecast can beat. */
const NOISE = Math.sqrt(2 / Math.PI);

function taught(times, value = () => 10, options = {}) {
  const forecaster = new Forecaster({ horizon: 3, ...options });
  for (const [i, time] of times.entries()) forecaster.learnOne(time, value(i));
  return forecaster;
}

/** Each forecast of the last step of the horizon that was made in the second half, with what came. */
function backtest(times, values, options, columns = []) {
  const forecaster = new Forecaster(options);
  const { horizon, knownAhead } = options;
  return times.slice(0, -horizon).flatMap((time, i) => {
    forecaster.learnOne(time, values[i], columns[i]);
    if (i < times.length / 2) return [];
    const step = forecaster.forecast({ future: knownAhead && columns.slice(i + 1, i + 1 + horizon) }).at(-1);
    const actual = values[i + horizon];
    return { ...step, error: Math.abs(actual - step.prediction), held: step.lower <= actual && actual <= step.upper };
  });
}

const mae = (steps) => mean(steps.map(({ error }) => error));
const coverage = (steps) => mean(steps.map(({ held }) => Number(held)));

describe("the calendar", () => {
  const utc = (count, make) => range(count, (i) => new Date(Date.UTC(...make(i))));
  test.each([
    ["15 minutes", utc(9, (i) => [2024, 0, 1, 0, 15 * i]), [96, 672], "2024-01-01T02:15", "2024-01-01T02:45"],
    ["1 hour", hours(9).filter((_, i) => i !== 1 && i !== 2), [24, 168], "2024-01-01T09:00", "2024-01-01T11:00"],
    ["1 day", days(59), [7, 365.25], "2024-02-29T00:00", "2024-03-02T00:00"],
    ["1 business day", days(11).filter((day) => day.getUTCDay() % 6), [5, 261], "2024-01-12T00:00", "2024-01-16T00:00"],
    ["1 week", utc(9, (i) => [2024, 0, 1 + 7 * i]), [52], "2024-03-04T00:00", "2024-03-18T00:00"],
    ["4 weeks", utc(6, (i) => [2024, 0, 1 + 28 * i]), [13], "2024-06-17T00:00", "2024-08-12T00:00"],
    ["1 month", utc(2, (i) => [2023, 1 + i, 1]), [12], "2023-04-01T00:00", "2023-06-01T00:00"],
    ["1 month", utc(14, (i) => [2023, 1 + i, 0]), [12], "2024-03-31T00:00", "2024-05-31T00:00"],
    ["1 quarter", utc(6, (i) => [2023, 3 * i, 15, 9]), [4], "2024-07-15T09:00", "2025-01-15T09:00"],
    ["1 year", utc(6, (i) => [2018 + i, 0, 1]), [], "2024-01-01T00:00", "2026-01-01T00:00"],
  ])("a step of %s is found, with its seasons and next times", (step, times, seasons, first, third) => {
    const forecaster = taught(times);
    expect(forecaster.step).toBe(step);
    expect(forecaster.seasons.map(Math.round)).toEqual(seasons.map(Math.round));
    expect(stamps(forecaster)).toEqual([first, expect.any(String), third]);
  });

  test("a sensor's jittered times have a round step, and keep their season", () => {
    const { uniform } = random();
    const times = range(400, (i) => new Date(START + i * HOUR + Math.round((uniform() - 0.5) * 0.4 * HOUR)));
    const forecaster = taught(times, (i) => (i % 24 === 17 ? 50 : 10));
    expect(forecaster.step).toBe("1 hour");
    expect(forecaster.forecast().map(({ prediction }) => Math.round(prediction))).toEqual([10, 50, 10]);
  });

  test("plain numbers get their season from the values, and Unix times from the clock", () => {
    const { normal } = random();
    const plain = taught(
      range(100, (i) => i / 10),
      (i) => 10 * (i % 9) + normal(),
    );
    expect([plain.step, plain.seasons]).toEqual([0.1, [9]]);
    expect(plain.forecast().map(({ time }) => time)).toEqual([10, 10.1, 10.2]);
    const unix = taught(range(5, (i) => 1.7e9 + 3600 * i));
    expect([unix.seasons, unix.forecast()[0].time]).toEqual([[24, 168], 1.7e9 + 18_000]);
  });

  test("a given step and seasons hold from the first row", () => {
    const forecaster = taught([new Date("2024-01-31")], () => 5, { step: "month", seasons: [6] });
    expect(stamps(forecaster)).toEqual(["2024-02-29T00:00", "2024-03-31T00:00", "2024-04-30T00:00"]);
    expect(forecaster.seasons).toEqual([6]);
  });

  test("a series that turns from hours to quarters of an hour is followed", () => {
    const times = [...hours(100), ...range(100, (i) => new Date(START + (100 + i / 4) * HOUR))];
    expect(taught(times).step).toBe("15 minutes");
  });

  test("gaps and missing values keep the season in phase, however long", () => {
    const steps = [...range(70).filter((i) => i % 10 > 0), ...range(3, (i) => 7_000_000 + i)];
    const value = (i) => (i % 11 === 5 ? null : steps[i] % 7 === 4 ? 50 : 10);
    const forecaster = taught(
      steps.map((step) => new Date(START + step * DAY)),
      value,
    );
    const [before, peak, later] = forecaster.forecast().map(({ prediction }) => prediction);
    expect(Math.max(Math.abs(before - 10), Math.abs(peak - 50), Math.abs(later - 10))).toBeLessThan(4);
  });
});

describe("the clock's change", () => {
  // New York's clocks went forward at 07:00 UTC on 10 March 2024, and back at 06:00 UTC on 3 November.
  const behind = (time) => (time >= Date.UTC(2024, 2, 10, 7) && time < Date.UTC(2024, 10, 3, 6) ? 4 : 5) * HOUR;
  const midnights = (count) => days(count).map((day) => new Date(+day + behind(+day + 4 * HOUR)));
  const timeZone = "America/New_York";

  test("local midnights are one day apart, and a zone keeps the next ones at midnight", () => {
    const value = (i) => (i % 7 === 0 ? 50 : 10);
    const forecaster = taught(midnights(315), value);
    expect(forecaster.step).toBe("1 day");
    expect(forecaster.forecast()[0].prediction).toBeCloseTo(50, 0);
    expect(stamps(taught(midnights(68), value, { timeZone }))).toEqual([
      "2024-03-09T05:00",
      "2024-03-10T05:00",
      "2024-03-11T04:00",
    ]);
  });

  test.each([
    ["spring", Date.UTC(2024, 1, 20)],
    ["autumn", Date.UTC(2024, 9, 15)],
  ])("an hourly season follows the wall clock in %s: at once with a zone, and soon without", (_, start) => {
    const times = range(24 * 36, (i) => new Date(start + i * HOUR));
    const values = times.map((time) => (((time - behind(+time)) / HOUR) % 24 === 8 ? 50 : 10));
    const zoned = backtest(times, values, { horizon: 12, timeZone });
    expect(Math.max(...zoned.map(({ error }) => error))).toBeLessThan(2);
    expect(zoned.map(({ time }) => time)).toEqual(times.slice(-zoned.length));
    expect(mae(backtest(times, values, { horizon: 12 }).slice(-48))).toBeLessThan(0.5);
  });
});

describe("forecasts", () => {
  test("the first ones are near the first value, with room around it", () => {
    expect(new Forecaster({ horizon: 3 }).forecast()).toEqual([]);
    for (const { prediction, lower, upper } of taught(days(1), () => 500).forecast()) {
      expect(prediction).toBeCloseTo(500);
      expect([lower < 450, upper > 550]).toEqual([true, true]);
    }
  });

  test.each([
    ["a weekly season", (i) => 50 + 5 * (i % 7)],
    ["a trend below zero", (i) => -2 * i],
    ["a season that grows with its trend", (i) => (100 + i) * (1 + (i % 7) / 10)],
    ["a level that leaps", (i) => (i < 140 ? 10 : 1000)],
    ["a glitch", (i) => (i === 140 ? 1e9 : 10)],
  ])("%s is forecast nearly as well as its noise allows", (_, signal) => {
    const { normal } = random();
    const values = range(320, (i) => signal(i) + normal());
    expect(mae(backtest(days(320), values, { horizon: 4 }))).toBeLessThan(1.35 * NOISE);
  });

  test("a random walk's intervals widen as the root of the horizon, and hold the share asked for", () => {
    const { normal } = random();
    let level = 0;
    const values = range(3000, () => (level += normal()));
    const steps = backtest(range(3000), values, { horizon: 4 });
    expect(mae(steps)).toBeLessThan(1.08 * 2 * NOISE);
    expect(Math.abs(coverage(steps) - 0.9)).toBeLessThan(0.03);
    const forecaster = taught(range(3000), (i) => values[i], { horizon: 16 });
    const widths = (options) => forecaster.forecast(options).map(({ lower, upper }) => upper - lower);
    expect(widths()).toEqual(widths().sort((a, b) => a - b));
    expect(Math.abs(widths()[15] / widths()[0] - 4)).toBeLessThan(1.3);
    // The normal quartile over its 95th percentile.
    expect(widths({ level: 0.5 })[0] / widths()[0]).toBeCloseTo(0.6745 / 1.6449, 1);
  });

  test("intervals are wide at a noisy hour, and narrow at the others", () => {
    const { normal } = random();
    const values = range(24 * 120, (i) => 100 + (i % 24 === 8 ? 10 : 1) * normal());
    const steps = backtest(hours(values.length), values, { horizon: 2 });
    const [rush, calm] = [8, 3].map((hour) => steps.filter(({ time }) => time.getUTCHours() === hour));
    expect(coverage(rush)).toBeGreaterThan(0.8);
    expect(mean(calm.map(({ lower, upper }) => upper - lower))).toBeLessThan(5);
  });

  test("a steep rise early in a short series is not compounded", () => {
    const values = [56, 72, 61, 79, 133, 106, 127, 161, 130, 235, 192, 133, 274, 727, 663];
    const { prediction } = taught(range(15), (i) => values[i], { horizon: 12 }).forecast()[11];
    // A line from the first value through the highest reaches about 1,400.
    expect(prediction).toBeLessThan(2000);
  });

  test("a series that starts with a run of zeros gets fair intervals once it moves", () => {
    const { normal } = random();
    const values = range(400, (i) => (i < 150 ? 0 : 20 + normal()));
    const steps = backtest(range(400), values, { horizon: 1 });
    expect(coverage(steps)).toBeGreaterThan(0.85);
    expect(taught(days(2), (i) => i).forecast()[0].upper).toBeLessThan(8);
  });

  test("a sensor that has come back from every outage is expected back from the next", () => {
    const { normal } = random();
    const forecaster = taught(hours(997), (i) => (i % 110 < 8 && i > 8 ? 20 : 100) + normal(), { horizon: 24 });
    expect(forecaster.forecast()[23].prediction).toBeGreaterThan(85);
  });

  test("rare sales are forecast within their range, and better than by repeating the last", () => {
    const { uniform } = random();
    const all = range(10, () => range(40, () => [0, 0, 0, 1, 3][Math.floor(5 * uniform())]));
    const steps = all.flatMap((values) => backtest(days(40), values, { horizon: 1 }));
    expect(Math.max(...steps.map(({ prediction }) => prediction))).toBeLessThan(3.5);
    // Two such values differ by 1.12 on average.
    expect(mae(steps)).toBeLessThan(1.12);
  });

  test("nothing is negative until a value has been", () => {
    const falling = (i) => 58 - 2 * i;
    const lowest = (count) =>
      Math.min(
        ...taught(days(count), falling)
          .forecast()
          .flatMap((step) => [step.prediction, step.lower]),
      );
    expect(lowest(30)).toBe(0);
    expect(lowest(32)).toBeLessThan(-8);
  });

  test("columns known ahead explain what the past cannot", () => {
    const { normal, uniform } = random();
    const columns = range(400, () => ({ price: 8 + 4 * uniform(), day: uniform() < 0.1 ? "holiday" : "plain" }));
    const values = columns.map(({ price, day }) => 200 - 10 * price - (day === "holiday" ? 60 : 0) + normal());
    const steps = backtest(days(400), values, { horizon: 3, knownAhead: ["price", "day"] }, columns);
    expect(mae(steps)).toBeLessThan(1.25 * NOISE);
  });

  test("a column known only so far helps when it leads the series", () => {
    const { normal } = random();
    const columns = range(600, () => ({ orders: 5 * normal() }));
    const values = range(600, (i) => 50 + (columns[i - 2]?.orders ?? 0) + normal());
    expect(mae(backtest(days(600), values, { horizon: 2 }, columns))).toBeLessThan(1.3 * NOISE);
  });

  test.each([0, 1e-90, 1e99])("values of the size %s give finite, ordered bounds", (size) => {
    const { normal } = random();
    for (const { lower, prediction, upper } of taught(days(80), () => size * normal()).forecast()) {
      expect([Number.isFinite(upper - lower), lower <= prediction, prediction <= upper]).toEqual([true, true, true]);
    }
  });
});

describe("state", () => {
  const { normal } = random();
  const rows = hours(90)
    .filter((_, i) => i % 13 !== 1)
    .map((time, i) => [
      time,
      i % 17 === 3 ? null : 5 * (i % 24) + normal(),
      { price: normal(), sky: "abc"[i % 3], wind: i > 40 ? normal() : null },
    ]);
  const options = { horizon: 5, knownAhead: ["price"], timeZone: "Asia/Kolkata" };

  test("its size stops growing", () => {
    const size = (count) => save(taught(days(count), () => normal())).length;
    expect(size(2400) / size(800)).toBeLessThan(1.01);
  });

  const last = rows.at(-1)[0];
  const next = new Date(+last + HOUR);
  test.each([
    [[last, 1], /2024-01-04T17:00:00.000Z is repeated/],
    [[rows[3][0], 1], /is earlier than the last one/],
    [[new Date("soon"), 1], /valid Date/],
    [["2024-02-01", 1], /valid Date/],
    [[+next, 1], /a Date, as the earlier times were/],
    [[next, "12"], /The value must be/],
    [[next, -1, { price: Number.POSITIVE_INFINITY }], /"price"/],
  ])("learnOne(%j) is refused, and changes nothing", (row, message) => {
    const forecaster = new Forecaster(options);
    for (const earlier of rows) forecaster.learnOne(...earlier);
    const before = save(forecaster);
    expect(() => forecaster.learnOne(...row)).toThrow(message);
    expect(save(forecaster)).toBe(before);
  });

  test.each([
    { horizon: 0 },
    { horizon: 1e9 },
    { step: "fortnight" },
    { seasons: [1] },
    { timeZone: "Mars" },
    { knownAhead: "a" },
  ])("the option %j is refused by name", (option) =>
    expect(() => new Forecaster({ horizon: 1, ...option })).toThrow(Object.keys(option)[0]),
  );

  test("a future value of an undeclared column is refused", () => {
    expect(() => taught(days(3)).forecast({ future: [{ price: 1 }] })).toThrow(/"price".*knownAhead/);
  });
});

// These have the hardest shifts and rare sales, and the last a shift before its first anniversary. The long suite has others.
test.each([29, 30, 40, 54, 72, 134, 170, 293, 1064])(
  "no stretch of ordinary series %i has over 1.5 times the better naive forecast's error",
  (seed) => {
    const series = ordinarySeries(seed);
    expect(worstStretch(series, new Forecaster({ horizon: series.horizon })).ratio, series.name).toBeLessThan(1.5);
  },
);

describe("after a shock", () => {
  const SHAPE = [1, 1, 1, 1, 2, 3, 1.5];
  const usual = (i) => 100 * SHAPE[i % 7];

  /** The largest error of the next week's forecasts, as a share of the true value. */
  function worstError(count, truth) {
    const { normal } = random();
    const steps = taught(days(count), (i) => truth(i) + normal(), { horizon: 7 }).forecast();
    return Math.max(...steps.map(({ prediction }, i) => Math.abs(prediction / truth(count + i) - 1)));
  }

  test.each([
    ["two like outliers in a row", 75, (i) => usual(i) * ({ 70: 10, 71: 10 }[i] ?? 1)],
    ["a shift that multiplies, at a peak", 77, (i) => usual(i) * (i < 75 ? 1 : 1.8)],
    ["a shift that multiplies, on level days", 75, (i) => usual(i) * (i < 70 ? 1 : 1.8)],
    ["a shift that adds, at a peak", 77, (i) => usual(i) + (i < 75 ? 0 : 150)],
  ])("the season is whole after %s", (_, count, truth) => {
    expect(worstError(count, truth)).toBeLessThan(0.08);
  });

  test("a spike of the first week has left the season by the fourth", () => {
    expect(worstError(23, (i) => usual(i) * (i === 4 ? 1.7 : 1))).toBeLessThan(0.04);
  });

  test("two unlike outliers in a row are not expected a week later", () => {
    expect(worstError(75, (i) => usual(i) * ({ 70: 3, 71: 10 }[i] ?? 1))).toBeLessThan(0.5);
  });

  test("an outlier among the first weeks is not expected a year later", () => {
    const { normal } = random();
    const weeks = range(108, (i) => new Date(START + 7 * i * DAY));
    const value = (i) => (100 + 30 * Math.cos((2 * Math.PI * i) / 52.18) + 2 * normal()) * (i === 4 ? 3 : 1);
    expect(taught(weeks, value).forecast()[0].prediction).toBeLessThan(140);
  });

  test("a usual value is not held back for differing from an outlier of the first cycle", () => {
    const { times, values, horizon } = ordinarySeries(4234);
    const [next] = taught(times.slice(0, 52), (i) => values[i], { horizon }).forecast();
    expect(next.prediction / values[52]).toBeLessThan(2);
  });

  // In turn: a shift that the last value had happened to foresee, two in a second cycle, and a gap in a first one.
  test.each([7158, 7156, 11181, 4292])("ordinary series %i stays near the naive forecasts", (seed) => {
    const series = ordinarySeries(seed);
    const early = { ...series, values: series.values.slice(0, 280) };
    expect(worstStretch(early, new Forecaster({ horizon: series.horizon })).ratio).toBeLessThan(1.5);
  });
});

test("a running total that has stood still does not fall back to its first value at its anniversary", () => {
  const { times, values, horizon } = ordinarySeries(4039);
  const forecaster = new Forecaster({ horizon });
  for (let week = 0; week < 53; week++) {
    forecaster.learnOne(times[week], values[week]);
    if (week > 40) for (const { prediction } of forecaster.forecast()) expect(prediction).toBeCloseTo(values[week], 0);
  }
});

test.each([
  ["a running total has more added on the first of the month", 20_727, 370],
  ["a level shifts in its fifth cycle", 20_712, 90],
  ["a running total takes one step after standing still", 20_783, 440],
  ["two rare sales fall on one weekday", 20_606, 80],
  ["the first value of a phase was held back", 10_930, 80],
  ["the first value of a phase was an outlier", 4234, 100],
  ["an outlier has been taken into the season", 20_800, 270],
  ["a spike of the first cycle is followed by a gap at its phase", 30_164, 230],
  ["a shift in the second year went unseen", 30_040, 95],
  ["a shift that went unseen has its anniversary", 20_019, 485],
  ["the errors across a shift are far larger than those after it", 20_141, 605],
  ["the level drifts on after a shift that adds", 20_803, 250],
  ["a value is far from its forecast, and near that of the last season", 4601, 200],
  ["a first cycle's outlier is outvoted by the next two values of its phase", 60_100, 120],
  ["two outliers at one phase are followed by a usual value", 60_100, 360],
  ["a walk's second week is calmer than its first", 50_338, 320],
  ["a walk's second year is calmer than its first", 60_259, 670],
  ["a weekly series jumps in its fourth week", 80_784, 60],
  ["rare weekly sales have fallen in the same week twice", 80_836, 235],
  ["a series of twice a month has a long gap", 91_148, 90],
  ["a weekday has fallen in gaps for the first four weeks", 110_855, 90],
  ["the third value of a series of three days a week is a glitch", 140_499, 70],
  ["the level shifts in a long gap", 50_349, 691],
  ["a shift went unseen less than a cycle before the seasons are fitted", 50_363, 221],
])("forecasts stay near the naive ones when %s", (_, seed, steps) => {
  const series = ordinarySeries(seed);
  const early = { ...series, values: series.values.slice(0, steps) };
  expect(worstStretch(early, new Forecaster({ horizon: series.horizon })).ratio).toBeLessThan(1.5);
});

test("a few bad months do not hand a growing series to a naive forecast that has long been behind", () => {
  const [source, forecaster] = [new Random(2), new Forecaster({ horizon: 12 })];
  let level = 100;
  const values = range(150, (i) => {
    level *= i % 50 < 46 ? 1.012 : 0.98;
    return level * (1 + 0.2 * Math.sin((i * Math.PI) / 6)) * (1 + 0.01 * source.normal());
  });
  const errors = values.slice(0, -12).map((value, i) => {
    forecaster.learnOne(new Date(Date.UTC(2000, i)), value);
    return Math.abs(forecaster.forecast()[11].prediction / values[i + 12] - 1);
  });
  expect(mean(errors.slice(36))).toBeLessThan(0.067);
});

test("a year that has just been seen whole does not take over on one lucky forecast", () => {
  const { times, values, horizon } = ordinarySeries(50_057);
  const [next] = taught(times.slice(0, 366), (i) => values[i], { horizon }).forecast();
  expect(next.prediction / values[366]).toBeLessThan(2);
});

test("whole numbers that seldom change have whole medians, between their quantiles, and means that are not whole", () => {
  const { uniform } = random();
  let total = 0;
  const forecaster = taught(days(200), () => (total += Number(uniform() < 0.3)), { horizon: 7 });
  const steps = forecaster.forecast({ quantiles: [0.49, 0.5, 0.51] });
  for (const { prediction, quantiles } of steps) {
    expect(prediction % 1).toBe(0);
    expect([quantiles[0] <= prediction, quantiles[1], quantiles[2] >= prediction]).toEqual([true, prediction, true]);
  }
  expect(steps[6].mean % 1).not.toBe(0);
});
