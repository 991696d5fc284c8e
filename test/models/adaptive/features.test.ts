import { AdaptiveClassifier, AdaptiveRegressor, save } from "online-newton";
import { expect, test } from "vitest";
import { coin, errors, leastLoss, losses, mean, plane, rms, rows } from "./streams.js";

const lateError = (stream, options) => rms(errors(new AdaptiveRegressor(options), stream).slice(stream.length / 2));

test("categories, booleans and the fact of being missing are all learned", () => {
  const stream = rows(3000, (random) => {
    const x = {
      town: `t${random.below(5)}`,
      member: random.uniform() < 0.3,
      income: random.uniform() < 0.2 ? null : 5e4 + 1e4 * random.normal(),
    };
    const y = (x.town === "t2" ? 8 : 0) + (x.member ? 4 : 0) + (x.income === null ? -20 : x.income / 1e4);
    return [x, y + random.normal()];
  });
  expect(lateError(stream)).toBeLessThan(1.06);
});

test("a feature and a category that first appear late are learned", () => {
  const stream = rows(4000, (random, i) => {
    const [x, y] = plane(random);
    if (i < 1500) return [{ ...x, town: "Oslo" }, y];
    const late = { depth: 1e5 * random.normal(), town: random.uniform() < 0.5 ? "Oslo" : "Lima" };
    return [{ ...x, ...late }, y + 4e-5 * late.depth + (late.town === "Lima" ? 5 : 0)];
  });
  expect(lateError(stream)).toBeLessThan(1.1);
});

test.each([0, 10, 19])("a wild value in row %i, before its scale is known, does not silence the feature", (at) => {
  const spoil = (stream) => stream.with(at, [{ ...stream[at][0], a: -1e9 }, stream[at][1]]);
  expect(lateError(spoil(rows(1000, plane)))).toBeLessThan(1.1);
  const stream = rows(1000, coin);
  const late = losses(new AdaptiveClassifier(), spoil(stream)).slice(500);
  expect(mean(late)).toBeLessThan(1.05 * leastLoss(stream.slice(500)));
});

test("numbers declared categorical are codes, not quantities", () => {
  const stream = rows(2000, (random) => {
    const code = 100 + random.below(5);
    return [{ code }, (code === 102 ? 10 : 0) + random.normal()];
  });
  expect(lateError(stream, { categorical: ["code"] })).toBeLessThan(1.06);
  expect(lateError(stream)).toBeGreaterThan(3);
});

test("a text is learned by its words, in any letter case", () => {
  const letters = (random) => String.fromCharCode(97 + random.below(26), 97 + random.below(26));
  const stream = rows(1000, (random) => {
    const spam = random.uniform() < 0.5;
    return [{ message: `${letters(random)} ${spam ? "Prize!" : "lunch"} ${letters(random)}` }, spam];
  });
  const model = new AdaptiveClassifier({ text: ["message"] });
  expect(mean(losses(model, stream).slice(500))).toBeLessThan(0.05);
  expect(model.predictOne({ message: "a PRIZE, just for you" })).toBe(true);
  const strongest = model.strongest(2).map(({ feature }) => feature);
  expect(strongest.sort()).toEqual(["message:lunch", "message:prize"]);
});

test("a column of unique IDs changes no prediction, and takes no place in the matrix", () => {
  const stream = rows(2000, plane);
  const model = new AdaptiveRegressor({ maxDense: 4, maxTail: 100 });
  const withIds = stream.map(([x, y], i) => [{ ...x, id: `user-${i}` }, y]);
  expect(errors(model, withIds)).toEqual(errors(new AdaptiveRegressor(), stream));
  expect([...model.weights.keys()]).toEqual(["a", "b", "c"]);
});

test("thousands of IDs do not push a useful word out of a full tail, and the model stops growing", () => {
  const stream = rows(8000, (random, i) => {
    const rare = random.uniform() < 0.05;
    return [{ id: `user-${i}`, note: rare ? "urgent" : "plain" }, (rare ? 10 : 0) + random.normal()];
  });
  const model = new AdaptiveRegressor({ text: ["note"], maxTail: 200 });
  // By then the distribution of the errors has all its parts too.
  errors(model, stream.slice(0, 2500));
  const size = save(model).length;
  expect(rms(errors(model, stream.slice(2500)))).toBeLessThan(1.06);
  expect(save(model).length / size).toBeLessThan(1.02);
});

test("a category with hundreds of recurring values is learned", () => {
  const effects = rows(400, (random) => 3 * random.normal(), 2);
  const stream = rows(30_000, (random) => {
    const shop = random.below(effects.length);
    return [{ shop: `s${shop}` }, effects[shop] + random.normal()];
  });
  expect(lateError(stream)).toBeLessThan(1.1);
});

test("thousands of sparse numbers are learned", () => {
  const effects = rows(2000, (random) => random.normal(), 2);
  const stream = rows(30_000, (random) => {
    const present = new Set(Array.from({ length: 5 }, () => random.below(effects.length)));
    const y = [...present].reduce((sum, i) => sum + effects[i], random.normal());
    return [Object.fromEntries([...present].map((i) => [`f${i}`, 1])), y];
  });
  // Knowing nothing would score √6.
  expect(lateError(stream)).toBeLessThan(1.15);
});

test("a table with more numbers than maxDense is still learned", () => {
  const effects = rows(30, (random) => random.normal(), 2);
  const stream = rows(4000, (random) => {
    const x = effects.map(() => random.normal());
    return [x, x.reduce((sum, value, i) => sum + value * effects[i], random.normal())];
  });
  expect(lateError(stream, { maxDense: 10 })).toBeLessThan(1.15);
});

test("numbers far from zero are learned beyond maxDense too", () => {
  const effects = rows(30, (random) => random.normal(), 2);
  const stream = rows(4000, (random) => {
    const x = effects.map(() => random.normal());
    return [x.map((value) => 1000 + value), x.reduce((sum, value, i) => sum + value * effects[i], random.normal())];
  });
  expect(lateError(stream, { maxDense: 10 })).toBeLessThan(1.15);
});

test("a zero is not taken for a missing number beyond maxDense", () => {
  const stream = rows(4000, (random) => {
    const ratings = Array.from({ length: 30 }, () => random.below(10));
    return [ratings, ratings.reduce((sum, value, i) => sum + value * Math.sin(i), random.normal())];
  });
  expect(lateError(stream, { maxDense: 10 })).toBeLessThan(1.15);
});

test("a feature that was stuck for long is used soon after it moves again", () => {
  const stream = rows(100_200, (random, i) => {
    const a = i > 1000 && i < 100_000 ? 0 : random.normal();
    return [{ a }, 5 * a + random.normal()];
  });
  // Without the feature it would score √26.
  expect(rms(errors(new AdaptiveRegressor(), stream).slice(100_020))).toBeLessThan(1.5);
});

test("equal columns that grow through 100 powers of ten cause no blow-up", () => {
  const stream = rows(2000, (random, i) => {
    const a = 10 ** (i / 20 - 50) * (1 + random.uniform());
    return [{ a, b: a, c: 3 * a }, random.normal()];
  });
  expect(lateError(stream)).toBeLessThan(1.2);
});

test.each([
  [{ maxDense: -1 }, /maxDense/],
  [{ maxTail: 0 }, /maxTail/],
  [{ text: "message" }, /text/],
  [{ lr: 0.1 }, /lr/],
])("the options %j are refused by name", (options, message) => {
  expect(() => new AdaptiveRegressor(options)).toThrow(message);
  expect(() => new AdaptiveClassifier(options)).toThrow(message);
});

test("a field cannot be both text and a category", () => {
  expect(() => new AdaptiveRegressor({ text: ["note"], categorical: ["note"] })).toThrow('"note" is in both');
});
