import { AdaptiveRegressor, progressiveValScore, RMSE } from "online-newton";
import { expect, test } from "vitest";
import { solve } from "../../support/direct.js";
import { errors, mean, plane, rms, rows } from "./streams.js";

const trained = (stream) => {
  const model = new AdaptiveRegressor();
  errors(model, stream);
  return model;
};

test("its weights, in the user's units, come close to those of least squares", () => {
  const stream = rows(5000, (random) => {
    const x = { metres: 80 + 20 * random.normal(), grams: 1e-3 * random.normal() };
    return [x, 5e4 + 3000 * x.metres - 2e7 * x.grams + 5000 * random.normal()];
  });
  const design = stream.map(([x]) => [1, x.metres, x.grams]);
  const dot = (i, other) => design.reduce((sum, row, n) => sum + row[i] * other(n), 0);
  const gram = [0, 1, 2].map((i) => [0, 1, 2].map((j) => dot(i, (n) => design[n][j])));
  const moments = [0, 1, 2].map((i) => dot(i, (n) => stream[n][1]));
  const [intercept, metres, grams] = solve(gram, moments);
  const model = trained(stream);
  expect(model.weights.get("metres") / metres).toBeCloseTo(1, 1);
  expect(model.weights.get("grams") / grams).toBeCloseTo(1, 1);
  expect(model.intercept / intercept).toBeCloseTo(1, 1);
});

test("on a steady stream its error is within 3% of the noise", () => {
  const stream = rows(3000, plane);
  const noise = stream.map(([x, y]) => y - 10 - 2 * x.a + 3 * x.b);
  expect(rms(errors(new AdaptiveRegressor(), stream).slice(200))).toBeLessThan(1.03 * rms(noise.slice(200)));
});

test.each([1e6, 1e-6])("multiplying a feature or the target by %s changes no relative error", (factor) => {
  const stream = rows(1000, plane);
  const plain = rms(errors(new AdaptiveRegressor(), stream));
  const wider = stream.map(([x, y]) => [{ ...x, a: factor * x.a }, y]);
  const taller = stream.map(([x, y]) => [x, factor * y]);
  expect(rms(errors(new AdaptiveRegressor(), wider)) / plain).toBeCloseTo(1, 6);
  expect(rms(errors(new AdaptiveRegressor(), taller)) / plain / factor).toBeCloseTo(1, 6);
});

test("an offset of a billion in a feature and the target costs only the first row", () => {
  const stream = rows(1000, plane);
  const moved = stream.map(([x, y]) => [{ ...x, a: 1e9 + x.a }, 1e9 + y]);
  const [plain, offset] = [stream, moved].map((each) => rms(errors(new AdaptiveRegressor(), each).slice(1)));
  expect(offset / plain).toBeCloseTo(1, 3);
});

test.each([10, 50, 1000])("one wild target in row %i leaves the next predictions nearly as they were", (at) => {
  const stream = rows(at + 300, plane);
  const spoiled = stream.with(at, [stream[at][0], 1e9]);
  const [plain, after] = [stream, spoiled].map((each) => rms(errors(new AdaptiveRegressor(), each).slice(at + 100)));
  expect(after).toBeLessThan(1.5 * plain);
});

test("a wild target in the very first row is forgotten", () => {
  const stream = rows(1000, plane).map(([x, y], i) => [x, i === 0 ? 1e6 : y]);
  expect(rms(errors(new AdaptiveRegressor(), stream).slice(300))).toBeLessThan(1.15);
});

test("one wild feature value does no lasting harm", () => {
  const stream = rows(1300, plane);
  const spoiled = stream.with(1000, [{ ...stream[1000][0], a: 1e12 }, stream[1000][1]]);
  expect(rms(errors(new AdaptiveRegressor(), spoiled).slice(1050))).toBeLessThan(1.3);
});

test.each([5, 1000, -1e9])("a lasting jump of %s is followed within 30 rows", (jump) => {
  const stream = rows(1300, plane).map(([x, y], i) => [x, i < 1000 ? y : y + jump]);
  expect(rms(errors(new AdaptiveRegressor(), stream).slice(1030))).toBeLessThan(1.3);
});

test("weights that flip are learned anew", () => {
  const stream = rows(4000, plane).map(([x, y], i) => [x, i < 3000 ? y : 20 - y]);
  expect(rms(errors(new AdaptiveRegressor(), stream).slice(3500))).toBeLessThan(1.2);
});

test.each([24, 50])("a counter that wraps every %i rows is learned, though its steps look like drift", (period) => {
  const stream = rows(1000, (random, i) => {
    const [x, y] = plane(random);
    return [{ ...x, hour: i % period }, y + 10 * (i % period)];
  });
  expect(rms(errors(new AdaptiveRegressor(), stream).slice(300))).toBeLessThan(1.3);
});

test("a feature that wanders off, as a price does, is learned to within the noise", () => {
  let price = 100;
  const stream = rows(3000, (random) => {
    const [x, y] = plane(random);
    price += random.normal();
    return [{ ...x, price }, y + 20 * price];
  });
  expect(rms(errors(new AdaptiveRegressor(), stream).slice(300))).toBeLessThan(1.1);
});

test("a steep trend is learned from a row number and a timestamp that say the same", () => {
  const stream = rows(20_000, (random, i) => [{ number: i, time: 1.7e9 + 60 * i }, 5 * i + random.normal()]);
  expect(rms(errors(new AdaptiveRegressor(), stream).slice(500))).toBeLessThan(1.05);
});

test("an amount with a long tail is followed far beyond its usual values", () => {
  const stream = rows(5000, (random) => {
    const [x, y] = plane(random);
    const amount = (1 - random.uniform()) ** -0.4;
    return [{ ...x, amount }, y + 20 * amount];
  });
  expect(rms(errors(new AdaptiveRegressor(), stream).slice(300))).toBeLessThan(1.1);
});

test("effects 10,000 times the noise are learned to within it in 300 rows", () => {
  const stream = rows(1000, plane).map(([x, y]) => [x, y + 1e4 * x.a]);
  expect(rms(errors(new AdaptiveRegressor(), stream).slice(300))).toBeLessThan(1.1);
});

test("a row number and a day of the year, which grow and wrap, cause no blow-up", () => {
  const stream = rows(12_000, (random, i) => {
    const [x, y] = plane(random);
    return [{ ...x, number: i, year: Math.floor(i / 5000), day: (i % 5000) >> 4 }, y + 3 * Math.sin(i / 50)];
  });
  const misses = errors(new AdaptiveRegressor(), stream).map(Math.abs);
  // Until the first wrap the two rise together, and least squares has a standard error of about 35 on that row.
  expect(misses[5000]).toBeLessThan(70);
  expect(Math.max(...misses.with(5000, 0).slice(100))).toBeLessThan(10);
});

test("sample weights give the weighted mean, whatever their unit", () => {
  const levelWith = (unit) => {
    const model = new AdaptiveRegressor();
    const predictions = rows(4000, (random) => {
      const heavy = random.uniform() < 0.5;
      model.learnOne({}, heavy ? 10 : 0, heavy ? 4 * unit : unit);
      return model.predictOne({});
    });
    return mean(predictions.slice(2000));
  };
  for (const unit of [1, 1e-4, 1e4]) expect(Math.abs(levelWith(unit) - 8)).toBeLessThan(0.3);
});

const NOISES = {
  even: (random) => random.normal(),
  heavy: (random) => random.normal() / Math.max(random.uniform(), 0.02),
  skewed: (random) => -Math.log(1 - random.uniform()),
  growing: (random, i) => random.normal() * (1 + i / 100),
};

test.each(Object.keys(NOISES))("intervals hold their share of targets with %s noise", (name) => {
  const model = new AdaptiveRegressor();
  const levels = [0.5, 0.9, 0.99];
  const held = rows(4000, (random, i) => {
    const x = { a: random.normal() };
    const y = 5 * x.a + NOISES[name](random, i);
    const intervals = levels.map((level) => model.predictInterval(x, level));
    model.learnOne(x, y);
    return intervals.map(([low, high]) => Number(low <= y && y <= high));
  });
  const [half, most, nearlyAll] = levels.map((_, i) => mean(held.map((row) => row[i])));
  expect(Math.abs(half - 0.5)).toBeLessThan(0.03);
  expect(Math.abs(most - 0.9)).toBeLessThan(0.02);
  expect(Math.abs(nearlyAll - 0.99)).toBeLessThan(0.009);
});

test("an interval is unbounded at first, and later as wide as the noise asks", () => {
  expect(new AdaptiveRegressor().predictInterval({ a: 1 })).toEqual([-Infinity, Infinity]);
  const [low, high] = trained(rows(3000, plane)).predictInterval({ a: 0, b: 0, c: 0 });
  expect(Math.abs((high - low) / 2 - 1.645)).toBeLessThan(0.3);
  expect(() => new AdaptiveRegressor().predictInterval({}, 90)).toThrow(/level/);
});

test("late labels are judged on what was predicted at the time", () => {
  // The noise stays for about 20 rows. With hindsight the last error looks useful, yet 100 rows late it is not.
  let noise = 0;
  const stream = rows(8000, (random) => {
    noise = 0.95 * noise + Math.sqrt(1 - 0.95 ** 2) * random.normal();
    const a = random.normal();
    return [{ a }, 3 * a + noise];
  });
  const late = progressiveValScore(stream, new AdaptiveRegressor(), new RMSE(), { delay: 100 }).get();
  const hindsight = new AdaptiveRegressor();
  const misses = stream.map(([x, y], i) => {
    if (i >= 100) hindsight.learnOne(...stream[i - 100]);
    return hindsight.predictOne(x) - y;
  });
  expect(late).toBeLessThan(1.15);
  expect(rms(misses)).toBeGreaterThan(1.3);
});

test("a prediction is the baseline plus each feature's contribution", () => {
  const stream = rows(2000, (random) => {
    const [x, y] = plane(random);
    const town = ["Oslo", "Lima", "Pune"][random.below(3)];
    return [{ ...x, town }, y + (town === "Lima" ? 6 : 0)];
  });
  const model = trained(stream);
  const x = { a: 1, b: 2, c: 0, town: "Lima" };
  const { score, baseline, contributions } = model.explainOne(x);
  expect(score).toBeCloseTo(model.predictOne(x), 9);
  expect([...contributions.keys()]).toEqual(["b", "town", "a", "c"]);
  // Beside a mean row, which is in Lima a third of the time.
  for (const [name, truth] of Object.entries({ a: 2, b: -6, c: 0, town: 4 })) {
    expect(Math.abs(contributions.get(name) - truth), name).toBeLessThan(0.4);
  }
  expect(Math.abs(baseline - 12)).toBeLessThan(0.4);
  const { weights, intercept } = model;
  expect(intercept + weights.get("a") + 2 * weights.get("b") + weights.get("town=Lima")).toBeCloseTo(score, 9);
});

test("a constant target is predicted exactly, and a change after it is followed", () => {
  const stream = rows(300, (random, i) => [{ a: random.normal() }, i < 200 ? 7 : 9]);
  const all = errors(new AdaptiveRegressor(), stream);
  expect(rms(all.slice(1, 200))).toBe(0);
  expect(rms(all.slice(230))).toBeLessThan(0.1);
});

test("a target that is nearly always 0 is predicted by its mean", () => {
  const stream = rows(20_000, (random) => [{ a: random.normal() }, random.uniform() < 0.01 ? 100 : 0]);
  expect(Math.abs(mean(errors(new AdaptiveRegressor(), stream).slice(5000)))).toBeLessThan(0.3);
});

test("large targets that are rare but recur are learned, with the feature that foretells them", () => {
  const stream = rows(40_000, (random) => {
    const risky = random.uniform() < 0.2;
    return [{ risky }, random.normal() + (risky && random.uniform() < 0.03 ? 1000 : 0)];
  });
  expect(Math.abs(trained(stream).weights.get("risky") - 30)).toBeLessThan(10);
});
