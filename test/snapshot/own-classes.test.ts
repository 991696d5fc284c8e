import {
  keyed,
  LinearRegression,
  load,
  Metric,
  Optimizer,
  pipeline,
  RegressionLoss,
  Regressor,
  Rolling,
  SGD,
  save,
  Transformer,
} from "online-newton";
import { expect, test } from "vitest";
import { expectRefusal } from "../support/refusal.js";

class Halving {
  static kind = "my.Halving";
  static restore = (state) => new Halving(state.number("first"));
  constructor(readonly first) {}
  get = (step) => this.first / 2 ** (step / 8);
  snapshot = () => ({ kind: Halving.kind, state: { first: this.first } });
}

class SignDescent extends Optimizer {
  static kind = "my.SignDescent";
  static restore(state) {
    const optimizer = new SignDescent(Optimizer.baseOptions(state));
    optimizer.restoreBase(state);
    return optimizer;
  }
  rule(weights, { count, slots, values }) {
    for (let i = 0; i < count; i++) weights[slots[i]] -= this.learningRate * Math.sign(values[i]);
  }
  snapshot = () => ({ kind: SignDescent.kind, state: this.baseState() });
}

class LogCosh extends RegressionLoss {
  static kind = "my.LogCosh";
  static restore = () => new LogCosh();
  value = (y, score) => Math.log(Math.cosh(score - y));
  gradient = (y, score) => Math.tanh(score - y);
  snapshot = () => ({ kind: LogCosh.kind, state: {} });
}

class Doubling extends Transformer {
  static kind = "my.Doubling";
  static restore = () => new Doubling();
  transformRow({ names, values }) {
    for (let i = 0; i < names.length; i++) values[i] *= 2;
  }
  snapshot = () => ({ kind: Doubling.kind, state: {} });
}

class Offset extends Regressor {
  static kind = "my.Offset";
  static restore = (state) => new Offset(state.child("inner", Regressor));
  constructor(readonly inner) {
    super();
  }
  learnRow = (row, y, weight) => this.inner.learnRow(row, y - 10, weight);
  predictRow = (row) => this.inner.predictRow(row) + 10;
  snapshot = () => ({ kind: Offset.kind, state: { inner: this.inner } });
}

class WorstError extends Metric {
  static kind = "my.WorstError";
  static restore = (state) => Object.assign(new WorstError(), { worst: state.number("worst") });
  name = "WorstError";
  needs = "number";
  worst = 0;
  get = () => this.worst;
  reset() {
    this.worst = 0;
  }
  add(y, prediction) {
    this.worst = Math.max(this.worst, Math.abs(y - prediction));
  }
  snapshot = () => ({ kind: WorstError.kind, state: { worst: this.worst } });
}

const classes = [Halving, SignDescent, LogCosh, Doubling, Offset, WorstError];

function create() {
  const linear = new LinearRegression({ optimizer: new SignDescent({ lr: new Halving(0.5) }), loss: new LogCosh() });
  return pipeline(new Doubling(), new Offset(linear));
}

test("a scheduler, optimizer, loss, transformer, model and metric of one's own continue inside built-in ones", () => {
  const course = (keep) => {
    let model = keyed({ by: "shop", create });
    let metric = new Rolling({ metric: new WorstError(), windowSize: 4 });
    return Array.from({ length: 20 }, (_, i) => {
      [model, metric] = [keep(model), keep(metric)];
      const x = { shop: i % 3, a: Math.sin(i) };
      metric.update(10 + 3 * x.a, model.predictOne(x));
      model.learnOne(x, 10 + 3 * x.a);
      return [metric.get(), model.predictOne(x)];
    });
  };
  expect(course((value) => load(save(value), { classes }))).toEqual(course((value) => value));
});

test("a class that load was not given is named, and a list that holds no classes is refused", () => {
  const text = save(create());
  expectRefusal(() => load(text, { classes: classes.slice(1) }), /lr is of the unknown kind "my.Halving"/);
  for (const bad of [Halving, [create()], [null]])
    expectRefusal(() => load(text, { classes: bad }), /^classes must be/);
});

test("a class without a snapshot is refused when it is saved", () => {
  class Identity extends Transformer {
    transformRow() {}
  }
  expectRefusal(() => save(pipeline(new Identity(), new LinearRegression())), /transformer cannot be saved/);
  expectRefusal(() => save({}), /The thing to save must be/);
});

test("a subclass is not saved as the built-in class that it extends", () => {
  class Frozen extends SGD {
    rule() {}
  }
  class Named extends Frozen {
    static kind = "my.Named";
  }
  expectRefusal(() => save(new LinearRegression({ optimizer: new Frozen() })), /"Frozen" would be loaded as "SGD"/);
  expectRefusal(() => save(new Named()), /"Named" would be loaded as "SGD"/);
});

function throughFile(value) {
  const text = save({ snapshot: () => ({ kind: "Holder", state: { value } }) });
  return load(text, { classes: [{ kind: "Holder", restore: (state) => state.raw("value") }] });
}

test("every value that a state may hold keeps its bits", () => {
  const numbers = [0, -0, Number.NaN, Infinity, -Infinity, Number.MIN_VALUE, Number.MAX_VALUE, 0.1 + 0.2];
  // Lengths on both sides of the pieces in which base64 is written, and views that start inside their buffer.
  const arrays = [0, 1, 2, 1535, 1536, 1537].map((length) =>
    new Float64Array(length + 1).map((_, i) => numbers[i % 8]).subarray(1),
  );
  const value = { numbers, arrays, texts: ["", "NaN", "$f64", "\ud800"], nested: [{ yes: true, none: null }] };
  expect(throughFile(value)).toEqual(value);
});

test.each([
  ["a Map", new Map([["a", 1]])],
  ["a Date", new Date(0)],
  ["a Float32Array", new Float32Array(1)],
  ["a function", () => 1],
  ["a bigint", 1n],
  ["a field named $number", { $number: "-0" }],
  ["a field named $f64", { $f64: "" }],
])("%s in a state, which would not come back, is refused when it is saved", (_, value) => {
  expectRefusal(() => throughFile(value), /^A snapshot (holds|has)/);
});
