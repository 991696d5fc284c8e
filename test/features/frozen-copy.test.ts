import { expect, test } from "vitest";
import { AdaptiveRegressor, load, save } from "../../src/index.js";
import { random } from "../cli/run.js";

test("a frozen model reads rows as its own file does, and the live one's later rows change nothing in it", () => {
  const next = random(1);
  const rowAt = (i) => ({
    size: next() < 0.1 ? -999 : next(),
    age: i % 150 === 149 ? null : next(),
    town: i < 4 ? "Hamlet" : i % 170 === 169 ? null : `t${Math.floor(90 * next() ** 3)}`,
    tags: ["a", "b", "c"].filter(() => next() < 0.5),
    ...(i > 50 && { late: next() }),
  });
  const model = new AdaptiveRegressor();
  const teach = (from) => {
    for (let i = from; i < from + 400; i++) model.learnOne(rowAt(i), next() + (i % 3));
  };
  teach(0);
  const frozen = model.freeze();
  const file = save(frozen);
  teach(400);
  const rows = [{}, { town: "Hamlet" }, { town: "7" }, ...Array.from({ length: 200 }, (_, i) => rowAt(i))];
  expect(frozen.predictMany(rows)).toEqual(load(file).predictMany(rows));
  expect(save(frozen)).toBe(file);
  expect(file).not.toContain("Hamlet");
  expect(frozen.core.predictor.parts.encoder.state()).toEqual(load(file).core.predictor.parts.encoder.state());
});
