import { keyed, LabelJoin, LogisticRegression, load, SGD, save } from "online-newton";
import { expect, test } from "vitest";
import { Random } from "../../support/random.js";
import { expectRefusal } from "../../support/refusal.js";

const make = () => new LogisticRegression({ optimizer: new SGD({ lr: 0.01 }) });

/** A view at each time, of which a fifth are clicked up to 50 later. */
function traffic(count) {
  const random = new Random(1);
  const views = Array.from({ length: count }, (_, id) => ({
    id,
    x: { a: random.normal() },
    y: random.uniform() < 0.2,
  }));
  const clicks = views.filter(({ y }) => y).map(({ id }) => ({ id, time: id + 0.5 + random.below(50) }));
  const events = [...views.map(({ id, x }) => ({ id, x, time: id })), ...clicks].sort((a, b) => a.time - b.time);
  return { views, events };
}

function send(join, { id, x, time }) {
  return x ? join.predict(id, x, { time }) : join.label(id, true, { time });
}

test("rows are learned in their own order, as if each had come with its label, also across saves", () => {
  const { views, events } = traffic(400);
  let join = new LabelJoin({ model: make(), defaultLabel: false, maxAge: 60 });
  for (const [i, event] of events.entries()) {
    send(join, event);
    if (i % 40 === 0) join = load(save(join));
  }
  join.advance(1000);
  const expected = make();
  for (const { x, y } of views) expected.learnOne(x, y);
  expect(save(join.model)).toBe(save(expected));
  const clicks = events.length - views.length;
  expect([join.waiting, join.counts]).toMatchObject([0, { learned: clicks, defaulted: 400 - clicks, dropped: 0 }]);
  expect(JSON.stringify(join).length).toBeLessThan(200);
});

test("a full join leaves out new rows, and so still learns the true rate", () => {
  const join = new LabelJoin({ model: make(), defaultLabel: false, maxAge: 60, maxWaiting: 20 });
  for (const event of traffic(9000).events) send(join, event);
  expect(join.counts.dropped).toBeGreaterThan(5000);
  expect(Math.abs(join.model.predictProbaOne({}).get(true) - 0.2)).toBeLessThan(0.04);
});

test("without a maxAge, a row's time runs out when it is pushed out", () => {
  const join = new LabelJoin({ model: make(), defaultLabel: 0, maxWaiting: 2 });
  for (const id of [1, 2, 3]) join.predict(id, {});
  expect([join.waiting, join.counts.defaulted, join.model.optimizer.steps]).toEqual([2, 1, 1]);
});

test("a row is learned once, whatever labels follow, and before the next prediction", () => {
  const join = new LabelJoin({ model: make(), defaultLabel: false, maxAge: 10 });
  for (const id of ["a", "b"]) join.predict(id, {}, { time: 0 });
  const status = (id, time) => join.label(id, true, { time, weight: 3 }).status;
  expect([status("a", 1), status("a", 2), join.model.optimizer.steps]).toEqual(["learned", "repeated", 0]);
  const expected = make();
  expected.learnMany([{}, {}], [true, false], { weights: [3, 1] });
  expect(join.predict("c", {}, { time: 11 }).probabilities).toEqual(expected.predictProbaOne({}));
  expect([status("a", 12), status("b", 12), join.model.optimizer.steps]).toEqual(["repeated", "expired", 2]);
});

test("a bad label or row is refused when it comes, and does not move the clock", () => {
  expectRefusal(() => new LabelJoin({ model: make(), defaultLabel: "maybe" }), /^defaultLabel: .*"maybe"/);
  const join = new LabelJoin({ model: make(), defaultLabel: 0, maxAge: 10 });
  join.predict("a", {}, { time: 0 });
  expectRefusal(() => join.label("a", -1, { time: 1 }), "binary model", join);
  expectRefusal(() => join.label("a", 1, { time: 1, weight: -1 }), "weight", join);
  expectRefusal(() => join.predict("b", { town: "Oslo" }, { time: 99 }), '"town"', join);
});

test("a row that the model refuses when its time runs out is dropped, and holds up no other", () => {
  const join = new LabelJoin({ model: keyed({ by: "k", create: make, maxKeys: 1 }), defaultLabel: false, maxAge: 1 });
  for (const [id, k] of [..."aba"].entries()) join.predict(id, { k }, { time: 0 });
  join.advance(5);
  expect(join.counts).toMatchObject({ defaulted: 2, dropped: 1 });
});
