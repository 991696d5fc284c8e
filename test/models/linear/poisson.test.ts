import { Adam, LinearRegression, Newton, OneHotEncoder, Poisson, pipeline, StandardScaler } from "online-newton";
import { expect, test } from "vitest";
import { random } from "../../cli/run.js";
import { expectRefusal } from "../../support/refusal.js";

test.each([
  ["a one-hot encoder and a scaler", () => [new OneHotEncoder(), new StandardScaler()], () => undefined],
  ["those, with Adam,", () => [new OneHotEncoder(), new StandardScaler()], () => new Adam()],
])("Poisson behind %s says that it has diverged, before it predicts 0 for ever", (_, stages, optimizer) => {
  const model = pipeline(...stages(), new LinearRegression({ loss: new Poisson(), optimizer: optimizer() }));
  const next = random(1);
  const learnAll = () => {
    for (let i = 0; i < 3000; i++) model.learnOne({ shop: `s${Math.floor(50 * next() ** 2)}` }, 80 + (i % 40));
  };
  expect(learnAll).toThrow(expect.objectContaining({ code: "diverged", message: expect.stringContaining("1e-100") }));
});

test("a step that would take every count to 0 is refused, also behind a scaler with Newton", () => {
  const model = pipeline(new StandardScaler(), new LinearRegression({ loss: new Poisson(), optimizer: new Newton() }));
  model.learnOne({ a: 1 }, 2000);
  // The intercept is now 20, so the slope is e²⁰, and a hundredth of that is the step.
  expectRefusal(() => model.learnOne({ a: 2 }, 2000), "diverged", model);
});
