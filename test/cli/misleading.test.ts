import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { normal } from "../table/support.js";
import { cells, csv, random, workspace } from "./run.js";

const fault = (name) => readFileSync(`test/data/faults/${name}`, "utf8");

test("a file sorted by its classes gets a note, whose advice gives a model that knows them all", () => {
  const text = fault("sorted-by-class.csv");
  const { ok } = workspace({ "a.csv": text });
  expect(ok("learn a.csv --target y").stderr).toMatch(/sorted by the target.*--shuffle/);
  expect(ok("learn a.csv --target y --shuffle --save m.json").stderr).not.toMatch(/sorted|order/);
  const [actual, predicted] = [text, ok("predict m.json a.csv").stdout].map((table) => cells(table).slice(1));
  expect(predicted.filter(([label], i) => label === actual[i][1]).length / actual.length).toBeGreaterThan(0.85);
});

test("an error that is all from the first row stays in the metrics, and gets a note with the error since", () => {
  const { ok, read } = workspace({ "a.csv": fault("far-from-zero.csv") });
  const { stdout, stderr } = ok("learn a.csv --target y --json --predictions p.csv");
  const errors = cells(read("p.csv"))
    .slice(2)
    .map(([actual, prediction]) => (actual - prediction) ** 2);
  const since = Math.sqrt(errors.reduce((sum, error) => sum + error) / errors.length);
  expect(JSON.parse(stdout)).toMatchObject({
    metrics: { R2: expect.closeTo(-30.7, 0) },
    caveats: [{ code: "first-row" }],
  });
  expect(stderr).toContain(
    `from the first row, before any label was known. The RMSE since is ${Number(since.toPrecision(4))}.`,
  );
});

test("a file with the target as its only column gets a note", () => {
  const next = random(1);
  const { ok } = workspace({ "a.csv": csv(Array.from({ length: 50 }, () => ({ y: normal(next).toFixed(2) }))) });
  expect(ok("learn a.csv --target y").stderr.match(/no features/g)).toHaveLength(1);
});
