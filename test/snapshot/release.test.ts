import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import * as on from "online-newton";
import { describe, expect, test } from "vitest";
import { cells, workspace } from "../cli/run.js";
import { expectClose } from "../support/compare.js";
import { expectSameModel } from "./kept.js";
import { answers, learnOn, SUBJECTS, WAITING } from "./release/models.js";
import { PROBES } from "./release/rows.js";
import { CHECKPOINT, input, learnLine, probes, ROWS, RUNS } from "./release/runs.js";
import { testWaiting } from "./waiting.js";

const sample = (name) => JSON.parse(gunzipSync(readFileSync(`test/snapshot/release/v1/${name}.json.gz`)).toString());

/** Adaptive models may learn by newer rules, but not much worse for having been migrated. */
function expectLearning(subject, model, laterError) {
  const error = learnOn(on, subject, model);
  if (subject.exact) expectClose(error, laterError, 1e-9);
  else expect(error).toBeLessThan(1.25 * laterError);
}

describe.each(Object.entries(SUBJECTS))("the release's %s", (name, subject) => {
  const { saved, answers: released, laterError } = sample(name);

  test("has the same features and predicts about the same, also after it is saved again", () => {
    const [said, again] = [saved, on.save(on.load(saved))].map((text) => answers(on, subject, on.load(text)));
    expect(again).toEqual(said);
    if (subject.exact) expectClose(said, released, 1e-9);
    else expectSameModel(subject, said, released);
  });

  if (subject.target === "amount" && subject.rows > 100) {
    test("keeps the width of its intervals", () => {
      const width = (said) => said["intervals of usual rows"].map((row) => row[1] ?? row[0]).map(([a, b]) => b - a);
      const [now, then] = [answers(on, subject, on.load(saved)), released].map(width);
      for (const [i, before] of then.entries()) expect(Math.abs(now[i] / before - 1)).toBeLessThan(0.1);
    });
  }

  test("goes on learning", () => expectLearning(subject, on.load(saved), laterError));
});

describe.each(WAITING)("rows that wait for the release's %s", (name) => {
  testWaiting(SUBJECTS[name], sample(`waiting-${name}`), expectLearning);
});

describe.each(Object.entries(RUNS))("the release's %s, stopped halfway", (name, run) => {
  const { saved, written, predicted, result, ending } = sample(name);
  const numbers = (text) => cells(text).map((row) => row.map((cell) => (Number.isNaN(+cell) ? cell : +cell)));

  test("predicts a file with --recent about as it did", () => {
    const { ok } = workspace({ "model.json": saved, [run.file]: probes(run) });
    const [now, then] = [ok(`predict model.json ${run.file} --recent`).stdout, predicted].map(numbers);
    expect(now[0]).toEqual(then[0]);
    // A regression's other columns are its interval, which the models' tests hold.
    const kept = (rows) => rows.map((row) => (run.target === "amount" ? row[0] : row));
    if (run.flags.includes("newton")) return expectClose(now, then, 1e-5);
    // The wild and missing cells that follow are read by today's rules.
    const usual = (rows) => kept(rows.slice(1, 1 + PROBES.usual.length)).map((row) => row.slice?.(1) ?? row);
    expect(now).toHaveLength(then.length);
    expectClose(usual(now), usual(then), run.target === "amount" ? 0.01 : 0.15);
  });

  test("is finished by --resume", () => {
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
});
