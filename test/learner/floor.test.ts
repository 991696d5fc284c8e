// The floor's bounds are theorems, so they are held against labels that an enemy picks after seeing each prediction.
import { AdaptiveClassifier, AdaptiveRegressor, BoostedClassifier, BoostedRegressor } from "online-newton";
import { describe, expect, test } from "vitest";
import { Random } from "../support/random.js";

const ROWS = 1500;
const featuresOf = (random, i) => ({ a: random.normal(), row: i, hour: `h${(i >> 3) % 24}` });
const leastLikely = (probabilities) => probabilities.indexOf(Math.min(...probabilities));

const ENEMIES = {
  "always the least likely class": (_i, probabilities) => leastLikely(probabilities),
  "long runs that lull it, each ended by the least likely": (i, probabilities) =>
    i % 97 > 90 ? leastLikely(probabilities) : 0,
  "a rule that is reversed whenever it has been learned": (i, _probabilities, x) => Number(x.a > 0 === i % 120 < 60),
  "one class, and then another": (i) => Number(i > ROWS / 2),
};

describe.each([
  ["an adaptive classifier of 2 classes", AdaptiveClassifier, 2],
  ["an adaptive classifier of 4 classes", AdaptiveClassifier, 4],
  ["a boosted classifier of 2 classes", BoostedClassifier, 2],
])("%s stays within its bounds of the running class shares and of the steady filter", (_, Model, count) => {
  test.each(Object.entries(ENEMIES))("against %s", (_name, enemy) => {
    const classes = [...Array(count).keys()];
    const [model, random, seen] = [new Model({ classes }), new Random(1), classes.map(() => 0.5)];
    // Without drift a model is the steady filter under a floor of its own, which can only help it by as much again.
    const steady = new AdaptiveClassifier({ classes, drift: false });
    let [overConstant, overSteady, worstConstant, worstSteady] = [0, 0, 0, 0];
    for (let i = 0; i < ROWS; i++) {
      const x = featuresOf(random, i);
      const probabilities = classes.map((label) => model.predictProbaOne(x).get(label));
      const y = enemy(i, probabilities, x);
      overConstant += Math.log(seen[y] / (i + count / 2) / probabilities[y]);
      overSteady += Math.log(steadyProbability(steady, x, y) / probabilities[y]);
      [worstConstant, worstSteady] = [Math.max(worstConstant, overConstant), Math.max(worstSteady, overSteady)];
      seen[y]++;
      for (const each of [model, steady]) each.learnOne(x, y);
    }
    expect(worstConstant).toBeLessThan(Math.log(3) + 0.1);
    expect(worstSteady).toBeLessThan(Math.log(4.5) + 0.2);
  });
});

/** What the steady filter alone gives a class, from the forecast that a late label would judge. */
function steadyProbability(model, x, y) {
  const scores = model.classes.length > 2 ? model.classes.length : 1;
  const means = model.predictPending(x).memo.subarray(2 + scores, 2 + 2 * scores);
  return scores > 1 ? means[y] : y === 1 ? means[0] : 1 - means[0];
}

const TARGETS = {
  "always the far end of -1 to 1": (_i, prediction) => (prediction > 0 ? -1 : 1),
  "runs that lull it, each ended at the far end": (i, prediction) =>
    i % 23 > 19 ? -Math.sign(prediction) || 1 : Math.cos(i) / 2,
  "a slope that is reversed whenever it has been learned": (i, _prediction, x) =>
    Math.tanh(x.a) * (i % 40 < 20 ? 1 : -1),
};

describe.each([AdaptiveRegressor, BoostedRegressor])("%o stays within its bound of the running mean", (Model) => {
  test.each(Object.entries(TARGETS))("against %s", (_name, enemy) => {
    const [model, random] = [new Model(), new Random(1)];
    let [mean, regret, bound, curvature] = [0, 0, 0, 0];
    for (let i = 0; i < ROWS; i++) {
      const x = featuresOf(random, i);
      const prediction = model.predictOne(x);
      const y = enemy(i, prediction, x);
      regret += (y - prediction) ** 2 - (y - mean) ** 2;
      curvature = Math.max(curvature, (y - prediction) ** 2);
      model.learnOne(x, y);
      mean += (y - mean) / (i + 1);
      // The largest squared error so far, times the logarithm of the rows.
      bound = curvature * Math.log(2 + i);
      expect(regret).toBeLessThanOrEqual(bound + curvature);
    }
  });
});
