import { watch } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { csv, random, sales, workspace } from "./run.js";

test("a run killed at 20 random moments ends with the model, metrics and predictions of an unbroken run", async () => {
  const rows = sales(30_000).map((row, i) => ({
    ...row,
    price: i % 997 ? row.price : "x",
    sold: i % 499 ? row.sold : "NA",
  }));
  const { cwd, ok, start, read } = workspace({ "a.csv": csv(rows) });
  const learn = "learn a.csv --target sold --keep id --delay 3 --on-error skip --json";
  const unbroken = ok(`${learn} --save whole.json --predictions whole.csv`).stdout;

  const resume = `${learn} --save m.json --predictions p.csv --resume`;
  const next = random(7);
  const reached = new Set();
  for (let kill = 0; kill < 20; kill++) {
    const { child, ended } = start(`${resume} --checkpoint-every 37`);
    // Counting from a checkpoint, not from the start, puts the kills among rows and writes on a machine of any speed.
    await new Promise((resolve) => {
      const watcher = watch(cwd, (_, name) => name === "m.json" && resolve(watcher.close()));
    });
    await setTimeout(15 * next());
    child.kill("SIGKILL");
    expect(await ended).toEqual([null, "SIGKILL"]);
    reached.add(JSON.parse(read("m.json")).content.state.rows);
  }
  expect(reached.size).toBeGreaterThan(10);
  expect(ok(resume).stdout).toBe(unbroken);
  expect(read("m.json") === read("whole.json")).toBe(true);
  expect(read("p.csv") === read("whole.csv")).toBe(true);
  expect(ok(resume).stdout).toBe(unbroken);
});
