import { expect, test } from "vitest";
import { cells, csv, random, sales, workspace } from "./run.js";

const LEARN = "learn a.csv --target sold --shuffle";

test("a shuffled run is a plain run over the same rows in the order that its predictions name", () => {
  const rows = sales(300).map((row, i) => ({ ...row, price: i % 9 ? row.price : "", shop: `${row.shop}é😀` }));
  const { json, read, write } = workspace({ "a.csv": csv(rows) });
  const flags = "--keep id --delay 3";
  const mixed = json(`${LEARN} ${flags} --predictions p.csv`);
  const [header, ...lines] = cells(read("p.csv"));
  expect(header.slice(0, 3)).toEqual(["id", "input_line", "actual"]);
  const order = lines.map(([, line]) => rows[line - 2]);
  expect(order.map(({ id }) => id)).toEqual(lines.map(([id]) => id));
  expect(new Set(order).size).toBe(rows.length);
  write("b.csv", csv(order));
  expect(json(`learn b.csv --target sold ${flags}`)).toEqual(mixed);
  expect(json(`learn --target sold --shuffle ${flags}`, csv(rows))).toEqual(mixed);
  expect(json(`${LEARN} ${flags} --seed 2`).metrics).not.toEqual(mixed.metrics);
});

test("a shuffled run that was stopped ends as an unbroken one, and takes no other input", () => {
  const rows = sales(400).map((row, i) => ({ ...row, shop: `s${i % 150}`, price: i === 390 ? "bad" : row.price }));
  const { run, ok, read, write } = workspace({ "a.csv": csv(rows) });
  const line = (name) => `${LEARN} --drop id --by shop --on-error skip --save ${name}.json --predictions ${name}.csv`;
  ok(`${line("whole")} --max-keys 200`);
  write("a.csv", csv(rows.with(390, { ...rows[390], price: 1 })));
  expect(run(`${line("whole")} --resume`).stderr).toMatch(/not the input.*--load without --resume/);
  write("a.csv", csv(rows.toSpliced(390, 1)));
  const strict = (name) => line(name).replace(" --on-error skip", "");
  ok(`${strict("whole")} --max-keys 200`);
  expect(run(`${strict("parts")} --max-keys 100`).status).toBe(1);
  ok(`${strict("parts")} --max-keys 200 --resume`);
  expect([read("parts.json"), read("parts.csv")]).toEqual([read("whole.json"), read("whole.csv")]);
});

test("classes that a sorted file shows only after its first thousands of rows are all learned", () => {
  const next = random(1);
  const rows = ["ant", "cat", "cow"].flatMap((y, size) =>
    Array.from({ length: 1500 }, () => ({ x: size + next() / 2, y })),
  );
  const { task, metrics } = workspace({ "a.csv": csv(rows) }).json("learn a.csv --target y --shuffle");
  expect(task).toBe("multiclass");
  expect(metrics.Accuracy).toBeGreaterThan(0.95);
});
