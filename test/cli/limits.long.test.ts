import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { csv, MAIN, sales, workspace } from "./run.js";

test.each(["", " --delay 5"])(
  "a run that meets the limit on keys is saved, and goes on under a higher one%s",
  (delay) => {
    const rows = sales(300).map((row, i) => ({ ...row, shop: `s${Math.floor(i / 10)}` }));
    const { run, ok, read } = workspace({ "a.csv": csv(rows) });
    const line = (name) =>
      `learn a.csv --target sold --drop id --by shop --save ${name}.json --predictions ${name}.csv${delay}`;
    const { status, stderr } = run(`${line("parts")} --max-keys 12`);
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/--max-keys.*first 120 rows is saved in parts.json.*--resume/),
    ]);
    ok(`${line("parts")} --max-keys 50 --resume`);
    ok(`${line("whole")} --max-keys 50`);
    expect(read("parts.csv")).toBe(read("whole.csv"));
    expect(read("parts.json") === read("whole.json")).toBe(true);
  },
);

test("a model that would outgrow the heap is saved in time, and goes on with the heap that the message names", () => {
  const rows = sales(7000).map(({ id, price, sold }) => ({ id, price, sold }));
  const { cwd } = workspace({ "a.csv": csv(rows) });
  const learn = (NODE_OPTIONS) => {
    const line = [MAIN, ..."learn a.csv --target sold --by id --save m.json --resume --json".split(" ")];
    return spawnSync(process.execPath, line, { cwd, env: { ...process.env, NODE_OPTIONS }, encoding: "utf8" });
  };
  const { status, stderr } = learn("--max-old-space-size=40");
  expect([status, stderr]).toEqual([1, expect.stringMatching(/outgrowing.*is saved in m.json/)]);
  const resumed = learn(/NODE_OPTIONS=(\S+\d)/.exec(stderr)[1]);
  expect(resumed.stderr).toMatch(/Resuming after [\d,]{3,} rows/);
  expect(JSON.parse(resumed.stdout).rows).toBe(7000);
});
