// Long-trained files of format 2. They predict by today's rules, so these tests hold their losses and not their digits.
import * as on from "online-newton";
import { describe, expect, test } from "vitest";
import { workspace } from "../cli/run.js";
import { expectClose } from "../support/compare.js";
import { expectSameModel, FEWEST_ERRORS } from "./kept.js";
import { BANDITS, banditLosses, playOn } from "./release/bandits.js";
import { ALL_SUBJECTS, ALL_WAITING, answers, facts, learnOn, losses, plain } from "./release/models.js";
import { examples } from "./release/rows.js";
import { ALL_RUNS, CHECKPOINT, input, learnLine, ROWS, tableLosses } from "./release/runs.js";
import { sample } from "./release/sample.js";
import {
  forecastOf,
  forecastOn,
  SERIES,
  SHOP_DAYS,
  SHOP_LATER,
  seriesLosses,
  shopLosses,
  shops,
} from "./release/series.js";
import { unpacked } from "./support.js";
import { testWaiting } from "./waiting.js";

/** How many times the release's a loss may be. Forecasts and regrets are means of fewer, noisier terms. */
const [NEAR, LOOSE] = [1.1, 1.25];

function expectKept(now, released, bound = NEAR) {
  for (const [name, loss] of Object.entries(released)) expect(now[name], name).toBeLessThanOrEqual(bound * loss);
}

function expectLearning(subject, model, laterError) {
  const error = learnOn(on, subject, model);
  if (subject.exact) expectClose(error, laterError, 1e-9);
  else expect(error).toBeLessThan(NEAR * laterError);
}

/** A bin's edge lies midway between two cells, which by chance may be a third. */
const withoutEdges = (field, value) => (field === "edges" ? undefined : value);

function numbersIn(json) {
  if (typeof json !== "object" || json === null) return typeof json === "number" ? [json] : [];
  return json.$f64
    ? [json.$f64].flat().flatMap(($f64) => [...unpacked({ $f64 })])
    : Object.values(json).flatMap(numbersIn);
}

/** Opened, and then saved in today's format and opened again. */
const bothWays = (saved) => [on.load(saved), on.load(on.save(on.load(saved)))];

describe.each(Object.entries(ALL_SUBJECTS))("format 2's %s", (name, subject) => {
  const released = sample(2, name);

  test("knows what it knew, and predicts as well", () => {
    const [model, again] = bothWays(released.saved);
    expect(facts(on, model)).toEqual(released.facts);
    const { intervalScore, ...ofPredictions } = released.losses;
    expectKept(losses(on, subject, model), subject.rows > FEWEST_ERRORS ? released.losses : ofPredictions);
    const said = answers(on, subject, model);
    expectClose(answers(on, subject, again), said, 1e-9);
    if (subject.exact) expectClose(said, released.answers, 1e-9);
    else expectSameModel(subject, said, released.answers);
  });

  if (released.facts.isFrozen) {
    if (subject.exact) return;
    test("holds no row's cell once it is saved again", () => {
      // The stamps are evenly spaced, so their mean is one of those in the middle.
      const isMiddle = (i) => Math.abs(i / subject.rows - 0.5) < 0.1;
      const cellsOf = ({ x }, i) => [x.price, x.depth, x.gauge, ...(isMiddle(i) ? [] : [x.stamp])];
      const cells = new Set(examples(subject.rows).flatMap(cellsOf));
      const held = (text) =>
        numbersIn(JSON.parse(text, withoutEdges)).filter((n) => cells.has(n) && (n % 1 !== 0 || n > 1e9));
      expect(held(released.saved)).not.toEqual([]);
      expect(held(on.save(on.load(released.saved)))).toEqual([]);
    });
    return;
  }
  test("goes on learning", () => expectLearning(subject, on.load(released.saved), released.laterError));
});

// A live classifier's probabilities depend on its covariance too, so this holds the restating of that.
test.each(["multiclass-steady", "frozen-binary", "frozen-multiclass", "frozen-regressor"])(
  "format 2's %s, which has no blend, answers usual rows to nine digits",
  (name) => {
    const { saved, answers: released } = sample(2, name);
    const topic = `${name.endsWith("regressor") ? "predictions" : "probabilities"} of usual rows`;
    expectClose(answers(on, ALL_SUBJECTS[name], on.load(saved))[topic], released[topic], 1e-9);
  },
);

describe.each(ALL_WAITING)("rows that wait for format 2's %s", (name) => {
  testWaiting(ALL_SUBJECTS[name], sample(2, `waiting-${name}`), expectLearning);
});

describe.each(Object.entries(BANDITS))("format 2's %s", (name, subject) => {
  const released = sample(2, name);

  test("chooses as well as it did", () => {
    for (const bandit of bothWays(released.saved)) expectKept(banditLosses(subject, bandit), released.losses, LOOSE);
  });

  test("learns from the choices that it had made", () => {
    const [bandit, choices] = [on.load(released.saved), released.choices.map((text) => on.load(text))];
    expect(plain(choices)).toMatchObject(released.logged);
    for (const choice of choices) {
      const before = on.save(bandit);
      bandit.learn(choice, 1);
      expect(on.save(bandit)).not.toBe(before);
    }
  });

  test("goes on learning", () => {
    expect(playOn(subject, on.load(released.saved))).toBeLessThan(LOOSE * released.laterError);
  });
});

describe.each(Object.entries(SERIES))("format 2's %s", (name, subject) => {
  const released = sample(2, name);

  test("forecasts the same times, and as well", () => {
    for (const model of bothWays(released.saved)) {
      expect(model.step).toBe(released.step);
      expect(plain(forecastOf(subject, model))).toMatchObject(released.answers.map(({ time }) => ({ time })));
      expectKept(seriesLosses(subject, model), released.losses, LOOSE);
    }
  });

  test("goes on learning", () => {
    expect(forecastOn(subject, on.load(released.saved))).toBeLessThan(LOOSE * released.laterError);
  });
});

describe("format 2's forecasts of a file", () => {
  const { saved, later } = sample(2, "forecast-shops");
  const shape = (series) => series.map(({ key, rows, forecast }) => [key, rows, forecast.map(({ time }) => time)]);

  test.each(SHOP_LATER.map((days, i) => [days, later[i]]))("go on with %i more days", (days, released) => {
    const { json } = workspace({ "shops.json": saved, "shops.csv": shops(SHOP_DAYS, SHOP_DAYS + days) });
    const results = json("forecast shops.csv --load shops.json");
    expect(shape(results.series)).toEqual(shape(released.series));
    expectKept(shopLosses(results, SHOP_DAYS + days), released.losses, LOOSE);
  });
});

const TABLES = [
  ...Object.entries(ALL_RUNS).flatMap(([name, run]) => [
    [name, run, CHECKPOINT],
    [`frozen-${name}`, run, ROWS],
  ]),
  ["merged-run-binary", ALL_RUNS["run-binary"], ROWS],
];

test.each(TABLES)("format 2's %s has its metrics, and predicts as well live and frozen", (name, run, rows) => {
  const released = sample(2, name);
  for (const model of bothWays(released.saved)) {
    expect(model.rows).toBe(released.facts.rows);
    const metrics = new Map(model.metrics.map((metric) => [metric.name, plain(metric.get())]));
    for (const [metric, value] of released.facts.metrics) expectClose(metrics.get(metric), value, 1e-9, metric);
    expectKept(tableLosses(run, model, rows), released.losses);
    expectKept(tableLosses(run, model.freeze(), rows), released.frozenLosses);
  }
});

test.each(Object.entries(ALL_RUNS))("format 2's %s, stopped halfway, is finished by --resume", (name, run) => {
  const { saved, written, result, ending } = sample(2, name);
  const { ok, read } = workspace({ "model.json": saved, "predictions.csv": written, [run.file]: input(run) });
  const resumed = JSON.parse(ok(`${learnLine(run)} --resume`).stdout);
  const lines = read("predictions.csv").split("\n");
  expect([resumed.rows, lines.length]).toEqual([ROWS, ROWS + 2]);
  expect(lines.slice(0, CHECKPOINT + 1)).toEqual(written.split("\n").slice(0, CHECKPOINT + 1));
  const exact = run.flags.includes("newton");
  for (const [metric, value] of Object.entries(result.metrics)) {
    expectClose(resumed.metrics[metric], value, exact ? 1e-9 : 0.05, metric);
  }
  if (exact) expect(lines.slice(-30).join("\n")).toBe(ending);
});
