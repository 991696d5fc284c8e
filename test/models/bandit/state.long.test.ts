import { Bandit, Choice, load, save } from "online-newton";
import { expect, test } from "vitest";
import { Random } from "../../support/random.js";
import { expectRefusal } from "../../support/refusal.js";

/** A round with features that arrive late, words, and more actions in all than are remembered. */
function roundAt(time) {
  const random = new Random(time);
  const x = {
    age: random.below(5) ? random.normal() : null,
    town: `t${random.below(1 + time / 30)}`,
    query: `w${"x".repeat(random.below(6))} sale`,
    ...(time > 70 && { late: random.normal() }),
  };
  const actions = [0, 1, 2].map((i) => {
    const id = Math.floor(time / 15) + i;
    return { id, price: (id * 7) % 5, tags: [`g${id % 3}`], ...(id > 6 && { size: id % 4 }) };
  });
  // The rewards are booleans at first, and then numbers.
  const rewardOf = ({ price }) => (time < 100 ? random.uniform() < price / 5 : price + random.normal());
  return { x, actions, rewardOf };
}

/** Plays rounds whose rewards come one round late, and passes the bandit and the waiting choice through these. */
function run(reopen, carry) {
  let bandit = new Bandit({ seed: 7, text: ["query"], maxActions: 5 });
  let waiting: [Choice, boolean | number] | undefined;
  const seen = [];
  for (let time = 0; time < 200; time++) {
    if (time % 13 === 0) bandit = reopen(bandit);
    const { x, actions, rewardOf } = roundAt(time);
    const choice = bandit.choose(x, actions);
    if (waiting) bandit.learn(...waiting);
    waiting = [carry(choice), rewardOf(choice.action)];
    seen.push([choice.action.id, choice.probability]);
  }
  return [seen, save(bandit)];
}

const same = (thing) => thing;
const reloaded = (thing) => load(save(thing));

test("bandits and choices that are saved and loaded continue bit for bit", () => {
  expect(run(reloaded, reloaded)).toEqual(run(same, same));
});

test("a choice's JSON is a line of a log, and teaches what the choice does", () => {
  expect(run(same, (choice) => JSON.parse(JSON.stringify(choice)))).toEqual(run(same, same));
});

test("a loaded action has the shape that it had", () => {
  const offer = {
    id: 7,
    from: new Date(0),
    image: { url: "a.png", size: [3, 4] },
    tags: new Set(["a"]),
    stock: new Map([["Oslo", 2]]),
    note: null,
  };
  const bandit = new Bandit({ actions: [offer] });
  expect(bandit.choose().action).toBe(offer);
  expect(load(save(bandit), { as: Bandit }).choose().action).toEqual(offer);
  expect(load(save(bandit.choose()), { as: Choice }).action).toEqual(offer);
});

test("a choice keeps the context and the features that it was made with", () => {
  const [changed, kept] = [true, false].map((changes) => {
    const bandit = new Bandit({ seed: 1 });
    for (let i = 0; i < 30; i++) {
      const [x, offer] = [{ age: i }, { id: "a", price: i % 4 }];
      const choice = bandit.choose(x, [offer]);
      if (changes) [x.age, offer.price] = [0, 0];
      bandit.learn(choice, i % 3);
    }
    return save(bandit);
  });
  expect(changed).toBe(kept);
});

test("a log may name one of the constructor's actions by its ID, as a number or as text", () => {
  const offers = [1, 2, 3].map((id) => ({ id, price: 10 * id }));
  const [whole, ...named] = [same, ({ id }) => id, ({ id }) => String(id)].map((name) => {
    const bandit = new Bandit({ actions: offers, seed: 1 });
    for (let i = 0; i < 30; i++) bandit.learn({ x: { i }, action: name(offers[i % 3]) }, i % 4);
    return save(bandit);
  });
  expect(named).toEqual([whole, whole]);
});

test("a bandit stops growing though actions and IDs keep coming", () => {
  const bandit = new Bandit({ seed: 1, maxActions: 10 });
  const sizes = [0, 1].map((half) => {
    for (let i = 500 * half; i < 500 * (half + 1); i++) {
      bandit.learn(
        bandit.choose({ hour: i % 24 }, [
          { id: `a${i}`, price: i % 7 },
          { id: `b${i}`, price: i % 5 },
        ]),
        i % 3 === 0,
      );
    }
    return save(bandit).length;
  });
  expect(sizes[1]).toBeLessThan(1.02 * sizes[0]);
});

test.each([
  [(b) => b.choose({ age: Number.POSITIVE_INFINITY }), /"age" must be between/],
  [(b) => b.choose("Oslo"), /A row must be/],
  [(b) => b.choose({}, []), /no actions to choose from/],
  [(b) => b.choose({}, "ab"), /actions must be a list/],
  [(b) => b.choose({}, ["a", null]), /An action must be .* not null/],
  [(b) => b.choose({}, [{ name: "a" }]), /an object with one as its id/],
  [(b) => b.choose({}, [7, { id: "7" }]), /"7" is in the list twice/],
  [(b) => b.choose({}, [1, 2, 3, 4]), /past the limit of 3/],
  [(b) => b.choose({}, ["a", { id: "b", price: 1e200 }]), /The action "b": The feature "price"/],
  [(b) => b.learn("a", true), /a result of choose, or \{ x, action \}/],
  [(b) => b.learn({ context: {}, action: "a" }, true), /a result of choose/],
  [(b) => b.learn({ x: {}, action: "new" }, Number.NaN), /The reward must be/],
  [(b) => b.learn({ x: {}, action: "new" }, "1"), /The reward must be/],
  [(b) => b.learn({ x: {}, action: "new" }), /The reward must be/],
  [(b) => b.learn({ x: { at: new Date(Number.NaN) }, action: "new" }, 1), /"at" is an invalid Date/],
  [(b) => b.learn({ x: {}, action: { id: "new", run() {} } }, 1), /The action "new": The feature "run"/],
  [(b) => b.reseed(0.5), /seed must be a whole number/],
  [() => new Bandit(["a", "b"]), /an options object/],
  [() => new Bandit({ arms: ["a"] }), /no option "arms"/],
  [() => new Bandit({ actions: ["a", "a"] }), /twice/],
  [() => new Bandit({ actions: null }), /actions must be a list/],
  [() => new Bandit({ epsilon: 2 }), /epsilon must be/],
  [() => new Bandit({ maxActions: 0 }), /maxActions must be/],
  [() => new Bandit().choose({}), /no actions to choose from/],
])("%s is refused, and changes nothing", (attempt, message) => {
  const bandit = new Bandit({ actions: ["a", "b"], seed: 1, maxActions: 3 });
  for (let i = 0; i < 5; i++) bandit.learn(bandit.choose({ age: i }), i % 2);
  expectRefusal(() => attempt(bandit), message, bandit);
});

test("a bandit with many actions and numbers stays within its budget, learns, and continues bit for bit", () => {
  const [bandit, random] = [new Bandit({ seed: 1 }), new Random(1)];
  const line = (id) => {
    const x = random.vector(100);
    // The last number's weights are past any head.
    return [{ x, action: id }, x[99] > 0 === (id === 0)];
  };
  for (let i = 0; i < 400; i++) bandit.learn(...line(i % 4 === 0 ? i / 4 : i % 2));
  const saved = save(bandit);
  // Exact matrices would take 240 MB. Base64 adds a third to the budget's 8 MB, and to the means.
  expect(saved.length).toBeLessThan(15e6);
  const [high, low] = [1, -1].map((last) => bandit.predict([...Array(99).fill(0), last], [0, 1]));
  expect([high[0].reward > high[1].reward, low[0].reward < low[1].reward]).toEqual([true, true]);
  const [copy, next] = [load(saved), line(7)];
  for (const one of [bandit, copy]) one.learn(...next);
  expect(copy.predict(next[0].x, [0, 7, 200])).toEqual(bandit.predict(next[0].x, [0, 7, 200]));
});
