import {
  Accuracy,
  LinearRegression,
  load,
  MAE,
  Newton,
  Optimizer,
  pipeline,
  progressiveValScore,
  Regressor,
  SGD,
  StandardScaler,
  save,
} from "online-newton";
import { expect, test } from "vitest";

class LastLabel extends Regressor {
  last = 0;
  learnRow(_row, y) {
    this.last = y;
  }
  predictRow() {
    return this.last;
  }
}

class SavedLastLabel extends LastLabel {
  static kind = "SavedLastLabel";
  snapshot() {
    return { kind: SavedLastLabel.kind, state: { last: this.last } };
  }
  static restore(state) {
    return Object.assign(new SavedLastLabel(), { last: state.number("last") });
  }
}

test("a class that saves is frozen as a copy, and one that does not as a read-only view", () => {
  const models = [new SavedLastLabel(), new LastLabel()];
  const frozen = models.map((model) => {
    model.learnMany([{}, {}], [1, 2]);
    return pipeline(new StandardScaler(), model).freeze();
  });
  for (const model of models) model.learnOne({}, 3);
  expect(frozen.map((model) => model.predictOne({}))).toEqual([2, 3]);
  expect(load(save(frozen[0]), { classes: [SavedLastLabel] }).predictOne({})).toBe(2);
  expect(() => models[1].freeze().learnOne({}, 1)).toThrow(expect.objectContaining({ code: "frozen" }));
});

test("no shortcut passes over what a subclass of a built-in model overrides", () => {
  class Seven extends LinearRegression {
    predictRow() {
      return 7;
    }
  }
  const model = pipeline(new StandardScaler(), new Seven({ optimizer: new Newton() }));
  const rows = [1, 2, 3].map((a) => [{ a }, 5]);
  expect(progressiveValScore(rows, model, new MAE()).get()).toBe(2);
  expect([model.predictOne({ a: 1 }), model.freeze().predictOne({ a: 1 })]).toEqual([7, 7]);
});

test("nor over what a subclass of a built-in metric overrides", () => {
  class Doubled extends MAE {
    add(y, prediction, weight) {
      super.add(2 * y, 2 * prediction, weight);
    }
  }
  expect(progressiveValScore([[{}, 5]], new LastLabel(), new Doubled()).get()).toBe(10);
  expect(() => progressiveValScore([], new LastLabel(), new Accuracy())).toThrow(
    expect.objectContaining({ code: "wrong-metric" }),
  );
});

test.each([
  [
    "records",
    () => [
      { a: 1, b: 1 },
      { a: 1, b: 0.5 },
    ],
  ],
  ["typed arrays", () => [Float64Array.of(1, 1), Float64Array.of(1, 0.5)]],
])("a rule may step another optimizer before it reads its own gradient, on %s", (_, make) => {
  class Nested extends Optimizer {
    inner = new SGD();
    rule(weights, gradient) {
      this.inner.step({ x: 100 }, { x: 707 });
      for (let i = 0; i < gradient.count; i++) weights[gradient.slots[i]] -= 0.5 * gradient.values[i];
    }
  }
  const optimizer = new Nested();
  // Long enough for the paths that only a steady stream takes.
  for (let step = 0; step < 1100; step++) expect(Object.values(optimizer.step(...make()))).toEqual([0.5, 0.75]);
});
