import { Classifier } from "online-newton";
import { Random } from "../../support/random.js";

/** `count` rows of `[x, y]`, the same on every run. */
export function stream(count, row, seed = 1) {
  const random = new Random(seed);
  return Array.from({ length: count }, (_, i) => row(random, i));
}

/** True where `a` and `b` differ in sign, but for 5% of the labels. The least log loss is 0.1985. */
export function xor(random, reversed = false) {
  const x = { a: random.normal(), b: random.normal(), noise: random.normal() };
  return [x, (x.a * x.b < 0 !== reversed) !== random.uniform() < 0.05];
}

/** A peak, and a slope that depends on the town. The noise has a deviation of 0.5. */
export function fare(random) {
  const x = { hour: random.below(24), km: 10 * random.uniform(), town: "abc"[random.below(3)], noise: random.normal() };
  return [x, (x.hour >= 7 && x.hour < 10 ? 8 : 0) + (x.town === "b" ? 2 : 1) * x.km + 0.5 * random.normal()];
}

/** One of three rings. */
export function ring(random) {
  const x = { a: random.normal(), b: random.normal() };
  return [x, ["inner", "middle", "outer"][Math.min(Math.floor(Math.hypot(x.a, x.b) / 0.8), 2)]];
}

export function taught(model, rows) {
  for (const [x, y, weight] of rows) model.learnOne(x, y, weight);
  return model;
}

/** The log loss or RMSE on these rows. A live model learns each one after it is scored. */
export function lossOn(model, rows) {
  const classifies = model instanceof Classifier;
  let sum = 0;
  for (const [x, y] of rows) {
    sum += classifies ? -Math.log(model.predictProbaOne(x).get(y)) : (model.predictOne(x) - y) ** 2;
    if (!model.isFrozen) model.learnOne(x, y);
  }
  return classifies ? sum / rows.length : Math.sqrt(sum / rows.length);
}
