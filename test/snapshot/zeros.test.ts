import { AdaptiveClassifier, BoostedRegressor, load, save } from "online-newton";
import { expect, test } from "vitest";
import { Random } from "../support/random.js";

/** Teaches a model, and one that is loaded anew at the row `pause`. */
function expectNoTraceOfSaving(create, rows, pause) {
  const [steady, resumed] = [-1, pause].map((stop) => {
    let model = create();
    for (const [i, [x, y]] of rows.entries()) {
      if (i === stop) model = load(save(model));
      model.learnOne(x, y);
    }
    return save(model);
  });
  expect(resumed).toBe(steady);
}

test("saving leaves no trace in a boosted model whose rows hold -0", () => {
  const random = new Random(1);
  const rows = Array.from({ length: 400 }, (_, i) => [{ a: i === 5 ? -0 : random.normal() }, i === 6 ? -0 : i % 397]);
  expectNoTraceOfSaving(() => new BoostedRegressor(), rows, 50);
});

test("saving leaves no trace in a feature that comes after a third class", () => {
  const random = new Random(1);
  const rows = Array.from({ length: 201 }, (_, i) => [
    { a: random.normal(), b: i < 200 ? null : 1 },
    "xyz"[i % (i < 100 ? 2 : 3)],
  ]);
  expectNoTraceOfSaving(() => new AdaptiveClassifier(), rows, 150);
});
