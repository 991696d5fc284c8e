import { Rolling, shermanMorrison } from "online-newton";
import { describe, expect, test } from "vitest";
import { expectClose } from "../support/compare.js";
import { build, recorded, spell } from "./parts.js";

describe("lookAhead and step move weights as River's do, while features appear", () => {
  const { start, gradients, cases } = recorded("steps");
  const containers = {
    records: (numbers) => ({ ...numbers }),
    Maps: (numbers) => new Map(Object.entries(numbers)),
    arrays: (numbers) => Object.values(numbers),
    "typed arrays": (numbers) => Float64Array.from(Object.values(numbers)),
  };
  const valuesOf = (w) => (w instanceof Map ? [...w.values()] : Object.values(w));

  for (const { optimizer: part, steps } of cases) {
    test.each(Object.entries(containers))(`${spell(part)} on %s`, (_, contain) => {
      const optimizer = build(part);
      const w = contain(start);
      const taken = gradients.map((g) => ({
        rate: optimizer.learningRate,
        ahead: valuesOf(optimizer.lookAhead(w)),
        after: valuesOf(optimizer.step(w, contain(g))),
      }));
      expectClose(taken, steps, 1e-6);
    });
  }
});

describe("formulas", () => {
  const { losses, schedulers, shermanMorrison: update } = recorded("formulas");

  for (const { loss: part, points } of losses) {
    test(`${spell(part)} has River's values, slopes and means`, () => {
      const loss = build(part);
      // River's pinball value is that of the quantile 1 − alpha, though its slope is that of alpha.
      const valued = part[0] === "Quantile" ? build(["Quantile", { alpha: 1 - loss.alpha }]) : loss;
      const ours = points.map(([y, score]) => [
        y,
        score,
        valued.value(y, score),
        loss.gradient(y, score),
        loss.mean(score),
      ]);
      expectClose(ours, points, 1e-6);
    });
  }

  for (const { scheduler, rates } of schedulers) {
    test(`${spell(scheduler)} gives River's rates`, () => {
      for (const [step, rate] of rates) expect(build(scheduler).get(step) / rate).toBeCloseTo(1, 7);
    });
  }

  test("shermanMorrison updates a matrix that is not symmetric as River does", () => {
    expectClose(shermanMorrison(update.A, update.u, update.v), update.result, 1e-6);
  });
});

describe("metrics have River's value after each row", () => {
  const { rows, cases } = recorded("metrics");

  for (const { metric: name, weighted, window, values, printed } of cases) {
    test(`${name}${window ? ` over the last ${window} rows` : ""}${weighted ? ", weighted" : ""}`, () => {
      const metric = window ? new Rolling({ metric: build([name, {}]), windowSize: window }) : build([name, {}]);
      const ours = rows[metric.needs].map(([y, prediction, weight]) => {
        metric.update(y, prediction, weighted ? weight : 1);
        return metric.get();
      });
      // River's R2 is 0 until the weights add up to more than 1, as if they were counts.
      const from = name === "R2" && weighted ? 2 : 0;
      expectClose(ours.slice(from), values.slice(from), 1e-6);
      if (window) return;
      // River prints every digit of a log loss, and six decimals of the other metrics.
      expect(String(metric)).toBe(name === "LogLoss" ? `LogLoss: ${Number(values.at(-1).toFixed(6))}` : printed);
    });
  }
});

describe("transformers", () => {
  for (const { transformer: part, rows, outputs } of recorded("transformers").cases) {
    test(`${spell(part)} gives River's rows`, () => {
      const transformer = build(part);
      const ours = rows.map((x) => {
        transformer.learnOne(x);
        // River joins a feature and its category with an underscore.
        return JSON.parse(JSON.stringify(transformer.transformOne(x)).replaceAll("=", "_"));
      });
      expectClose(ours, outputs, 1e-6);
    });
  }
});
