import { Bandit, evaluatePolicy, load, PolicyLog, save } from "online-newton";
import { expect, test } from "vitest";
import { normalBound } from "../../src/evaluate/empirical-likelihood.js";
import { estimateMean, estimatePolicy } from "../../src/models/off-policy/estimate.js";
import { Random } from "../support/random.js";

const ACTIONS = ["a", "b", "c"];
/** Half of the visitors are members. So "a" is worth 0.3, "b" 0.5, "c" 0.1, and the best for each visitor 0.7. */
const rate = (member, action) => ({ a: member ? 0.1 : 0.5, b: member ? 0.9 : 0.1, c: 0.1 })[action];
const best = ({ member }) => (member ? "b" : "a");

/** A log of a system that takes "a", but for a share of uniform choices. */
function logOf(rows, epsilon, seed = 1) {
  const random = new Random(seed);
  return Array.from({ length: rows }, () => {
    const member = random.below(2);
    const action = random.uniform() < epsilon ? ACTIONS[random.below(3)] : "a";
    const probability = epsilon / 3 + (action === "a" ? 1 - epsilon : 0);
    return { x: { member }, action, probability, reward: random.uniform() < rate(member, action), actions: ACTIONS };
  });
}

const holds = ({ lower, upper }, truth) => lower <= truth && truth <= upper;
const LOG = logOf(1500, 0.3);

test("normal bounds are the tables'", () => {
  expect(normalBound(0.95)).toBeCloseTo(1.959963985, 8);
  expect(normalBound(0.999)).toBeCloseTo(3.290526731, 8);
});

test("for clicks alone, the interval is the binomial likelihood ratio's", () => {
  const clicks = Float64Array.from({ length: 100 }, (_, i) => Number(i < 30));
  const { lower, upper } = estimateMean(clicks, 2);
  const deviance = (p) => 2 * (30 * Math.log(0.3 / p) + 70 * Math.log(0.7 / (1 - p)));
  for (const end of [lower, upper]) expect(deviance(end)).toBeCloseTo(4, 4);
  expect(lower).toBeLessThan(0.3);
  // With no click, the deviance is −2·n·log(1 − p).
  expect(estimateMean(new Float64Array(100), 2).upper).toBeCloseTo(1 - Math.exp(-0.02), 7);
});

test.each([0.002, 0.3])("intervals cover at an epsilon of %s, though the reward model is upside down", (epsilon) => {
  const covered = [0, 0];
  for (let seed = 1; seed <= 200; seed++) {
    const log = logOf(400, epsilon, seed);
    const column = (value) => Float64Array.from(log, value);
    const rewards = column(({ reward }) => reward);
    const weighted = {
      rewards,
      weights: column(({ x, action, probability }) => (action === best(x)) / probability),
      ofAction: column(({ x, action }) => 1 - rate(x.member, action)),
      ofPolicy: column(({ x }) => 1 - rate(x.member, best(x))),
      heaviest: 3 / epsilon,
    };
    const { value, lead } = estimatePolicy(weighted, estimateMean(rewards, 1.96), 1.96);
    covered[0] += holds(value, 0.7);
    covered[1] += holds(lead, 0.7 - 0.3);
  }
  // A true 95% falls below this once in a thousand times.
  expect(Math.min(...covered)).toBeGreaterThanOrEqual(180);
});

test("a better policy is found, with its reward and its lead", () => {
  const found = evaluatePolicy(LOG, best);
  expect([holds(found, 0.7), holds(found.lead, 0.4), found.verdict]).toEqual([true, true, "better"]);
  expect(found.upper - found.lower).toBeLessThan(0.12);
  // Kish's n / E[w²], with weights of 1 / 0.8 for half of the visitors and 1 / 0.1 for the others.
  expect(found.effectiveRows / (1500 / 5.625)).toBeCloseTo(1, 0);
  const surer = evaluatePolicy(LOG, best, { level: 0.999 });
  expect((surer.upper - surer.lower) / (found.upper - found.lower)).toBeCloseTo(3.29 / 1.96, 0);
});

test("a context that explains the rewards narrows the interval", () => {
  const [informed, blind] = [undefined, []].map((context) => evaluatePolicy(LOG, () => "b", { context }));
  expect(informed.upper - informed.lower).toBeLessThan(0.75 * (blind.upper - blind.lower));
});

test("a nearly greedy log says that it cannot tell, and a log of the kind that it asks for can", () => {
  const found = evaluatePolicy(logOf(1000, 0.002), () => "b");
  expect([found.verdict, holds(found, 0.5)]).toEqual(["cannot tell", true]);
  expect(found.effectiveRows).toBeLessThan(5);
  expect(found.note).toContain(`epsilon of ${found.needs.epsilon}`);
  const { needs } = evaluatePolicy(logOf(300, 0.03, 2), best);
  expect(evaluatePolicy(logOf(needs.rows, needs.epsilon, 3), best).verdict).toBe("better");
});

test("a log that is sorted by its reward or its action still holds the truth", () => {
  for (const key of ["reward", "action"]) {
    const sorted = LOG.toSorted((a, b) => String(a[key]).localeCompare(String(b[key])));
    expect(holds(evaluatePolicy(sorted, best), 0.7)).toBe(true);
  }
});

test("an action that was never tried may be worth anything", () => {
  const unlisted = LOG.slice(0, 300).map(({ actions: _, ...line }) => line);
  for (const options of [{}, { actions: [...ACTIONS, "new"] }]) {
    const { lower, upper, effectiveRows, verdict } = evaluatePolicy(unlisted, () => "new", options);
    expect([lower < 0.01, upper > 0.99, effectiveRows, verdict]).toEqual([true, true, 0, "cannot tell"]);
  }
});

test("an action that some visitors could never get is not judged by the others", () => {
  const log = LOG.map((line) => (line.x.member ? { ...line, action: "c", probability: 1, reward: false } : line));
  const found = evaluatePolicy(log, () => "b", { context: [] });
  // It is worth 0.1 to those who could get it, and so at most 0.55 to all, with a standard error of 0.055.
  expect([holds(found, 0.5), found.upper < 0.55 + 4 * 0.055]).toEqual([true, true]);
});

test("probabilities that cannot be right are named, and give no verdict", () => {
  const found = evaluatePolicy(
    LOG.map((line) => ({ ...line, probability: line.probability / 10 })),
    () => "a",
  );
  expect([found.verdict, found.lower, found.upper]).toEqual(["cannot tell", 0, 1]);
  expect(found.note).toMatch(/do not come as often as its probabilities say/);
});

test("the unit and offset of the rewards carry over to the estimate", () => {
  const short = LOG.slice(0, 300);
  const plain = evaluatePolicy(short, best);
  const costs = evaluatePolicy(
    short.map((line) => ({ ...line, reward: 1e6 * line.reward - 5e6 })),
    best,
  );
  expect(costs.lower).toBeCloseTo(1e6 * plain.lower - 5e6, 3);
  expect(costs.lead.upper).toBeCloseTo(1e6 * plain.lead.upper, 3);
  expect(evaluatePolicy(short, best, { range: [0, 100] }).upper).toBeGreaterThan(plain.upper + 1);
});

test("a policy may answer with an action, a list, a record or a Map, or be a bandit", () => {
  const log = new PolicyLog();
  for (const line of LOG.slice(0, 300)) log.add(line);
  const answers = [{ id: "b" }, [0, 1, 0], Float64Array.of(0, 1, 0), { b: 1 }, new Map([["b", 1]])];
  for (const answer of answers) expect(log.evaluate(() => answer)).toEqual(log.evaluate(() => "b"));
  const bandit = new Bandit({ actions: ACTIONS, seed: 1 });
  for (const line of logOf(300, 1, 2)) bandit.learn(line, line.reward);
  const before = save(bandit);
  const asFunction = log.evaluate((x) => bandit.predict(x).map(({ probability }) => probability));
  expect(log.evaluate(bandit)).toEqual(asFunction);
  expect([holds(asFunction, 0.7), save(bandit)]).toEqual([true, before]);
});

test("a bandit gains nothing on a log by having learned it", () => {
  const random = new Random(1);
  const estimates = Array.from({ length: 10 }, (_, seed) => {
    const bandit = new Bandit({ actions: ACTIONS, epsilon: 0.3, seed });
    const log = Array.from({ length: 150 }, () => {
      const choice = bandit.choose(Array.from({ length: 12 }, () => random.normal()));
      const reward = random.uniform() < 0.5;
      bandit.learn(choice, reward);
      return { ...choice.toJSON(), reward };
    });
    const held = new PolicyLog();
    for (const line of JSON.parse(JSON.stringify(log.toReversed()))) held.add(line);
    // A function hides the bandit, and so shows what its memory of the rewards would seem to be worth.
    const hidden = (x) => bandit.predict(x).map(({ probability }) => probability);
    return [held.evaluate(hidden).reward, held.evaluate(load(save(bandit))).reward];
  });
  const [flattered, fair] = [0, 1].map((i) => estimates.reduce((sum, pair) => sum + pair[i] / estimates.length, 0));
  // The rewards are a coin's. 1,500 of them, at weights of about 1.5, have a standard error near 0.016.
  expect(flattered - 0.5).toBeGreaterThan(0.04);
  expect(Math.abs(fair - 0.5)).toBeLessThan(0.04);
});

test("a reward that is not linear in the context narrows the interval too", () => {
  const random = new Random(1);
  const log = Array.from({ length: 1000 }, () => {
    const [x, action] = [{ u: random.below(2), v: random.below(2) }, ACTIONS[random.below(3)]];
    return { x, action, probability: 1 / 3, reward: (x.u === x.v) === (action === "a") };
  });
  // A perfect model leaves the variance of 1/4 between the visitors, for ±0.031. A linear one would leave ±0.054.
  const found = evaluatePolicy(log, () => "a");
  expect([holds(found, 0.5), found.upper - found.lower < 0.075]).toEqual([true, true]);
});

test("a ranking has what ran, the uniform choice, each fixed action and the given policies", () => {
  const log = new PolicyLog({ level: 0.99 });
  for (const line of LOG) log.add(line);
  const ranking = log.rank({ best });
  const truths = { best: 0.7, b: 0.5, ran: 0.3, uniform: 0.3, a: 0.3, c: 0.1 };
  expect(ranking.filter((policy) => holds(policy, truths[policy.name]))).toHaveLength(6);
  expect([0, 1, 5].map((place) => ranking[place].name)).toEqual(["best", "b", "c"]);
});

test("choices record what was offered, and a policy sees it as it was", () => {
  const bandit = new Bandit({ seed: 1, epsilon: 1 });
  const offers = [
    { id: 1, item: { price: 0 }, tags: ["new"] },
    { id: 2, item: { price: 0 } },
  ];
  const choices = Array.from({ length: 200 }, (_, i) => {
    [offers[0].item.price, offers[1].item.price] = [i % 2, 1 - (i % 2)];
    return load(save(bandit.choose({ i }, offers)));
  });
  expect(choices[0].actions).toEqual([
    { id: 1, "item.price": 0, tags: ["new"] },
    { id: 2, "item.price": 1 },
  ]);
  const dearest = (_, actions) => actions.find((action) => action["item.price"] === 1);
  const logs = [(choice) => JSON.parse(JSON.stringify(choice)), (choice) => choice].map((lineOf) =>
    choices.map((choice) => ({ ...lineOf(choice), reward: choice.action.item.price })),
  );
  expect(evaluatePolicy(logs[0], dearest).lower).toBeGreaterThan(0.95);
  expect(evaluatePolicy(logs[1], dearest)).toEqual(evaluatePolicy(logs[0], dearest));
});

test.each([
  [{ probability: 0 }, best, /Row 2: The probability must be a number above 0, at most 1, not 0/],
  [{ probability: 1.2 }, best, /Row 2: The probability .* not 1.2/],
  [{ probability: undefined }, best, /Row 2: The probability/],
  [{ reward: null }, best, /Row 2: The reward must be/],
  [{ action: "z" }, best, /Row 2: The action "z" is not among those that were offered/],
  [{}, () => "z", /Row 1: The policy chose "z", which was not offered/],
  [{}, () => [0.5, 0.5], /Row 1: The number of a policy's probabilities must be 3/],
  [{}, () => [1, 1, 1], /Row 1: The sum of a policy's probabilities must be 1, not 3/],
  [{}, () => undefined, /Row 1: A policy's answer must be an action/],
  [{}, "a", /A policy must be a function or a Bandit/],
])("a line with %j, or the policy %s, is refused", (fault, policy, message) => {
  expect(() => evaluatePolicy([LOG[0], { ...LOG[1], ...fault }], policy)).toThrow(message);
});

test("an empty log, a level of 95 and a reward out of range are refused", () => {
  expect(() => evaluatePolicy([], best)).toThrow(/no lines/);
  expect(() => evaluatePolicy(LOG, best, { level: 95 })).toThrow(/level must be/);
  expect(() => evaluatePolicy(LOG, best, { range: [2, 3] })).toThrow(/Row 1: The reward must be from 2 to 3/);
});

test.each([0, 1])(
  "the order in which the reward model learns owes nothing to the draws of a bandit of seed %i",
  (seed) => {
    const bandit = new Bandit({ actions: ACTIONS, epsilon: 1, seed });
    const log = Array.from({ length: 600 }, (_, i) => {
      const choice = bandit.choose({ member: i % 2 });
      return { ...choice.toJSON(), reward: choice.action === best(choice.toJSON().x) };
    });
    // The rewards follow from the context, so a model that has met every action leaves only its variance: ±0.04.
    for (const action of ["a", "b"]) {
      const found = evaluatePolicy(log, () => action);
      expect([holds(found, 0.5), found.upper - found.lower < 0.09]).toEqual([true, true]);
    }
  },
);
