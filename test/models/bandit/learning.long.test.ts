import { Bandit } from "online-newton";
import { expect, test } from "vitest";
import { Random } from "../../support/random.js";

const ACTIONS = ["a", "b", "c"];
const chanceOf = (bandit, action, x?, actions?) =>
  bandit.predict(x, actions).find((prospect) => prospect.action === action).probability;

/** Plays rounds whose best action `bestOf` knows, and returns how often it was chosen in the last fifth. */
function play(bandit, rounds, contextOf, bestOf, rewardOf) {
  const random = new Random(1);
  let hits = 0;
  for (let round = 0; round < rounds; round++) {
    const x = contextOf(random);
    const choice = bandit.choose(x);
    const isBest = choice.action === bestOf(x, round);
    bandit.learn(choice, rewardOf(isBest, random, round));
    if (isBest && round >= 0.8 * rounds) hits++;
  }
  return hits / (0.2 * rounds);
}

const click = (isBest, random) => random.uniform() < (isBest ? 0.7 : 0.2);
const person = (random) => ({ age: 20 + 60 * random.uniform(), noise: random.normal() });
const byAge = ({ age }) => (age < 40 ? "a" : age < 60 ? "b" : "c");
const fresh = (options = {}) => new Bandit({ actions: ACTIONS, seed: 1, ...options });

test.each([
  ["booleans", click],
  ["-1 and 1", (isBest, random) => (click(isBest, random) ? 1 : -1)],
  ["tiny numbers", (isBest, random) => 1e-30 * (isBest + 0.5 * random.normal())],
  ["huge numbers", (isBest, random) => 1e90 * (isBest + 0.5 * random.normal())],
  ["costs far from zero", (isBest, random) => -1e9 + isBest + 0.5 * random.normal()],
  [
    "sales that are mostly 0",
    (isBest, random) => (random.uniform() < (isBest ? 0.4 : 0.05) ? 20 + 60 * random.uniform() : 0),
  ],
  ["numbers with one fault", (isBest, random, round) => (round === 100 ? 1e12 : isBest + 0.5 * random.normal())],
  ["clicks, and a late double click", (isBest, random, round) => (round === 1590 ? 2 : click(isBest, random))],
])("rewards that are %s teach the best action for each context", (_, rewardOf) => {
  expect(play(fresh(), 2000, person, byAge, rewardOf)).toBeGreaterThan(0.8);
});

test("the unit and offset of the rewards change no choice", () => {
  const [plain, scaled] = [(y) => y, (y) => 1024 * y - 5000].map((convert) => {
    const bandit = fresh();
    play(bandit, 300, person, byAge, (isBest, random) => convert(isBest + random.normal()));
    return bandit.predict({ age: 41 });
  });
  for (const [i, { probability, reward }] of plain.entries()) {
    expect(scaled[i].probability).toBeCloseTo(probability, 6);
    expect(scaled[i].reward).toBeCloseTo(1024 * reward - 5000, 3);
  }
});

test.each([
  ["a category", (best) => ({ town: `town of ${best}` }), {}],
  ["a nested field", (best) => ({ user: { home: { town: best } } }), {}],
  ["tags", (best, random) => ({ tags: [best, `t${random.below(5)}`] }), {}],
  ["a code", (best) => ({ zip: [700, 100, 400][ACTIONS.indexOf(best)] }), { categorical: ["zip"] }],
  [
    "a word",
    (best, random) => ({ query: `please show ${best}x ${"z".repeat(1 + random.below(9))}` }),
    { text: ["query"] },
  ],
  [
    "a category beside an ID and gaps",
    (best, random) => ({ best, id: `u${random.uniform()}`, age: random.below(2) ? null : random.normal() }),
    {},
  ],
])("the context may be %s", (_, rowOf, options) => {
  let best = "";
  const contextOf = (random) => {
    best = ACTIONS[random.below(3)];
    return rowOf(best, random);
  };
  expect(play(fresh(options), 1000, contextOf, () => best, click)).toBeGreaterThan(0.9);
});

test("fixed rewards do not hide an action that was never tried", () => {
  for (let seed = 0; seed < 10; seed++) {
    const bandit = new Bandit({ actions: [1, 2, 3, 4], seed });
    for (let round = 0; round < 300; round++) {
      const choice = bandit.choose();
      bandit.learn(choice, choice.action);
    }
    expect(chanceOf(bandit, 4)).toBeGreaterThan(0.9);
  }
});

test("rewards may come hundreds of choices late, and in any order", () => {
  const [bandit, random] = [fresh(), new Random(2)];
  for (let batch = 0; batch < 5; batch++) {
    const choices = Array.from({ length: 300 }, () => bandit.choose(person(random)));
    for (const choice of random.shuffled(choices)) {
      bandit.learn(choice, click(choice.action === byAge({ age: choice.x.get("age") }), random));
    }
  }
  for (const age of [25, 50, 75]) expect(chanceOf(bandit, byAge({ age }), { age, noise: 0 })).toBeGreaterThan(0.8);
});

test("a log teaches each action's reward, though its policy favoured the worst where rewards were high", () => {
  const [bandit, random] = [fresh(), new Random(3)];
  const rate = (member, action) => (member ? 0.5 : 0.1) + { a: 0, b: 0.1, c: 0.3 }[action];
  for (let line = 0; line < 4000; line++) {
    const member = random.below(2) === 1;
    const action = member && random.uniform() < 0.7 ? "a" : ACTIONS[random.below(3)];
    bandit.learn({ x: { member }, action }, random.uniform() < rate(member, action));
  }
  for (const member of [false, true]) {
    for (const { action, reward } of bandit.predict({ member })) {
      expect(Math.abs(reward - rate(member, action))).toBeLessThan(0.08);
    }
    expect(chanceOf(bandit, "c", { member })).toBeGreaterThan(0.9);
  }
});

test("it follows a best action that changes in every context", () => {
  const bestOf = ({ age }, round) => (age < 50 === round < 2000 ? "a" : "c");
  expect(play(fresh(), 4000, person, bestOf, click)).toBeGreaterThan(0.8);
});

test("it finds a neglected action that has become the best, while the old best pays as before", () => {
  const [bandit, random] = [fresh(), new Random(4)];
  for (let round = 0; round < 6000; round++) {
    if (round === 3000) expect(chanceOf(bandit, "a")).toBeGreaterThan(0.9);
    const choice = bandit.choose();
    bandit.learn(choice, random.uniform() < { a: 0.4, b: 0.2, c: round < 3000 ? 0.05 : 0.8 }[choice.action]);
  }
  expect(chanceOf(bandit, "c")).toBeGreaterThan(0.9);
});

test.each([
  ["in the full matrix", {}],
  ["hashed", { maxDense: 0 }],
])("a new action starts from what similar ones taught, with products %s", (_, options) => {
  const [bandit, random] = [new Bandit({ seed: 1, maxActions: 8, ...options }), new Random(5)];
  const topics = ["sport", "food"];
  for (let round = 0; round < 1500; round++) {
    const actions = [0, 1, 2, 3].map((i) => Math.floor(round / 10) + i).map((id) => ({ id, topic: topics[id % 2] }));
    const likes = topics[random.below(2)];
    const choice = bandit.choose({ likes }, actions);
    bandit.learn(choice, click(choice.action.topic === likes, random));
  }
  const unseen = topics.map((topic) => ({ id: `new ${topic}`, topic }));
  for (const action of unseen) expect(chanceOf(bandit, action, { likes: action.topic }, unseen)).toBeGreaterThan(0.8);
  expect(bandit.snapshot().state.arms).toHaveLength(8);
});

test.each([
  [20_000, 1, "vary"],
  [0.01, 1, "vary"],
  [20_000, 1, "are fixed"],
  [0.01, 1, "are fixed"],
  [-20_000, 2, "vary"],
  [20_000, 9, "vary"],
])("an odd amount of %d as sale %i misleads no choice and no forecast, where prices %s", (amount, place, prices) => {
  let sales = 0;
  const sale = (isBest, random) => {
    if (random.uniform() > (isBest ? 0.15 : 0.03)) return 0;
    return ++sales === place ? amount : prices === "vary" ? 15 + 10 * random.uniform() : 20;
  };
  const bandit = fresh();
  const nobody = () => ({});
  expect(play(bandit, 2500, nobody, () => "b", sale)).toBeGreaterThan(0.9);
  // 15% of 20.
  expect(Math.abs(bandit.predict()[1].reward - 3)).toBeLessThan(1);
});
