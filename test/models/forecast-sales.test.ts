import { Forecaster, type ForecastStep, type ForecastTotal } from "online-newton";
import { describe, expect, test } from "vitest";
import { yearlyWeeks } from "../../src/models/forecast/yearly-weeks.js";
import { Random } from "../support/random.js";

const dayOf = (day: number): Date => new Date(Date.UTC(2024, 0, 1 + day));
const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
const SHARES = [0.25, 0.75, 0.9];

interface Made {
  readonly next: ForecastStep;
  readonly total: ForecastTotal;
  /** The values of the total's steps. */
  readonly came: number[];
}

/** The forecasts of the next day, and of the total of `horizon` days, from each day from `first` on. */
function backtest(values: readonly number[], first: number, horizon: number, prices?: readonly number[]): Made[] {
  const forecaster = new Forecaster({ horizon, knownAhead: prices && ["price"] });
  const rows = prices?.map((price) => ({ price }));
  return values.slice(0, -horizon).flatMap((value, day) => {
    forecaster.learnOne(dayOf(day), value, rows?.[day]);
    if (day < first) return [];
    const options = { quantiles: SHARES, future: rows?.slice(day + 1, day + 1 + horizon) };
    const total = forecaster.total(horizon, options) as ForecastTotal;
    return { next: forecaster.forecast(options)[0], total, came: values.slice(day + 1, day + 1 + horizon) };
  });
}

function series(seed: number, length: number, make: (random: Random, day: number) => number): number[] {
  const random = new Random(seed);
  return Array.from({ length }, (_, day) => make(random, day));
}

function poisson(random: Random, rate: number): number {
  let count = 0;
  for (let product = random.uniform(); product > Math.exp(-rate); product *= random.uniform()) count++;
  return count;
}

function expectCoherent(made: readonly Made[]): void {
  const breaksMarkov = ({ prediction, mean, quantiles = [] }: ForecastStep | ForecastTotal): boolean =>
    prediction > 2 * mean || quantiles.some((quantile, k) => quantile > mean / (1 - SHARES[k]));
  expect(made.filter(({ next, total }) => breaksMarkov(next) || breaksMarkov(total))).toEqual([]);
  expect(made.filter(({ next, total }) => total.upper < next.upper || total.prediction < next.prediction)).toEqual([]);
}

describe("rare sales", () => {
  test.each([
    [0.05, 1, false],
    [0.2, 1, false],
    [0.2, 2.5, true],
    [0.35, 12, true],
  ])(
    "on a share %f of days, of %f each, have a lower bound of 0 and a steady mean (prices: %s)",
    (rate, size, priced) => {
      const values = series(3, 300, (random) => size * Number(random.uniform() < rate));
      const made = backtest(values, 100, 2, priced ? values.map((_, day) => (day % 10 < 7 ? 2 : 1.5)) : undefined);
      expectCoherent(made);
      expect(made.filter(({ next }) => next.lower > 0)).toEqual([]);
      // Smoothers that follow every sale are off by this much.
      const restless = Math.sqrt((rate * (1 - rate)) / 10);
      expect(Math.sqrt(mean(made.map(({ next }) => (next.mean / size - rate) ** 2)))).toBeLessThan(0.85 * restless);
    },
  );

  test("a steady seller that is out of stock on random days has the bounds 0 and about its usual sales", () => {
    const values = series(1, 200, (random) => (random.uniform() < 0.35 ? 0 : 100 + 5 * random.normal()));
    for (const { next } of backtest(values, 150, 2)) {
      expect(next.lower).toBe(0);
      expect(Math.abs(next.upper - 107)).toBeLessThan(10);
    }
  });

  test("a product that has begun to sell every day soon has the median of its new sales", () => {
    const values = series(1, 200, (random, day) => (day < 150 ? Number(random.uniform() < 0.1) : 5 + random.below(7)));
    const errors = backtest(values, 160, 2).map(({ next }) => Math.abs(next.prediction - 8));
    expect(mean(errors)).toBeLessThan(1.5);
  });

  test("a product that has begun to sell every day is soon rid of the bounds of its rare sales", () => {
    const values = series(1, 160, (random, day) => poisson(random, day < 100 ? 0.1 : 20));
    const made = backtest(values, 110, 7);
    // The true bounds are 28 and 160.
    expect(mean(made.map(({ next }) => next.upper))).toBeLessThan(40);
    expect(mean(made.map(({ total }) => total.upper))).toBeLessThan(220);
  });

  test("a few large sales in a row end rare sales, however common small ones were", () => {
    const values = series(1, 112, (random, day) => poisson(random, day < 100 ? 0.5 : 20));
    expect(mean(backtest(values, 103, 2).map(({ next }) => next.prediction))).toBeGreaterThan(15);
  });

  test("one large order over two days does not end rare sales", () => {
    const values = series(1, 216, (random, day) => (day >= 200 && day < 202 ? 40 : poisson(random, 0.15)));
    // At a rate of 40 the total would be 560.
    expect(backtest(values, 201, 14)[0].total.upper).toBeLessThan(200);
  });

  test("the median is over halfway to the new level as soon as rare sales have ended", () => {
    const values = series(1, 107, (random, day) => poisson(random, day < 100 ? 0.1 : 20));
    for (const { next } of backtest(values, 103, 2)) expect(next.prediction).toBeGreaterThan(10);
  });

  test("the zeros between selling seasons do not make sales rare", () => {
    const values = series(1, 250, (random, day) => (day % 60 < 30 ? poisson(random, 5) : 0));
    const opening = backtest(values, 120, 2).filter((_, day) => day % 60 > 0 && day % 60 < 6);
    expect(mean(opening.map(({ next }) => next.prediction))).toBeGreaterThan(4);
  });

  test("a slow seller is forecast to sell next to nothing on closed days, and the rest on the others", () => {
    const values = series(1, 140, (random, day) => (day % 7 > 4 ? 0 : poisson(random, 1)));
    const steps = backtest(values, 84, 2).map(({ next }) => next);
    const isClosed = ({ time }: ForecastStep): boolean => new Date(time).getUTCDay() % 6 === 0;
    expect(mean(steps.filter(isClosed).map((step) => step.mean))).toBeLessThan(0.2);
    expect(mean(steps.filter((step) => !isClosed(step)).map((step) => step.mean))).toBeGreaterThan(0.8);
  });

  test("closed days do not make a young seller's sales rare", () => {
    const medians = [1, 2, 3, 4].flatMap((seed) => {
      const values = series(seed, 44, (random, day) => (day % 7 > 4 ? 0 : poisson(random, 3)));
      return backtest(values, 20, 2).flatMap(({ next }, i) => (i % 7 > 4 ? [] : next.prediction));
    });
    expect(mean(medians)).toBeGreaterThan(2.4);
  });

  test("one return leaves the quantiles whole", () => {
    const values = series(1, 150, (random, day) => (day === 10 ? -1 : Number(random.uniform() < 0.2)));
    for (const { next } of backtest(values, 100, 2)) {
      expect([next.lower, next.quantiles?.[0], next.upper]).toEqual([0, 0, 1]);
    }
  });
});

test("the numbers of a forecast agree with each other through a closure", () => {
  const values = series(1, 120, (random, day) => (day > 60 && day < 100 ? 0 : 100 + 20 * random.normal()));
  expectCoherent(backtest(values, 10, 3));
});

test("a flag that is left blank on other days is forecast as one that is 0 on them", () => {
  const isFair = (day: number): boolean => day % 50 === 10;
  const values = series(1, 100, (random, day) => (isFair(day) ? 600 : 100 + 4 * random.normal()));
  const [blank, zero] = [null, 0].map((otherwise) => {
    const forecaster = new Forecaster({ horizon: 1, knownAhead: ["fair"] });
    for (const [day, value] of values.entries())
      forecaster.learnOne(dayOf(day), value, { fair: isFair(day) ? 1 : otherwise });
    return forecaster.forecast({ future: [{ fair: 1 }] })[0].prediction;
  });
  expect(Math.abs(blank - zero)).toBeLessThan(1);
});

test.each([0, 1, 2, 3])("a value mistyped at a flag's time %i is not expected at its sixth", (mistyped) => {
  const forecaster = new Forecaster({ horizon: 1, knownAhead: ["fair"] });
  for (const [day, noise] of series(1, 170, (random) => 5 * random.normal()).entries()) {
    const fair = Number(day % 30 === 20);
    forecaster.learnOne(dayOf(day), (100 + 200 * fair + noise) * (day === 20 + 30 * mistyped ? 10 : 1), { fair });
  }
  expect(Math.abs(forecaster.forecast({ future: [{ fair: 1 }] })[0].prediction - 300)).toBeLessThan(60);
});

test("a flag's first weak day does not make a glitch of its second", () => {
  const forecaster = new Forecaster({ horizon: 1, knownAhead: ["fair"] });
  for (const [day, noise] of series(1, 80, (random) => 5 * random.normal()).entries())
    forecaster.learnOne(dayOf(day), ({ 20: 110, 50: 600 }[day] ?? 100) + noise, { fair: Number(day % 30 === 20) });
  expect(forecaster.forecast({ future: [{ fair: 1 }] })[0].prediction).toBeGreaterThan(400);
});

test("months with a stray row on the 15th are not twice a month", () => {
  const forecaster = new Forecaster<Date>({ horizon: 2 });
  for (let month = 0; month < 24; month++)
    for (const day of month < 2 ? [1, 15] : [1]) forecaster.learnOne(new Date(Date.UTC(2020, month, day)), 100);
  const [first, second] = forecaster.forecast().map(({ time }) => time.getTime());
  expect((second - first) / 86_400_000).toBeGreaterThan(27);
});

describe("weekly sales", () => {
  const holds = (week: number, isIt: (date: Date) => boolean): boolean =>
    [0, 1, 2, 3, 4, 5, 6].some((day) => isIt(dayOf(7 * week + day)));
  const isChristmas = (week: number): boolean => holds(week, (date) => date.toISOString().includes("-12-23"));
  const isBlackFriday = (week: number): boolean =>
    holds(week, (date) => date.getUTCDay() === 5 && /-11-2[3-9]/.test(date.toISOString()));

  /** From the third year to the fifth, how far each week's forecast of four weeks before is from the truth. */
  function misses(truth: (week: number) => number): number[] {
    const [forecaster, random] = [new Forecaster({ horizon: 4 }), new Random(1)];
    return Array.from({ length: 262 }, (_, week) => {
      forecaster.learnOne(dayOf(7 * week), truth(week) * (1 + 0.05 * random.normal()));
      return Math.abs(forecaster.forecast()[3].prediction - truth(week + 4));
    }).slice(112);
  }

  test.each([
    ["a peak that builds up", (week) => (isChristmas(week) ? 600 : isChristmas(week + 1) ? 400 : 100)],
    ["a peak on a fixed weekday", (week) => (isBlackFriday(week) ? 500 : 100)],
    ["a peak every 52 weeks", (week) => (week % 52 === 20 ? 500 : 100)],
    ["a closed week", (week) => (isChristmas(week) ? 0 : 100)],
  ])("expect %s that has come twice", (_, truth) => {
    expect(Math.max(...misses(truth))).toBeLessThan(60);
  });

  test.each([22, 23, 24, 25, 26, 27, 28])(
    "allow for a peak on December %i in either week that it may be in",
    (date) => {
      const [forecaster, random] = [new Forecaster({ horizon: 1 }), new Random(date)];
      for (let week = 0; week < 370; week++) {
        const isPeak = holds(week, (day) => day.toISOString().includes(`-12-${date}`));
        if (isPeak && week > 110) expect(forecaster.forecast()[0].upper).toBeGreaterThan(400);
        forecaster.learnOne(dayOf(7 * week), (isPeak ? 500 : 100) * (1 + 0.05 * random.normal()));
      }
    },
  );

  test("seldom take promotions that came at random for yearly peaks", () => {
    const times = Array.from({ length: 210 }, (_, week) => dayOf(7 * week).getTime());
    const found = (seed: number): string[] =>
      yearlyWeeks(
        times,
        series(seed, times.length, (random) => Number(random.uniform() < 0.08)),
      );
    expect(Array.from({ length: 100 }, (_, seed) => found(seed)).flat().length).toBeLessThan(10);
  });
});

describe("with a price", () => {
  test("a price cut adds nothing to a product that has long stopped selling", () => {
    const prices = series(1, 152, (_, day) => (day === 150 || (day < 60 && day % 21 < 5) ? 2 : 3));
    const values = series(1, 152, (random, day) => (day < 60 ? poisson(random, prices[day] < 3 ? 8 : 4) : 0));
    const [{ next }] = backtest(values, 149, 2, prices);
    expect(next.mean).toBeLessThan(0.05);
  });

  test("a steep trend is forecast with under twice the error of the noise", () => {
    const prices = series(1, 200, (random) => 2 + random.uniform());
    const values = series(2, 200, (random, day) => 200 + 4 * day - 40 * prices[day] + 2 * random.normal());
    const errors = backtest(values, 100, 2, prices).map(({ next, came }) => Math.abs(next.prediction - came[0]));
    // The noise alone gives 1.6.
    expect(mean(errors)).toBeLessThan(3.2);
  });

  test.each([1, 2, 3, 4, 5, 6])("moves of a cent make up no effect of a large change (%i)", (seed) => {
    const forecaster = new Forecaster({ horizon: 2, knownAhead: ["price"] });
    for (const [day, value] of series(seed, 100, (random) => poisson(random, 30)).entries())
      forecaster.learnOne(dayOf(day), value, { price: day % (10 * seed) < 5 * seed ? 1.99 : 2 });
    for (const step of forecaster.forecast({ future: [{ price: 2.5 }, { price: 1.5 }] }))
      for (const amount of [step.prediction, step.mean]) expect(Math.abs(amount - 30)).toBeLessThan(12);
  });

  test("totals allow for deep cuts, whose effect differs from one to the next", () => {
    const held = [1, 2, 3, 4, 5, 6].flatMap((seed) => {
      const prices = series(seed, 120, (random) => (random.uniform() < 0.15 ? 1 + random.uniform() / 2 : 2));
      const noise = (day: number): number => (prices[day] < 2 ? 0.5 : 0.1);
      const values = series(
        9 + seed,
        120,
        (random, day) => 800 * prices[day] ** -3 * Math.exp(noise(day) * random.normal()),
      );
      return backtest(values, 40, 6, prices).map(({ total, came }) =>
        Number(6 * mean(came) <= (total.quantiles?.[2] ?? 0)),
      );
    });
    expect(mean(held)).toBeGreaterThan(0.88);
  });
});
