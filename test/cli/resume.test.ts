import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { csv, MAIN, sales, workspace } from "./run.js";

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
])("%s saves the rows learned so far, and --resume learns just the rest", async (signal, status) => {
  const rows = sales(1300);
  const { json, start } = workspace({ "a.csv": csv(rows) });
  const { child, lines, ended } = start("learn --target sold --drop id --save m.json --predictions -");
  child.stdin.write(`${csv(rows.slice(0, 1100))}r1100,Os`);
  await lines(1101);
  child.kill(signal);
  expect(await ended).toEqual([status, null]);
  expect(json("inspect m.json").rows).toBe(1100);
  expect(json("learn a.csv --save m.json --resume")).toEqual(json("learn a.csv --target sold --drop id"));
});

test("--load goes on with new input as if it had been one file, and remembers the target and types", () => {
  const rows = sales(400);
  const { ok, json } = workspace({
    "all.csv": csv(rows),
    "a.csv": csv(rows.slice(0, 250)),
    "b.csv": csv(rows.slice(250)),
  });
  ok("learn a.csv --target sold --drop id --save m.json");
  expect(json("learn b.csv --load m.json")).toEqual(json("learn all.csv --target sold --drop id"));
});

test("--resume refuses a different input and --load different settings, and the model stays as it was", () => {
  const rows = sales(100);
  const { ok, run, read } = workspace({
    "a.csv": csv(rows),
    "edited.csv": csv(rows.with(50, { ...rows[50], sold: 1 })),
    "short.csv": csv(rows.slice(0, 99)),
  });
  ok("learn a.csv --target sold --save m.json");
  const before = read("m.json");
  for (const [line, message] of [
    ["edited.csv --resume", /not the input of the run/],
    ["short.csv --resume", /not the input of the run/],
    ["a.csv --load m.json --optimizer sgd", /without --optimizer/],
    ["a.csv --load m.json --target price", /--target/],
  ]) {
    expect(run(`learn ${line} --save m.json`)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
  }
  expect(read("m.json")).toBe(before);
});

test("a write that fails half-way leaves the previous model whole, and no litter", () => {
  const { cwd, ok, read } = workspace({ "a.csv": csv(sales(100)) });
  ok("learn a.csv --target sold --save m.json");
  const before = read("m.json");
  const limited = ["-c", 'ulimit -f 1; exec "$@"', "sh", process.execPath, MAIN];
  const flags = "learn a.csv --load m.json --save m.json".split(" ");
  const { status, stderr } = spawnSync("sh", [...limited, ...flags], { cwd, encoding: "utf8" });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/Cannot write m.json: file too large/)]);
  expect(read("m.json")).toBe(before);
  expect(readdirSync(cwd).sort()).toEqual(["a.csv", "m.json"]);
});

test("a class that came late adds no column to the predictions of a resumed run", () => {
  const rows = Array.from({ length: 1200 }, (_, i) => ({ size: i % 7, kind: i === 1100 ? "late" : "abc"[i % 3] }));
  const { ok, read, write } = workspace({ "a.csv": csv(rows.slice(0, 1150)) });
  const line = "learn a.csv --target kind --save m.json --resume --predictions resumed.csv";
  ok(line);
  write("a.csv", csv(rows.slice(0, 1170)));
  ok(line);
  write("a.csv", csv(rows));
  ok(line);
  ok("learn a.csv --target kind --predictions whole.csv");
  expect(read("resumed.csv")).toBe(read("whole.csv"));
});
