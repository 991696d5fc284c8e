import fc from "fast-check";
import { keyed, LabelJoin, LinearRegression, LogisticRegression, load, save } from "online-newton";
import { describe, expect, test } from "vitest";

const joinOf = (options) => new LabelJoin({ model: new LinearRegression(), ...options });

describe("a label join", () => {
  test("learns each row as it was when predicted, in the order of the labels", () => {
    const join = joinOf();
    const x = { size: 1 };
    const first = join.predict("a", x);
    x.size = 2;
    join.predict("b", x);
    expect(join.waiting).toBe(2);
    join.label("b", 5, { weight: 3 });
    expect(join.label("a", 7)).toEqual({ status: "learned", pending: first });
    const direct = new LinearRegression();
    direct.learnOne({ size: 2 }, 5, 3);
    direct.learnOne({ size: 1 }, 7);
    expect(save(join.model)).toBe(save(direct));
    expect(join.waiting).toBe(0);
  });

  test("counts unknown, repeated and expired IDs, and learns from none of them", () => {
    const join = joinOf({ maxWaiting: 2 });
    for (const id of ["a", "b", "c"]) join.predict(id, { size: 1 });
    join.label("b", 1);
    const learned = save(join.model);
    expect(["a", "b", "z"].map((id) => join.label(id, 9).status)).toEqual(["dropped", "repeated", "unknown"]);
    expect(join.counts).toEqual({ learned: 1, unknown: 1, repeated: 1, expired: 1, dropped: 1 });
    expect(save(join.model)).toBe(learned);
  });

  test("learns a resent pair of events once, from the first row", () => {
    const join = joinOf();
    join.predict(1, { size: 1 });
    join.predict("1", { size: 2 });
    expect(join.label(1, 5).pending.x).toEqual(new Map([["size", 1]]));
    join.predict(1, { size: 1 });
    expect(join.label(1, 5).status).toBe("repeated");
    expect(join.counts).toMatchObject({ learned: 1, repeated: 3 });
  });

  test("takes a label at exactly maxAge, and none later", () => {
    const join = joinOf({ maxAge: 10 });
    for (const id of ["a", "b", "c"]) join.predict(id, { size: 1 }, { time: 100 });
    expect(join.label("a", 1, { time: 110 }).status).toBe("learned");
    expect(join.label("c", 1, { time: 111 }).status).toBe("expired");
    expect(join.waiting).toBe(0);
    expect(join.counts.dropped).toBe(2);
  });

  test("expires a row that came out of order, behind a younger one", () => {
    const join = joinOf({ maxAge: 10 });
    join.predict("young", { size: 1 }, { time: 100 });
    join.predict("old", { size: 1 }, { time: 50 });
    expect(join.label("old", 1, { time: 101 }).status).toBe("expired");
    expect(join.label("young", 1, { time: 101 }).status).toBe("learned");
  });

  test("forgets finished IDs, so that it stays bounded", () => {
    const join = joinOf({ maxWaiting: 3 });
    for (let id = 0; id < 1000; id++) {
      join.predict(id, { size: 1 });
      if (id % 2 === 0) join.label(id, 1);
    }
    expect(join.waiting).toBe(3);
    expect(join.snapshot().state.entries).toHaveLength(6);
    expect(join.label(0, 1).status).toBe("unknown");
  });

  test("is unchanged by a refused row, label or time", () => {
    const join = new LabelJoin({ model: new LogisticRegression(), maxAge: 10 });
    join.predict("a", { size: 1 }, { time: 0 });
    join.predict("b", { size: 1 }, { time: 9 });
    const before = save(join);
    expect(() => join.predict("c", { town: "Oslo" }, { time: 99 })).toThrow(/"town"/);
    expect(() => join.label("b", Number.NaN, { time: 15 })).toThrow(/label/);
    expect(() => join.label("b", true)).toThrow(/needs the time of every event/);
    expect(() => join.label("b", true, { time: new Date(0) })).toThrow(/time must be a number/);
    expect(() => join.predict(undefined, { size: 1 }, { time: 1 })).toThrow(/The ID must be a string/);
    expect(save(join)).toBe(before);
  });

  test.each([
    [{ model: {} }, /model must be a classifier or a regressor/],
    [{ maxWaiting: 0 }, /maxWaiting must be/],
    [{ maxAge: Number.NaN }, /maxAge must be/],
  ])("refuses the options %o", (options, message) => {
    expect(() => joinOf(options)).toThrow(message);
  });

  test("over a keyed model, saved and loaded after every event, equals an unbroken run", () => {
    const event = fc.record({
      id: fc.nat(8),
      shop: fc.nat(2),
      late: fc.boolean(),
      step: fc.integer({ min: -2, max: 5 }),
    });
    const property = fc.property(fc.array(event, { minLength: 20, maxLength: 50 }), (events) => {
      const model = keyed({ by: "shop", create: () => new LinearRegression() });
      const unbroken = new LabelJoin({ model, maxWaiting: 3, maxAge: 8 });
      let text = save(unbroken);
      let time = 0;
      for (const { id, shop, late, step } of events) {
        time += step;
        const run = (join) => (late ? join.label(id, shop, { time }) : join.predict(id, { shop, step }, { time }));
        const loaded = load(text, { as: LabelJoin });
        expect(run(loaded)).toEqual(run(unbroken));
        text = save(loaded);
      }
      expect(text).toBe(save(unbroken));
    });
    fc.assert(property, { seed: 3, numRuns: 30 });
  });
});
