import * as library from "online-newton";
import { Classifier, F1, Metric, pipeline, progressiveValScore, StandardScaler } from "online-newton";
import { phishing } from "online-newton/datasets";
import { afterEach, describe, expect, test, vi } from "vitest";
import { expectClose } from "../support/compare.js";
import { build, recorded, spell } from "./parts.js";

/** Keeps every prediction that is scored, in order. */
class Tape extends Metric {
  readonly name = "Tape";
  predictions: number[] = [];

  constructor(readonly needs: Metric["needs"]) {
    super();
  }

  get() {
    return this.predictions.length;
  }

  reset() {
    this.predictions = [];
  }

  protected add(_y, prediction) {
    this.predictions.push(prediction instanceof Map ? prediction.get(true) : prediction);
  }
}

function scaled(part) {
  return pipeline(new StandardScaler(), build(part));
}

function predictions(rows, part, timing = {}) {
  const model = scaled(part);
  const tape = new Tape(model instanceof Classifier ? "probabilities" : "number");
  return progressiveValScore(rows, model, tape, timing).predictions;
}

afterEach(() => vi.restoreAllMocks());

describe("a scaler and a linear model predict each row as River does, to 1e-6", () => {
  const { streams, cases } = recorded("linear");

  for (const { stream, model, predictions: expected, ...run } of cases) {
    test(`${spell(model)} on ${stream} ${JSON.stringify(run)}`, () => {
      const rows = streams[stream].map(([x, y, weight]) => (run.weighted ? [x, y, weight] : [x, y]));
      expectClose(predictions(rows, model, { moment: run.moment, delay: run.delay }), expected, 1e-6);
    });
  }

  test("the recordings cover every exported optimizer, loss and scheduler", () => {
    const { Optimizer, BinaryLoss, RegressionLoss } = library;
    const titles = cases.map(({ model }) => spell(model)).join();
    const parts = Object.entries(library).filter(([, { prototype }]) => {
      // A scheduler has no base class, only get(step). A keyed model has get(key).
      const scheduler = prototype?.get?.length === 1 && !("learnOne" in prototype);
      return scheduler || [Optimizer, BinaryLoss, RegressionLoss].some((base) => prototype instanceof base);
    });
    expect(parts.length).toBeGreaterThanOrEqual(15);
    expect(parts.map(([name]) => name).filter((name) => !titles.includes(` ${name}(`))).toEqual([]);
  });

  test("l2, weights and delay each changed what River recorded", () => {
    const varied = cases.filter(({ model: [, options] }) => options.optimizer && options.loss);
    expect(new Set(varied.map((run) => run.predictions.join())).size).toBe(5 * 7 * 5);
  });
});

describe("on all of Phishing", () => {
  for (const { model, printed, predictions: expected } of recorded("phishing").cases) {
    test(`${spell(model)} predicts each row and prints its progress as River does`, () => {
      expectClose(predictions(phishing(), model), expected, 1e-6);
      const log = vi.spyOn(console, "log").mockImplementation(() => {});
      progressiveValScore(phishing(), scaled(model), new F1(), { printEvery: 500 });
      expect(log.mock.calls.flat()).toEqual(printed);
    });
  }

  test.each([
    ["Newton", {}, "F1: 73.62%"],
    ["Newton", { lr: 1, eps: 1 }, "F1: 86.76%"],
    ["SGD", { lr: 0.1 }, "F1: 87.85%"],
    ["AdaGrad", {}, "F1: 88.01%"],
    ["Adam", {}, "F1: 86.52%"],
    ["NesterovMomentum", {}, "F1: 84.22%"],
  ])("%s(%j) scores River's %s", (name, options, score) => {
    const model = scaled(["LogisticRegression", { optimizer: [name, options] }]);
    expect(String(progressiveValScore(phishing(), model, new F1()))).toBe(score);
  });
});
