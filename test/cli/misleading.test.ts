import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { normal } from "../table/support.js";
import { cells, csv, random, workspace } from "./run.js";

const fault = (name) => readFileSync(`test/data/faults/${name}`, "utf8");

describe("a file sorted by its classes", () => {
  const text = fault("sorted-by-class.csv");
  const LEARN = "learn a.csv --target y --json";

  test("is learned as if shuffled, and gives a model that knows them all", () => {
    const { ok } = workspace({ "a.csv": text });
    const { stdout, stderr } = ok(`${LEARN} --save m.json`);
    expect(stderr).toMatch(/sorted by their class.*--no-shuffle/);
    expect(stdout).toBe(ok(`${LEARN} --shuffle`).stdout);
    const [actual, predicted] = [text, ok("predict m.json a.csv").stdout].map((table) => cells(table).slice(1));
    expect(predicted.filter(([label], i) => label === actual[i][1]).length / actual.length).toBeGreaterThan(0.85);
  });

  test("is shuffled too for a loaded model, a resumed run and compare", () => {
    const { ok, json } = workspace({ "a.csv": text });
    const first = ok(`${LEARN} --save m.json --resume`).stdout;
    expect(ok(`${LEARN} --save m.json --resume`).stdout).toBe(first);
    expect(json("learn a.csv --load m.json")).toEqual(json("learn a.csv --load m.json --shuffle"));
    expect(json("compare a.csv --target y")).toEqual(json("compare a.csv --target y --shuffle"));
  });

  test.each(["a.csv --no-shuffle", "a.csv --delay 2", "-"])(
    "keeps its order as %s, and then promises no loss",
    (input) => {
      const { json, read } = workspace({ "a.csv": text });
      const { expectedLoss, caveats } = json(`learn ${input} --target y --predictions p.csv`, text);
      expect(expectedLoss).toBeUndefined();
      expect(caveats).toEqual([{ code: "sorted", message: expect.stringMatching(/no loss is promised.*--shuffle/) }]);
      expect(
        cells(read("p.csv"))
          .slice(1)
          .map(([actual]) => actual),
      ).toEqual(
        cells(text)
          .slice(1)
          .map(([, y]) => y),
      );
    },
  );
});

describe("a file sorted by something else", () => {
  const next = random(3);
  const rows = Array.from({ length: 3000 }, () => {
    const [size, even, town] = [normal(next), next(), ["Bern", "Lima", "Oslo"][Math.floor(3 * next())]];
    return { size, even, town, y: size + even + normal(next) };
  });
  const by = (name) => rows.toSorted((a, b) => (a[name] < b[name] ? -1 : Number(a[name] > b[name])));
  const dated = (sorted) => sorted.map((row, i) => ({ when: new Date(1.7e12 + 36e5 * i).toISOString(), ...row }));

  test.each(["size", "town", "y"])("is shuffled if that is %s, which is no time", (name) => {
    const { ok } = workspace({ "a.csv": csv(by(name)) });
    const { stdout, stderr } = ok("learn a.csv --target y");
    expect(stderr).toContain(`sorted by "${name}", so they are learned in a random order`);
    expect(stdout).toBe(ok("learn a.csv --target y --shuffle").stdout);
  });

  test.each([
    ["numbers that rise evenly, as a clock's do", by("even")],
    ["a column named like a time", by("size").map(({ size, ...row }) => ({ elapsed: size, ...row }))],
    ["a column that rises with a date", dated(by("size"))],
    ["a running total", rows.map((row, i) => ({ ...row, y: i + row.even }))],
    ["numbered phases", rows.map((row, i) => ({ ...row, phase: `p${Math.floor(i / 500)}` }))],
  ])("keeps its order if that is %s", (_, sorted) => {
    const { ok } = workspace({ "a.csv": csv(sorted) });
    expect(ok("learn a.csv --target y").stdout).toBe(ok("learn a.csv --target y --no-shuffle").stdout);
  });
});

test("a class that first comes late in a file makes the task multiclass", () => {
  const next = random(6);
  const rows = Array.from({ length: 2000 }, (_, i) => {
    const x = Math.floor((i < 1500 ? 2 : 3) * next());
    return { x, y: ["ant", "bee", "cow"][x] };
  });
  const { json } = workspace({ "a.csv": csv(rows) });
  for (const command of ["learn", "compare"]) {
    expect(json(`${command} a.csv --target y`)).toEqual(json(`${command} a.csv --target y --task multiclass`));
  }
  expect(json("learn - --target y", csv(rows)).task).toBe("multiclass");
});

test("free text in a field that comes late is learned by its words, also after saving", () => {
  const next = random(7);
  const line = (i, y) => ({
    a: 1,
    ...(i > 1100 && { note: `case ${i.toString(26)} went ${y ? "well" : "badly"}` }),
    y,
  });
  const text = (from, count) =>
    Array.from({ length: count }, (_, i) => JSON.stringify(line(from + i, next() < 0.5))).join("\n");
  const later = text(5000, 20);
  const { ok } = workspace({ "a.jsonl": text(0, 1600), "b.jsonl": later });
  ok("learn a.jsonl --target y --save m.json");
  const predicted = cells(ok("predict m.json b.jsonl").stdout).map(([label]) => label);
  expect(predicted.slice(1)).toEqual(later.split("\n").map((row) => String(JSON.parse(row).y)));
});

test("a file that only starts with one class keeps its order", () => {
  const next = random(2);
  const rows = Array.from({ length: 3000 }, (_, i) => ({ x: next(), y: Number(i > 1500 && next() < 0.1) }));
  const { json } = workspace({ "a.csv": csv(rows) });
  expect(json("learn a.csv --target y")).toEqual(json("learn a.csv --target y --no-shuffle"));
});

test.each([38, 2500])("claim counts of 0 and 1 with a 2 in row %i are a regression", (row) => {
  const next = random(4);
  const rows = Array.from({ length: 3000 }, (_, i) => ({ age: next(), claims: i === row ? 2 : Number(next() < 0.08) }));
  const { json, read } = workspace({ "a.csv": csv(rows) });
  const told = json("learn a.csv --target claims --task regression --predictions told.csv");
  expect(json("learn a.csv --target claims --predictions p.csv --save m.json --checkpoint-every 1000")).toEqual(told);
  expect([read("p.csv"), json("inspect m.json").task]).toEqual([read("told.csv"), "regression"]);
  expect(json("learn a.csv --target claims --shuffle").task).toBe("regression");
});

test("a late 2 among balanced classes is still a bad row", () => {
  const rows = Array.from({ length: 1300 }, (_, i) => ({ x: i % 7, y: i === 1200 ? 2 : i % 2 }));
  expect(workspace({ "a.csv": csv(rows) }).run("learn a.csv --target y").stderr).toMatch(/line 1202.*third value/);
});

test.each(["learn", "compare", "forecast --time t --horizon 1"])(
  "%s names a rare -999 in the target, however late it comes",
  (command) => {
    const next = random(5);
    const rows = Array.from({ length: 1400 }, (_, t) => ({
      t,
      y: t > 1100 && t % 90 === 0 ? -999 : (26 + normal(next)).toFixed(2),
    }));
    const { stderr } = workspace({ "a.csv": csv(rows) }).ok(`${command} a.csv --target y`);
    expect(stderr.match(/.*again and again.*/g)).toEqual([expect.stringMatching(/"y" holds -999 .*--missing -999/)]);
  },
);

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
