import { readFileSync } from "node:fs";
import { join } from "node:path";
import { TableModel } from "online-newton";
import { loadFile } from "online-newton/node";
import { expect, test } from "vitest";
import { normal } from "../table/support.js";
import { cells, csv, random, workspace } from "./run.js";

/** Hourly readings whose level wanders around 100, with a row number. */
function readings(count) {
  const next = random(3);
  let level = 0;
  return Array.from({ length: count }, (_, i) => {
    level = 0.9 * level + 6 * normal(next);
    const wind = Number((10 * next()).toFixed(2));
    const ts = new Date(Date.UTC(2013, 0, 1, i)).toISOString().slice(0, 16).replace("T", " ");
    return { No: i + 1, ts, wind, side: next() < 0.5 ? "NW" : "SE", y: Number((100 + level - 4 * wind).toFixed(1)) };
  });
}

const rows = readings(7500);
const [past, future] = [rows.slice(0, 6000), rows.slice(6000)];
const column = (text, index) =>
  cells(text)
    .slice(1)
    .map((line) => Number(line[index]));
const rmse = (predictions) =>
  Math.sqrt(future.reduce((sum, { y }, i) => sum + (y - predictions[i]) ** 2, 0) / future.length);

test.each(["adaptive", "boosted"])(
  "the %s model that predict uses scores what learn promised, and learn says why",
  (kind) => {
    const { ok } = workspace({ "past.csv": csv(past), "future.csv": csv(future) });
    const learned = ok(`learn past.csv --target y --model ${kind} --save m.json --json`);
    const { metrics, expectedLoss } = JSON.parse(learned.stdout);
    const { stdout, stderr } = ok("predict m.json future.csv");
    const [predictions, lower, upper] = [0, 1, 2].map((index) => column(stdout, index));
    // The level has a deviation of 6 / √(1 − 0.9²) = 13.8, which nothing but fresh labels can explain.
    expect(metrics.RMSE).toBeLessThan(9);
    expect(rmse(predictions)).toBeLessThan(1.25 * 13.8);
    expect(Math.abs(expectedLoss / rmse(predictions) - 1)).toBeLessThan(0.25);
    expect(future.filter(({ y }, i) => lower[i] <= y && y <= upper[i]).length / future.length).toBeGreaterThan(0.8);
    expect(learned.stderr).toMatch(/comes from the order of the rows.*\n.*last label/);
    expect(learned.stderr.includes("holds a window of your rows")).toBe(kind === "boosted");
    expect(stderr).toBe("");
  },
);

test("a program gets the command line's predictions from raw records, frozen and live", () => {
  const few = future.slice(0, 30);
  const { ok, cwd, read } = workspace({ "past.csv": csv(past.slice(-500)), "future.csv": csv(few) });
  ok("learn past.csv --target y --save m.json --save-frozen f.json");
  const live = loadFile(join(cwd, "m.json"), { as: TableModel });
  const answers = (model) => few.map((record) => model.predictOne(record).prediction);
  const frozen = ok("predict m.json future.csv").stdout;
  expect(column(frozen, 0)).toEqual(answers(live.freeze()));
  expect(ok("predict f.json future.csv").stdout).toBe(frozen);
  expect(column(ok("predict m.json future.csv --recent").stdout, 0)).toEqual(answers(live));
  expect(answers(live)).not.toEqual(column(frozen, 0));
  expect(ok("inspect f.json").stdout.replace(", frozen", "")).toBe(ok("inspect m.json").stdout);

  ok("learn future.csv --load m.json --predictions p.csv");
  const progressive = few.map(({ y, ...x }) => {
    const { prediction } = live.predictOne(x);
    live.learnOne(x, y);
    return prediction;
  });
  expect(column(read("p.csv"), 1)).toEqual(progressive);
});

test("a file of format 1 predicts with its frozen model, as any other does", () => {
  const { ok, cwd } = workspace({ "m.json": readFileSync("test/snapshot/samples/v1/TableModel.json") });
  const old = loadFile(join(cwd, "m.json"), { as: TableModel });
  const record = { a: 1, b: 1, shop: "Oslo", note: "hello" };
  const [plain, recent] = ["", " --recent"].map((flag) => column(ok(`predict m.json${flag}`, csv([record])).stdout, 2));
  const yes = (model) => [model.predictOne(record).probabilities.get("yes")];
  expect([plain, recent]).toEqual([yes(old.freeze()), yes(old)]);
  expect(plain).not.toEqual(recent);
});

test("predict and learn --load name a column whose unit has changed", () => {
  const changed = future.map((row) => ({ ...row, wind: Math.round(100 * row.wind) }));
  const { ok } = workspace({ "past.csv": csv(past), "same.csv": csv(future), "changed.csv": csv(changed) });
  ok("learn past.csv --target y --save m.json");
  for (const line of ["predict m.json changed.csv", "learn changed.csv --load m.json"]) {
    expect(ok(line).stderr.match(/.*has changed.*/g)).toEqual([
      expect.stringMatching(/"wind".*about 100 times larger/),
    ]);
  }
  expect(ok("learn same.csv --load m.json").stderr).not.toContain("has changed");
});

test("the threshold that learn gives has the best F1 of its predictions, and finds a rare class in predict", () => {
  const next = random(5);
  const claims = Array.from({ length: 8000 }, () => {
    const x = Number(normal(next).toFixed(3));
    return { x, y: Number(next() < 1 / (1 + Math.exp(4 - x))) };
  });
  const { json, ok, read } = workspace({ "a.csv": csv(claims.slice(0, 5000)), "b.csv": csv(claims.slice(5000)) });
  const { threshold, thresholdF1, metrics } = json("learn a.csv --target y --save m.json --predictions p.csv");
  const f1 = (flags, offset) => {
    const hits = flags.filter((flag, i) => flag && claims[offset + i].y).length;
    return (2 * hits) / flags.reduce((sum, flag, i) => sum + flag + claims[offset + i].y, 0);
  };
  const probabilities = column(read("p.csv"), 3);
  const at = (cut) =>
    f1(
      probabilities.map((probability) => probability >= cut),
      0,
    );
  expect(at(threshold)).toBeCloseTo(thresholdF1, 12);
  expect(thresholdF1).toBeCloseTo(Math.max(...probabilities.filter((_, i) => claims[i].y).map(at)), 12);
  expect(metrics.AveragePrecision).toBeGreaterThan(0.05);
  const [plain, cut] = ["", ` --threshold ${threshold}`].map((flag) => ok(`predict m.json b.csv${flag}`).stdout);
  expect(column(cut, 0)).toEqual(column(plain, 2).map((probability) => Number(probability >= threshold)));
  expect(f1(column(cut, 0), 5000)).toBeGreaterThan(f1(column(plain, 0), 5000) + 0.05);
});
