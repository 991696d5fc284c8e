import fc from "fast-check";
import {
  Accuracy,
  Classifier,
  F1,
  iterProgressiveValScore,
  iterProgressiveValScoreAsync,
  LinearRegression,
  LogisticRegression,
  LogLoss,
  MAE,
  pipeline,
  progressiveValScore,
  progressiveValScoreAsync,
  Regressor,
  ROCAUC,
  Rolling,
  StandardScaler,
  save,
} from "online-newton";
import { phishing } from "online-newton/datasets";
import { describe, expect, test } from "vitest";
import { expectRefusal } from "../support/refusal.js";

const classifier = () => pipeline(new StandardScaler(), new LogisticRegression());

async function* slowly(rows) {
  yield* rows;
}

/** Notes the order of its calls, by the rows' `id`, and predicts how many rows it has learned. */
class Diary extends Regressor {
  readonly calls: string[] = [];
  private learned = 0;

  learnRow(row) {
    this.calls.push(`learn ${new Map(row.entries()).get("id")}`);
    this.learned++;
  }

  predictRow(row) {
    this.calls.push(`predict ${new Map(row.entries()).get("id")}`);
    return this.learned;
  }
}

test("the result is that of predicting, scoring and learning each row by hand", () => {
  const [byHand, model, loss] = [classifier(), classifier(), new LogLoss()];
  for (const [x, y] of phishing()) {
    loss.update(y, byHand.predictProbaOne(x));
    byHand.learnOne(x, y);
  }
  expect(progressiveValScore(phishing(), model, new LogLoss()).get()).toBe(loss.get());
  expect(save(model)).toBe(save(byHand));
});

test("several metrics at once each get what they would get alone", () => {
  const metrics = () => [new F1(), new ROCAUC(), new Rolling({ metric: new Accuracy(), windowSize: 50 })];
  const alone = metrics().map((metric) => progressiveValScore(phishing(), classifier(), metric).get());
  expect(progressiveValScore(phishing(), classifier(), metrics()).map((metric) => metric.get())).toEqual(alone);
});

test("an async iterable gives the same score and checkpoints", async () => {
  const options = { delay: 30, step: 400 };
  const checkpoints = [];
  for await (const checkpoint of iterProgressiveValScoreAsync(slowly(phishing()), classifier(), new F1(), options)) {
    checkpoints.push(checkpoint);
  }
  expect(checkpoints).toEqual([...iterProgressiveValScore(phishing(), classifier(), new F1(), options)]);
  const f1 = await progressiveValScoreAsync(slowly(phishing()), classifier(), new F1(), { delay: 30 });
  expect(checkpoints.at(-1)).toEqual({ step: 1250, metrics: { F1: f1.get() } });
});

describe("checkpoints", () => {
  test.each([
    [{ step: 500 }, [500, 1000, 1250]],
    [{ step: 625 }, [625, 1250]],
    [{ step: 500, delay: 2000 }, [500, 1000, 1250]],
  ])("with %j come after %j labels", (options, steps) => {
    const checkpoints = [...iterProgressiveValScore(phishing(), classifier(), new F1(), options)];
    expect(checkpoints.map(({ step }) => step)).toEqual(steps);
  });

  test("keep their values and text while the run goes on", () => {
    const [first] = [...iterProgressiveValScore(phishing(), classifier(), [new F1(), new LogLoss()], { step: 1000 })];
    const [f1, loss] = progressiveValScore(phishing().slice(0, 1000), classifier(), [new F1(), new LogLoss()]);
    expect(first.metrics).toEqual({ F1: f1.get(), LogLoss: loss.get() });
    expect(String(first)).toBe(`[1,000] ${f1}, ${loss}`);
  });

  test("read an endless stream no further than asked, and close it", () => {
    const seen = { rows: 0, closed: false };
    function* endless() {
      try {
        for (;;) yield [{ id: seen.rows++ }, 1];
      } finally {
        seen.closed = true;
      }
    }
    const [, second] = iterProgressiveValScore(endless(), new Diary(), new MAE(), { step: 3 });
    expect([second.step, seen]).toEqual([6, { rows: 6, closed: true }]);
  });

  test("refuse two metrics of one name, of which they could show only one", () => {
    const metrics = [new F1(), new F1({ positive: false })];
    expectRefusal(() => iterProgressiveValScore(phishing(), classifier(), metrics), /Two metrics are named F1/);
  });
});

describe("late labels", () => {
  test("are learned in order of due time, those due by a row's moment before it is predicted", () => {
    const property = fc.property(fc.array(fc.tuple(fc.nat(3), fc.nat(12)), { size: "medium" }), (gaps) => {
      let time = 0;
      const rows = gaps.map(([gap, wait], id) => {
        time += gap;
        return { id, time, wait };
      });
      const expected = [];
      let waiting = [];
      for (const row of [...rows, { time: Number.POSITIVE_INFINITY }]) {
        const due = waiting.filter(({ time, wait }) => time + wait <= row.time);
        waiting = [...waiting.filter((other) => !due.includes(other)), row];
        expected.push(...due.sort((a, b) => a.time + a.wait - b.time - b.wait).map(({ id }) => `learn ${id}`));
        if ("id" in row) expected.push(`predict ${row.id}`);
      }
      const diary = new Diary();
      progressiveValScore(
        rows.map((x) => [x, 0]),
        diary,
        new MAE(),
        { moment: "time", delay: "wait" },
      );
      expect(diary.calls).toEqual(expected);
    });
    fc.assert(property, { seed: 1 });
  });

  test("score the prediction that was made when the row came", () => {
    const rows = [0, 1, 2, 3].map((id) => [{ id }, 0]);
    expect(progressiveValScore(rows, new Diary(), new MAE(), { delay: 2 }).get()).toBe((0 + 0 + 1 + 2) / 4);
  });

  test("take a Date as the moment, with the delay in milliseconds", () => {
    const diary = new Diary();
    const timing = { moment: ({ id }) => new Date(2020, 0, 1, 0, id), delay: (_, y) => y * 60_000 };
    progressiveValScore(
      [
        [{ id: 0 }, 2],
        [{ id: 1 }, 0],
        [{ id: 2 }, 0],
      ],
      diary,
      new MAE(),
      timing,
    );
    expect(diary.calls).toEqual(["predict 0", "predict 1", "learn 1", "learn 0", "predict 2", "learn 2"]);
  });

  test("are learned with their own row, though the dataset reuses one object", () => {
    function* reusing() {
      const x = {};
      for (const [site, y] of phishing()) yield [Object.assign(x, site), y];
    }
    const score = (rows) => progressiveValScore(rows, classifier(), new LogLoss(), { delay: 10 }).get();
    expect(score(reusing())).toBe(score(phishing()));
  });
});

test("a row is not scored while the model knows no class", () => {
  class Parrot extends Classifier {
    private last = new Map();
    learnRow(_row, y) {
      this.last = new Map([[y, 1]]);
    }
    predictProbaRow() {
      return this.last;
    }
  }
  expect(
    progressiveValScore(
      [
        [{}, "a"],
        [{}, "a"],
        [{}, "b"],
      ],
      new Parrot(),
      new Accuracy(),
    ).get(),
  ).toBe(1 / 2);
});

describe("refusals", () => {
  test("a metric that does not fit the model is refused before any row", () => {
    const rolling = new Rolling({ metric: new LogLoss(), windowSize: 5 });
    expectRefusal(() => progressiveValScore([], classifier(), new MAE()), /MAE scores regressors/);
    expectRefusal(() => progressiveValScore([], new LinearRegression(), rolling), /LogLoss@5 scores classifiers/);
    expectRefusal(() => progressiveValScore([], new StandardScaler(), new MAE()), /The model must be/);
    expectRefusal(() => progressiveValScore([], classifier(), F1), /A metric must be/);
  });

  test.each([
    [[{ a: "x" }, true], /^Row 2: The feature "a" is the text "x"/],
    [[{ a: 1 }, "maybe"], /^Row 2: The label y is "maybe"/],
    [[{ a: 1 }], /^Row 2: The label y must be/],
    [[{ a: 1 }, true, -1], /^Row 2: The sample weight/],
    [{ a: 1 }, /^Row 2: A dataset's row must be a pair/],
  ])("the bad row %j is named by its number, also when its label is late", (bad, message) => {
    for (const delay of [undefined, 2]) {
      const rows = [[{ a: 1 }, true], bad, [{ a: 2 }, false], [{ a: 3 }, false]];
      expectRefusal(() => progressiveValScore(rows, classifier(), new F1(), { delay }), message);
    }
  });

  test.each([
    [{ delay: -1 }, /^delay must be/],
    [{ delay: "wait" }, /^Row 1: The feature "wait" must be a number/],
    [{ delay: () => Number.NaN }, /^Row 1: The delay must be/],
    [{ delay: 1, moment: () => new Date("never") }, /^Row 1: The moment must be/],
    [{ printEvery: 0.5 }, /^printEvery must be/],
    [{ print_every: 5 }, /no option "print_every"/],
  ])("the options %o are refused", (options, message) => {
    expectRefusal(() => progressiveValScore(phishing(), classifier(), new F1(), options), message);
  });

  test("what is not a dataset is refused, and an async one is pointed to the async function", async () => {
    expectRefusal(() => progressiveValScore(slowly([]), classifier(), new F1()), /ends in Async/);
    await expect(progressiveValScoreAsync(phishing, classifier(), new F1())).rejects.toThrow(/^The dataset must be/);
  });
});
