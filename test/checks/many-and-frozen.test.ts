import { Classifier, LogLoss, load, progressiveValScore, RMSE, save } from "online-newton";
import { describe, expect, test } from "vitest";
import { Random } from "../support/random.js";
import { expectRefusal } from "../support/refusal.js";
import { raggedRow } from "./rows.js";
import { MODELS } from "./subjects.js";

describe.each(MODELS)("$name", ({ make, words, classes }) => {
  const classifies = make() instanceof Classifier;
  const random = new Random(2);
  const xs = Array.from({ length: 40 }, (_, i) => raggedRow(random, i, words));
  const ys = xs.map(({ a }, i) => (classifies ? (classes ? "pqrs"[i % classes] : a > 0) : a));
  const weights = xs.map((_, i) => 1 + (i % 3) / 2);
  const answers = (model) =>
    xs.map((x) => [model.predictOne(x), classifies ? model.predictProbaOne(x) : model.predictInterval(x)]);
  const taught = () => {
    const model = make();
    for (const [i, x] of xs.entries()) model.learnOne(x, ys[i], weights[i]);
    return model;
  };

  test("learns many rows as it learns them one by one, with or without metrics", () => {
    const [plain, scored, byHand] = [make(), make(), make()];
    const [metric, expected, progressive] = [0, 1, 2].map(() => (classifies ? new LogLoss() : new RMSE()));
    plain.learnMany(xs, ys, { weights });
    scored.learnMany(xs, ys, { weights, metrics: [metric] });
    for (const [i, x] of xs.entries()) {
      const prediction = classifies ? byHand.predictProbaOne(x) : byHand.predictOne(x);
      if (prediction.size !== 0) expected.update(ys[i], prediction);
      byHand.learnOne(x, ys[i], weights[i]);
    }
    progressiveValScore(
      xs.map((x, i) => [x, ys[i], weights[i]]),
      make(),
      progressive,
    );
    expect([save(plain), save(scored)]).toEqual([save(byHand), save(byHand)]);
    expect([metric.get(), progressive.get()]).toEqual([expected.get(), expected.get()]);
  });

  test("predicts many rows as it predicts each", () => {
    const model = taught();
    expect(model.predictMany(xs)).toEqual(xs.map((x) => model.predictOne(x)));
    if (!classifies) return;
    const columns = [...model.predictProbaMany(xs)];
    expect(xs.map((_, i) => new Map(columns.map(([label, column]) => [label, column[i]])))).toEqual(
      xs.map((x) => model.predictProbaOne(x)),
    );
  });

  test("learns none of many rows if a late one is bad", () => {
    const model = taught();
    expectRefusal(() => model.learnMany(xs.with(30, { ...xs[30], z: 1e200 }), ys), /^Row 31: .*"z"/, model);
    expectRefusal(() => model.learnMany(xs, ys.with(30, null)), /^Row 31: .*(label|target)/, model);
    expectRefusal(() => model.learnMany(xs, ys, { weights: weights.with(30, -1) }), /^Row 31: .*weight/, model);
    if (!words) expectRefusal(() => model.learnMany(xs.with(30, { z: "Oslo" }), ys), /^Row 31: .*"z"/, model);
  });

  test("freezes into a model that saves, cannot learn, and does not follow the live one", () => {
    const live = taught();
    const before = save(live);
    const frozen = live.freeze();
    expect(save(live)).toBe(before);
    const [expected, text] = [answers(frozen), save(frozen)];
    for (const [i, x] of xs.entries()) live.learnOne({ ...x, a: 5 - x.a, fresh: i }, ys[i]);
    expect(save(frozen)).toBe(text);
    for (const model of [frozen, load(text)]) {
      const attempts = [
        () => model.learnOne({ ...xs[0], ...(words && { shop: "west" }) }, ys[0]),
        () => model.learnPending(model.predictPending(xs[0]), ys[0]),
        () => model.learnMany(xs, ys),
      ];
      for (const attempt of attempts) expect(attempt).toThrow(expect.objectContaining({ code: "frozen" }));
      expect(answers(model)).toEqual(expected);
      expect(model.freeze()).toBe(model);
    }
  });

  test("is a few words as JSON, and its prediction is plain data", () => {
    const model = taught();
    expect(JSON.stringify([model, model.optimizer]).length).toBeLessThan(200);
    const pending = model.predictPending(xs[0]);
    expect(JSON.parse(JSON.stringify(pending))).toEqual({
      x: xs[0],
      prediction: pending.prediction,
      interval: classifies ? undefined : model.predictInterval(xs[0]),
      ...(classifies && { probabilities: Object.fromEntries(pending.probabilities) }),
    });
  });
});
