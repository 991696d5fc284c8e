import { Bandit, save } from "online-newton";
import { expect, test } from "vitest";
import { chancesOfBest } from "../../../src/models/bandit/thompson.js";
import { Random } from "../../support/random.js";

const RATES = { a: 0.5, b: 0.45, c: 0.4, d: 0.1 };
const actions = Object.keys(RATES);

function trained(options = {}) {
  const [bandit, random] = [new Bandit({ actions, seed: 1, ...options }), new Random(1)];
  for (let i = 0; i < 80; i++) {
    bandit.learn({ x: { hour: i % 7 }, action: actions[i % 4] }, random.uniform() < RATES[actions[i % 4]]);
  }
  return bandit;
}

/** Pearson's statistic. With three degrees of freedom, it passes 16.27 once in a thousand times. */
function chiSquare(choices, prospects) {
  return prospects.reduce((sum, { action, probability }) => {
    const expected = choices.length * probability;
    return sum + (choices.filter((choice) => choice.action === action).length - expected) ** 2 / expected;
  }, 0);
}

test("the frequencies of many choices match their probability", () => {
  const bandit = trained();
  const prospects = bandit.predict({ hour: 3 });
  const choices = Array.from({ length: 20_000 }, () => bandit.choose({ hour: 3 }));
  const stated = new Map(prospects.map(({ action, probability }) => [action, probability]));
  expect(choices.every(({ action, probability }) => probability === stated.get(action))).toBe(true);
  expect(Math.max(...stated.values())).toBeGreaterThan(5 * Math.min(...stated.values()));
  expect(chiSquare(choices, prospects)).toBeLessThan(16.27);
});

test("so do the first choices of neighbouring seeds", () => {
  const bandit = trained();
  const choices = Array.from({ length: 5000 }, (_, seed) => {
    bandit.reseed(seed);
    return bandit.choose({ hour: 3 });
  });
  expect(chiSquare(choices, bandit.predict({ hour: 3 }))).toBeLessThan(16.27);
});

test("a learning bandit's log, weighted by its probabilities, gives what each action would have earned", () => {
  const [bandit, random] = [new Bandit({ actions, seed: 2, epsilon: 0.3 }), new Random(2)];
  const estimates = { a: 0, b: 0, c: 0, d: 0 };
  for (let i = 0; i < 10_000; i++) {
    const choice = bandit.choose();
    const clicked = random.uniform() < RATES[choice.action];
    bandit.learn(choice, clicked);
    if (clicked) estimates[choice.action] += 1 / choice.probability / 10_000;
  }
  // Three standard errors, at the least probability of 0.075.
  for (const action of actions) {
    expect(Math.abs(estimates[action] - RATES[action])).toBeLessThan(3 * Math.sqrt(RATES[action] / 750));
  }
});

test("the probabilities sum to 1, none is below epsilon's share, and asking changes nothing", () => {
  const bandit = trained({ epsilon: 0.2 });
  const before = save(bandit);
  const chances = bandit.predict({ hour: 1e90 }, [...actions, "new"]).map(({ probability }) => probability);
  expect(chances.reduce((sum, chance) => sum + chance)).toBeCloseTo(1, 12);
  expect(Math.min(...chances)).toBeGreaterThanOrEqual(0.04);
  expect(save(bandit)).toBe(before);
  expect(bandit.choose({}, ["d"]).probability).toBe(1);
});

test("bandits without a seed draw differently", () => {
  const [first, second] = [0, 1].map(() => new Bandit({ actions }));
  const draws = (bandit) => Array.from({ length: 40 }, () => bandit.choose().action).join("");
  expect(draws(first)).not.toBe(draws(second));
});

test.each([
  [
    [0, 0.3, -1, 0.1],
    [0.2, 0.3, 1, 0.2],
  ],
  [
    [1, 0.99, -3],
    [0.001, 0.01, 2],
  ],
])("the integral for means %j and scales %j agrees with drawing the scores", (means, scales) => {
  const random = new Random(3);
  const wins = means.map(() => 0);
  for (let i = 0; i < 50_000; i++) {
    const scores = means.map((mean, a) => mean + scales[a] * Math.log(1 / random.uniform() - 1));
    wins[scores.indexOf(Math.max(...scores))] += 1 / 50_000;
  }
  for (const [a, chance] of chancesOfBest(means, scales).entries())
    expect(Math.abs(chance - wins[a])).toBeLessThan(0.02);
});
