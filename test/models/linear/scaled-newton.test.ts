import {
  Hinge,
  Huber,
  InverseScaling,
  LinearRegression,
  LogisticRegression,
  LogLoss,
  Newton,
  pipeline,
  RMSE,
  StandardScaler,
  save,
} from "online-newton";
import { afterEach, expect, test, vi } from "vitest";
import { ScaledNewton } from "../../../src/models/linear/scaled-newton.js";
import { KERNELS, libraryOn } from "../../support/kernels.js";
import { Random } from "../../support/random.js";
import { expectRefusal } from "../../support/refusal.js";

afterEach(() => {
  vi.restoreAllMocks();
  ScaledNewton.Quickest = ENTRIES.main;
});

const decaying = () => new InverseScaling({ learningRate: 0.5 });
const MODELS = {
  logistic: () => new LogisticRegression({ optimizer: new Newton() }),
  decaying: () =>
    new LogisticRegression({ optimizer: new Newton({ lr: decaying() }), interceptLr: decaying(), l2: 0.1 }),
  hinge: () => new LogisticRegression({ optimizer: new Newton({ lr: decaying() }), loss: new Hinge(), l2: 0.1 }),
  linear: () => new LinearRegression({ optimizer: new Newton({ eps: 1 }), clipGradient: 1 }),
  huber: () => new LinearRegression({ optimizer: new Newton(), loss: new Huber(), interceptLr: decaying() }),
};

const ENTRIES = { main: ScaledNewton.Quickest, browsers: undefined };
const FUSED = ["logistic", "decaying", "linear"];

test.each(Object.keys(MODELS).flatMap((name) => Object.keys(ENTRIES).map((entry) => [name, entry])))(
  "a scaler and a %s model on Newton give the bits of the stages in turn, by the entry for %s",
  (name, entry) => {
    ScaledNewton.Quickest = ENTRIES[entry];
    const make = MODELS[name];
    const random = new Random(3);
    const classifies = make() instanceof LogisticRegression;
    const xs = Array.from({ length: 300 }, (_, i) => ({
      a: random.normal(),
      b: i % 50 === 49 ? null : 1e6 * random.normal(),
      constant: 4,
      ...(i >= 100 && i % 70 > 0 && { latecomer: random.normal() }),
    }));
    const ys = xs.map(({ a }) => (classifies ? a + random.normal() > 0 : a));
    const weights = xs.map((_, i) => i % 3);
    // A pipeline within a pipeline is never fused.
    const staged = pipeline(pipeline(new StandardScaler()), make());
    const [many, each] = [0, 1].map(() => pipeline(new StandardScaler(), make()));
    const [metric, expected] = [0, 1].map(() => (classifies ? new LogLoss() : new RMSE()));
    const generalSteps = vi.spyOn(Newton.prototype, "stepRow");
    staged.learnMany(xs, ys, { weights, metrics: [expected] });
    expect(generalSteps).toHaveBeenCalledTimes(300);
    many.learnMany(xs, ys, { weights, metrics: [metric] });
    expect(generalSteps.mock.calls.length - 300 < 20).toBe(FUSED.includes(name));
    for (const [i, x] of xs.entries()) each.learnOne(x, ys[i], weights[i]);

    expect(metric.get()).toBe(expected.get());
    for (const model of [many, each, many.freeze()]) expect(model.predictMany(xs)).toEqual(staged.predictMany(xs));
    for (const { model, transformers } of [many, each]) {
      expect(save(model)).toBe(save(staged.model));
      expect(save(transformers[0])).toBe(save(staged.transformers[0].transformers[0]));
    }
  },
);

test.each(KERNELS)(
  "models that take turns in the %s kernel, and share a scaler, learn as each would alone",
  async (kernel) => {
    const on = await libraryOn(kernel);
    const random = new Random(5);
    const xs = Array.from({ length: 200 }, (_, i) => [...random.vector(i < 120 ? 3 : 5)]);
    const run = (wrap) => {
      const shared = new on.StandardScaler();
      const models = [shared, shared, new on.StandardScaler()].map((scaler) =>
        on.pipeline(wrap(scaler), new on.LinearRegression({ optimizer: new on.Newton({ eps: 1 }) })),
      );
      const early = [];
      for (const [i, x] of xs.entries()) {
        const model = models[(i >> 2) % 3];
        if (i % 5 === 0) model.learnMany([x, x, x], [x[0], x[1], x[2]]);
        else if (i % 7 === 0) model.model.learnOne(x, x[1]);
        else model.learnOne(x, x[0]);
        if (i === 50) early.push(model.model.snapshot().state.weights, model.freeze());
      }
      return [early[0], early[1].predictOne(xs[0]), on.save(shared), ...models.map(({ model }) => on.save(model))];
    };
    expect(run((scaler) => scaler)).toEqual(run((scaler) => on.pipeline(scaler)));
  },
);

test("a steady stream's refused row changes no stage", () => {
  const model = pipeline(
    new StandardScaler(),
    new LogisticRegression({ optimizer: new Newton(), clipGradient: 1e300 }),
  );
  for (let i = 0; i < 20; i++) model.learnOne({ a: i % 3 }, i % 3 > 0);
  expectRefusal(() => model.learnOne({ a: "x" }, true), "is the text", model);
  expectRefusal(() => model.learnOne({ a: 1 }, -1), "binary model", model);
  expectRefusal(() => model.learnOne({ a: 1e9 }, false, 1e100), "diverged", model);
});

test("a frozen linear model saves its weights and no matrix", () => {
  const model = MODELS.linear();
  model.learnOne(new Random(1).vector(200), 1);
  expect(save(model.freeze()).length).toBeLessThan(save(model).length / 50);
  expect(model.freeze().strongest(3)).toEqual(model.strongest(3));
});
