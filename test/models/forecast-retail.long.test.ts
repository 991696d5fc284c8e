import { Forecaster, load, save } from "online-newton";
import { describe, expect, test } from "vitest";
import { ordinarySeries, worstStretch } from "../support/ordinary-series.js";
import { Random } from "../support/random.js";

const [HOUR, DAY] = [3_600_000, 86_400_000];
const range = (count, make = (i) => i) => Array.from({ length: count }, (_, i) => make(i));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;
const day = (i) => new Date(Date.UTC(2020, 0, 1 + i));
const month = (i) => new Date(Date.UTC(2020, i, 1));
const dates = (forecaster, length = 10) => forecaster.forecast().map(({ time }) => time.toISOString().slice(0, length));

function taught(times, value, options = {}, columns = () => undefined) {
  const forecaster = new Forecaster({ horizon: 3, ...options });
  for (const [i, time] of times.entries()) forecaster.learnOne(time, value(i, time), columns(i, time));
  return forecaster;
}

function expectNear({ prediction, lower, upper }, truth, within) {
  expect(Math.abs(prediction - truth)).toBeLessThan(within);
  expect([lower <= truth, truth <= upper]).toEqual([true, true]);
}

describe("the series' own next times", () => {
  const lastWeekday = (i) => {
    const date = new Date(Date.UTC(2020, i + 1, 0));
    return new Date(+date - ({ 0: 2, 6: 1 }[date.getUTCDay()] ?? 0) * DAY);
  };
  const hours = (count, isOpen) =>
    range(count, (i) => new Date(Date.UTC(2024, 0, 1, i))).filter((time) =>
      isOpen(time.getUTCDay(), time.getUTCHours()),
    );
  test.each([
    ["Monday, Wednesday and Friday", range(31, day).filter((time) => time.getUTCDay() % 2 === 1), "02-03 02-05 02-07"],
    [
      "those days, with a closure of two weeks",
      range(45, day).filter((time, i) => time.getUTCDay() % 2 === 1 && (i < 20 || i > 34)),
      "02-17 02-19 02-21",
    ],
    ["Monday and Thursday", range(60, day).filter((time) => time.getUTCDay() % 3 === 1), "03-02 03-05 03-09"],
    ["the 1st and the 15th", range(27, (i) => new Date(Date.UTC(2020, i >> 1, 1 + 14 * (i % 2)))), "02-15 03-01 03-15"],
    [
      "the 15th and the last",
      range(26, (i) => new Date(Date.UTC(2020, (i + 1) >> 1, i % 2 ? 0 : 15))),
      "02-15 02-28 03-15",
    ],
    ["the last weekday", range(50, lastWeekday), "03-29 04-30 05-31"],
    [
      "the first Monday",
      range(366, day).filter((time) => time.getUTCDay() === 1 && time.getUTCDate() < 8),
      "01-04 02-01 03-01",
    ],
  ])("%s", (_, times, next) => {
    expect(dates(taught(times, () => 10)).map((date) => date.slice(5))).toEqual(next.split(" "));
  });

  test("office hours go on from Friday evening to Monday morning, with a day of eight steps", () => {
    const times = hours(24 * 26 - 8, (weekday, hour) => weekday % 6 > 0 && hour >= 9 && hour < 17);
    const forecaster = taught(times, (_, time) => (time.getUTCHours() === 9 ? 50 : 10));
    expect(dates(forecaster, 13)).toEqual(["2024-01-26T16", "2024-01-29T09", "2024-01-29T10"]);
    expect(forecaster.seasons).toEqual([8, 40]);
    expect(forecaster.forecast().map(({ prediction }) => Math.round(prediction))).toEqual([10, 50, 10]);
  });

  test("a shop's shorter Saturday ends early", () => {
    const times = hours(24 * 33 + 12, (weekday, hour) => weekday > 0 && hour >= 9 && hour < (weekday === 6 ? 13 : 18));
    expect(
      dates(
        taught(times, () => 10),
        13,
      ),
    ).toEqual(["2024-02-03T12", "2024-02-05T09", "2024-02-05T10"]);
  });

  test("rows that are missing by chance close no hour", () => {
    for (let seed = 1; seed <= 10; seed++) {
      const random = new Random(seed);
      const times = range(200, (i) => new Date(i * HOUR)).filter(() => random.uniform() < 0.7);
      expect(taught(times, () => 10).step).toBe("1 hour");
    }
  });
});

describe("a season counts once it has earned its place", () => {
  test.each([
    ["a trend", (i) => 1000 + 2 * i + 20 * (i % 7)],
    ["a running total", (i) => 100 * i],
  ])("%s passes its first anniversary with no jump in its errors", (_, signal) => {
    const random = new Random(1);
    const forecaster = new Forecaster({ horizon: 7 });
    const errors = range(420, (i) => {
      forecaster.learnOne(day(i), signal(i) + random.normal());
      return i < 300 ? 0 : Math.abs(forecaster.forecast()[6].prediction - signal(i + 7));
    });
    expect(mean(errors.slice(360))).toBeLessThan(1.5 * mean(errors.slice(300, 360)) + 0.2);
  });

  test("the day of the month is a season, for a peak and for a slope", () => {
    const random = new Random(1);
    const peak = taught(range(395, day), (_, time) => (time.getUTCDate() === 1 ? 400 : 100) + 4 * random.normal());
    for (const [i, truth] of [100, 100, 400].entries()) expectNear(peak.forecast()[i], truth, 12);
    expect(peak.seasons.map(Math.round)).toEqual([7, 30, 365]);
    const slope = taught(range(395, day), (_, time) => 130 - time.getUTCDate() + 4 * random.normal());
    for (const [i, truth] of [100, 99, 129].entries()) expectNear(slope.forecast()[i], truth, 6);
    expect(taught(range(395, day), () => 100 + 4 * random.normal()).seasons).toEqual([7, 365.25]);
  });

  test("a peak that recurs is a season, and one that does not is an outlier", () => {
    const random = new Random(1);
    const forecastOf = (count, value) =>
      taught(range(count, month), (i) => value(i) + 3 * random.normal(), { horizon: 12 }).forecast();
    const december = forecastOf(36, (i) => (i % 12 === 11 ? 600 : 100));
    expectNear(december[0], 100, 10);
    expectNear(december[11], 600, 40);
    expectNear(forecastOf(48, (i) => (i === 36 ? 10_000 : 100))[0], 100, 10);
  });

  test("years get no season by chance, but keep a plain one", () => {
    const years = (count) => range(count, (i) => month(12 * i));
    for (let seed = 1; seed <= 30; seed++) {
      const random = new Random(seed);
      let level = 1000;
      expect(taught(years(32), () => (level += 20 + 30 * random.normal())).seasons).toEqual([]);
    }
    const random = new Random(1);
    expect(taught(years(32), (i) => (i % 4 === 0 ? 200 : 100) + 3 * random.normal()).seasons).toEqual([4]);
  });
});

describe("columns known ahead", () => {
  test("a price that multiplies the sales is forecast on that scale", () => {
    const random = new Random(1);
    const prices = range(120, () => 1.5 + 1.5 * random.uniform());
    const sold = (price) => 5000 * Math.exp(-2.5 * (price - 2));
    const times = range(120, (i) => day(7 * i));
    const noisy = (i) => sold(prices[i]) * Math.exp(0.1 * random.normal());
    const forecaster = taught(times, noisy, { knownAhead: ["price"] }, (i) => ({ price: prices[i] }));
    const future = [1.5, 2.2, 3].map((price) => ({ price }));
    for (const [i, step] of forecaster.forecast({ future }).entries()) {
      expectNear(step, sold(future[i].price), 0.1 * sold(future[i].price));
    }
  });

  test("a price cut that sells more when it is advertised is forecast so", () => {
    const random = new Random(1);
    const rows = range(200, () => ({ price: 2 + random.uniform(), advert: Number(random.uniform() < 0.3) }));
    const sold = ({ price, advert }) => 100 * Math.exp((3 - price) * (1 + advert));
    const noisy = (i) => sold(rows[i]) * (1 + 0.03 * random.normal());
    const weeks = range(200, (i) => day(7 * i));
    const forecaster = taught(weeks, noisy, { knownAhead: ["price", "advert"] }, (i) => rows[i]);
    const future = [2, 3].map((price) => ({ price, advert: 1 }));
    const steps = forecaster.forecast({ future });
    for (const [i, row] of future.entries()) expectNear(steps[i], sold(row), 0.08 * sold(row));
  });

  test.each([
    ["closes the shop", 0, (isOn) => ({ flag: Number(isOn) })],
    ["brings a peak", 600, (isOn) => ({ flag: isOn })],
    ["is blank on other days", 600, (isOn) => ({ flag: isOn ? 1 : null })],
    ["is a name, and blank on other days", 600, (isOn) => ({ flag: isOn ? "fair" : null })],
  ])("a flag that %s is learned from three days", (_, truth, columns) => {
    const random = new Random(1);
    const isOn = (i) => [0, 130, 251].includes(i - 20);
    const value = (i) => (isOn(i) ? truth : 100 + 4 * random.normal());
    const forecaster = taught(range(400, day), value, { knownAhead: ["flag"] }, (i) => columns(isOn(i)));
    const steps = forecaster.forecast({ future: [false, true, false].map(columns) });
    expectNear(steps[1], truth, 15);
    expectNear(steps[2], 100, 5);
  });

  test("a category that is missing or new counts as usual, and a numeral as its number", () => {
    const random = new Random(1);
    const rows = range(200, () => ({ sky: random.uniform() < 0.5 ? "sun" : "rain", price: 1 + random.below(3) }));
    const value = (i) => (rows[i].sky === "sun" ? 140 : 100) - 10 * rows[i].price + random.normal();
    const forecaster = taught(range(200, day), value, { knownAhead: ["sky", "price"] }, (i) => rows[i]);
    const next = (row) => forecaster.forecast({ future: [row] })[0].prediction;
    expect(Math.abs(next({ price: 2 }) - 100)).toBeLessThan(4);
    expect(next({ sky: "snow", price: 2 })).toBe(next({ price: 2 }));
    expect(next({ sky: "sun", price: "3" })).toBe(next({ sky: "sun", price: 3 }));
    expect(Math.abs(next({ sky: "sun", price: "3" }) - 110)).toBeLessThan(2);
  });
});

describe("shocks", () => {
  const usual = (i) => 100 * [1, 0.9, 0.9, 1, 1.2, 1.6, 0.7][i % 7];
  const forecasterOf = (count, value) => {
    const random = new Random(1);
    return taught(range(count, day), (i) => value(i) * (1 + 0.02 * random.normal()), { horizon: 7 });
  };

  test.each([
    ["a glitch in the first row", (i) => (i === 0 ? 1e9 : usual(i))],
    ["a glitch in the fifth row", (i) => (i === 4 ? 1e9 : usual(i))],
    ["two closed days that ended yesterday", (i) => (i === 95 || i === 96 ? 0 : usual(i))],
    ["a change of unit", (i) => (i < 75 ? usual(i) / 100 : usual(i))],
  ])("the week after %s has its usual medians and means", (_, value) => {
    const steps = forecasterOf(98, value).forecast();
    for (const [i, step] of steps.entries()) {
      for (const name of ["prediction", "mean"]) expect(Math.abs(step[name] / usual(i) - 1)).toBeLessThan(0.15);
    }
  });

  test("a new weekly peak is learned, and leaves the other days alone", () => {
    const steps = forecasterOf(203, (i) => (i > 170 && i % 7 === 5 ? 400 : 100)).forecast();
    expectNear(steps[5], 400, 40);
    expectNear(steps[0], 100, 10);
  });

  test("a jump in the last value is followed less once such jumps have not lasted", () => {
    const after = (jumps) => forecasterOf(300, (i) => (jumps.includes(i) ? 150 : 100)).forecast()[0];
    const [first, later] = [after([299]), after([60, 100, 140, 180, 220, 260, 299])];
    expect([first.lower < 100, first.upper > 125]).toEqual([true, true]);
    expect(later.prediction - 100).toBeLessThan((first.prediction - 100) / 2);
  });
});

describe("means, quantiles and totals", () => {
  /** The forecasts made at every `stride`th step of the second half. */
  function along(values, horizon, stride, ask) {
    const forecaster = new Forecaster({ horizon });
    return values.slice(0, -horizon).flatMap((value, i) => {
      forecaster.learnOne(day(i), value);
      return i >= values.length / 2 && i % stride === 0 ? [ask(forecaster, values.slice(i + 1, i + 1 + horizon))] : [];
    });
  }

  test.each([
    ["rare sales", (random) => (random.uniform() < 0.15 ? 1 + random.below(5) : 0)],
    ["skewed amounts", (random) => Math.exp(random.normal())],
  ])("the means of %s add up to the demand, and their medians do not", (_, draw) => {
    const random = new Random(1);
    const steps = along(
      range(1500, () => draw(random)),
      3,
      1,
      (forecaster, later) => ({ ...forecaster.forecast()[2], actual: later[2] }),
    );
    const share = (name) => sum(steps.map((step) => step[name])) / sum(steps.map(({ actual }) => actual));
    expect(Math.abs(share("mean") - 1)).toBeLessThan(0.1);
    expect(share("prediction")).toBeLessThan(0.75);
  });

  test("the mean of a day on which the shop never sells is about 0", () => {
    const random = new Random(1);
    const forecaster = taught(range(210, day), (i) => (i % 7 < 2 ? 0 : 50 + 5 * random.normal()));
    expect(forecaster.forecast().map(({ mean }) => Math.round(mean / 5))).toEqual([0, 0, 10]);
  });

  test("quantiles come in the order asked for, and are those of the noise", () => {
    const random = new Random(1);
    const forecaster = taught(range(700, day), () => 100 + 100 * random.uniform());
    const [{ quantiles, prediction, upper }] = forecaster.forecast({ quantiles: [0.8, 0.2, 0.5, 0.95] });
    expect(Math.abs(quantiles[0] - quantiles[1] - 60)).toBeLessThan(8);
    expect(Math.abs(prediction - 150)).toBeLessThan(8);
    expect(quantiles.slice(2)).toEqual([prediction, upper]);
    expect(forecaster.forecast()[0]).not.toHaveProperty("quantiles");
  });

  // The deviation of a total of 9 steps: √9 for independent noise, and √(1² + … + 9²) for a walk.
  test.each([
    ["independent noise", 0, 3],
    ["a walk", 1, Math.sqrt(285)],
  ])("a total's quantile follows from the errors of past totals, for %s", (_, carried, deviation) => {
    const random = new Random(1);
    let level = 0;
    const values = range(2400, () => {
      level = carried * level + random.normal();
      return 1000 + level;
    });
    const totals = along(values, 12, 3, (forecaster, later) => ({
      ...forecaster.total(9, { quantiles: [0.9] }),
      actual: sum(later.slice(0, 9)),
    }));
    expect(Math.abs(mean(totals.map(({ actual, quantiles }) => Number(actual <= quantiles[0]))) - 0.9)).toBeLessThan(
      0.05,
    );
    expect(Math.abs(mean(totals.map(({ lower, upper }) => upper - lower)) / (2 * 1.645 * deviation) - 1)).toBeLessThan(
      0.25,
    );
  });

  test("a total spans its steps, and its mean is the sum of theirs", () => {
    const forecaster = taught(range(30, day), (i) => 10 + (i % 7));
    const [steps, total] = [forecaster.forecast(), forecaster.total()];
    expect([total.from, total.to]).toEqual([day(30), day(32)]);
    expect(total.mean).toBeCloseTo(sum(steps.map((step) => step.mean)), 9);
    expect(new Forecaster({ horizon: 3 }).total()).toBeUndefined();
    expect(() => forecaster.total(4)).toThrow(/steps must be a whole number from 1 to the horizon, 3/);
    expect(() => forecaster.forecast({ quantiles: [90] })).toThrow(/quantiles must be/);
  });
});

describe("saving", () => {
  test("a young series takes little more room than its rows", () => {
    expect(save(taught(range(30, day), (i) => i % 7, { horizon: 28 })).length).toBeLessThan(1500);
  });

  test("one that has let its first rows go continues bit for bit", () => {
    const random = new Random(1);
    const rows = range(800, (i) => [
      day(i),
      50 + (i % 7) + 9 * (i % 5) + random.normal(),
      { offer: i % 5, sky: "ab"[i % 2] },
    ]);
    const course = (between) => {
      let forecaster = new Forecaster({ horizon: 5, knownAhead: ["offer"] });
      return rows.map((row, i) => {
        if (i > 760 && i % 8 === 0) forecaster = between(forecaster);
        forecaster.learnOne(...row);
        return i > 760 && [forecaster.forecast({ future: [{ offer: 1 }] }), forecaster.total()];
      });
    };
    expect(course((forecaster) => load(save(forecaster)))).toEqual(course((forecaster) => forecaster));
  });
});

test.each(range(60))(
  "no stretch of ordinary series %i has over 1.5 times the better naive forecast's error",
  (seed) => {
    const series = ordinarySeries(seed);
    expect(worstStretch(series, new Forecaster({ horizon: series.horizon })).ratio, series.name).toBeLessThan(1.5);
  },
);
