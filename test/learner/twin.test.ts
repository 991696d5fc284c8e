import { expect, test, vi } from "vitest";
import { Random } from "../support/random.js";

/** A fresh copy of the library, whose learners have or have not found WebAssembly. */
async function library(hasWebAssembly) {
  vi.resetModules();
  const on = await import("online-newton");
  const { Instance, Memory, Module } = WebAssembly;
  let instances = 0;
  class Counted extends Instance {
    count = ++instances;
  }
  vi.stubGlobal("WebAssembly", hasWebAssembly ? { Instance: Counted, Memory, Module } : undefined);
  new on.AdaptiveRegressor().predictOne({});
  for (const classes of [
    [0, 1],
    [0, 1, 2],
  ])
    new on.AdaptiveClassifier({ classes }).learnOne({}, 0);
  vi.unstubAllGlobals();
  expect(instances).toBe(hasWebAssembly ? 3 : 0);
  return on;
}

/** Rows that reach every rule: codes, gaps, a rising number, a change of unit, wild targets, a jump, weights and late labels. */
function teach(model, label) {
  const random = new Random(1);
  const waiting = [];
  for (let i = 0; i < 700; i++) {
    const a = random.normal();
    const x = {
      a: i % 20 === 3 ? -999 : a,
      grams: (i < 400 ? 1000 : 1) * (9 + a),
      i,
      town: `t${random.below(1 + (i >> 4))}`,
    };
    const y = label(a + random.normal() + (i === 90 ? 1e6 : i > 500 ? 300 : 0), i);
    if (i % 7 > 0) model.learnOne(i % 11 ? x : { i }, y, 1 + (i >> 7) * random.uniform());
    else if (waiting.push([model.predictPending(x), y]) > 3) model.learnPending(...waiting.shift());
  }
  return model;
}

test("the kernel in WebAssembly and the same source in JavaScript leave the same bits, for every family", async () => {
  const states = (on) =>
    [
      teach(new on.AdaptiveRegressor(), (y) => y),
      teach(new on.BoostedRegressor({ maxRows: 64, drift: false }), (y) => y),
      teach(new on.AdaptiveClassifier(), (y, i) => Math.sign(y) + (i % 50 === 49 ? 5 : 0)),
      teach(new on.AdaptiveClassifier(), (y) => y % 2 > 0.5),
    ].map((model) => on.save(model));
  const [compiled, plain] = [states(await library(true)), states(await library(false))];
  expect(plain.map((state, i) => state === compiled[i])).toEqual([true, true, true, true]);
});

test("so do they on a wide and steady stream, whose steps are postponed", async () => {
  const stateOn = (on) => {
    const [model, random] = [new on.AdaptiveRegressor({ drift: false }), new Random(2)];
    for (let i = 0; i < 5000; i++) {
      const picks = [0, 1, 2, 3, 4].map(() => random.below(10));
      const z = random.normal();
      model.learnOne({ z, ...picks.map((pick) => `c${pick}`) }, z + picks[0] + random.normal());
    }
    expect(model.snapshot().state.postponed.curvature.some((sum) => sum > 0)).toBe(true);
    return on.save(model);
  };
  expect(stateOn(await library(true)) === stateOn(await library(false))).toBe(true);
});

test.each([
  ["AdaptiveClassifier", (y) => y > 0],
  ["AdaptiveRegressor", (y) => y],
])("so does an %s on numbers of many kinds, which WebAssembly takes by twos, awake and asleep", async (kind, label) => {
  const statesOn = (on) => {
    const [model, random] = [new on[kind](), new Random(5)];
    const [states, sleeps] = [[], []];
    for (let i = 1; i <= 39_000; i++) {
      const x = {
        steady: random.normal(),
        heavy: random.normal() / random.normal(),
        widening: random.normal() * (1 + (i % 3000) / 100),
        whole: random.below(40),
        jumping: random.normal() + 4 * (i >> 13),
        late: i < 500 ? 7 : random.normal(),
        newcomer: i < 200 ? null : random.normal(),
        gappy: i % 3 > 0 ? random.normal() : null,
      };
      model.learnOne(x, label(x.steady + random.normal() + (i > 38_000 ? x.late : 0)));
      if (i % 1000 === 0) states.push(on.save(model));
      if (i < 600) states.push(model.snapshot().state.scales.join());
      if (i === 38_000 || i === 39_000) sleeps.push(model.snapshot().state.postponed?.curvature !== undefined);
    }
    expect(sleeps).toEqual([true, false]);
    return states;
  };
  const [compiled, plain] = [statesOn(await library(true)), statesOn(await library(false))];
  expect(plain.findIndex((state, i) => state !== compiled[i])).toBe(-1);
});

test("learners that do not all fit in the kernel's memory learn as one alone does", async () => {
  const on = await library(true);
  const random = new Random(1);
  const stream = Array.from({ length: 3 }, () => [random.vector(300), random.normal()]);
  const [alone, ...crowd] = Array.from({ length: 34 }, () => new on.AdaptiveRegressor());
  for (const [x, y] of stream) alone.learnOne(x, y);
  for (const [x, y] of stream) for (const model of crowd) model.learnOne(x, y);
  expect(new Set([alone, ...crowd].map((model) => model.predictOne(stream[0][0]))).size).toBe(1);
});
