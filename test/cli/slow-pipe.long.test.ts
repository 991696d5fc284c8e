import { readdirSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { cells, csv, random, workspace } from "./run.js";

const next = random(1);
const later = Array.from({ length: 400 }, () => {
  const size = Math.floor(100 * next());
  return { size, y: Number((size + next()).toFixed(2)) };
});
/** Two first rows that mislead, about the target or about a column. */
const STARTS = {
  "a quantity that starts like two classes": [
    { size: 0, y: 0 },
    { size: 1, y: 1 },
  ],
  "numbers that start with a code": [
    { size: "07", y: 7.5 },
    { size: "03", y: 3.5 },
  ],
};

/** Sends the first rows, and the rest only once the command has inferred the types. */
async function slowly(running, rows, ends = true) {
  const lines = csv(rows).split(/(?<=\n)/);
  running.child.stdin.write(lines.slice(0, 3).join(""));
  await vi.waitFor(() => expect(running.seen.stderr).toContain('Target "y"'), 60_000);
  running.child.stdin.write(lines.slice(3).join(""));
  if (ends) running.child.stdin.end();
  const [status] = await running.ended;
  return { status, ...running.seen };
}

test.each(Object.keys(STARTS))("a slow pipe with %s ends as the same rows in a file do", async (name) => {
  const rows = [...STARTS[name], ...later];
  const { start, ok, read } = workspace({ "a.csv": csv(rows) });
  const piped = await slowly(start("learn --target y --predictions piped.csv"), rows);
  expect(piped.stderr).toMatch(/was misjudged/);
  expect(piped.stdout).toBe(ok("learn a.csv --target y --predictions file.csv").stdout);
  expect(read("piped.csv")).toBe(read("file.csv"));
  expect((await slowly(start("compare - --target y"), rows)).stdout).toBe(ok("compare a.csv --target y").stdout);
});

test("a restart writes no row's prediction to standard output twice", async () => {
  const rows = [...STARTS["numbers that start with a code"], ...later].map((row, id) => ({ id, ...row }));
  const { stdout, stderr } = await slowly(workspace().start("learn --target y --keep id --predictions -"), rows);
  expect(stderr).toMatch(/"size" was misjudged/);
  expect(cells(stdout).map(([id]) => id)).toEqual(["id", ...rows.map(({ id }) => String(id))]);
});

test("a bad row in a pipe that is still open leaves what was learned beside the model's file", async () => {
  const { start, json, cwd } = workspace();
  const rows = [...later, { size: "oops", y: 1 }];
  const { status, stderr } = await slowly(start("learn --target y --save m.json"), rows, false);
  const [, aside] = /line 402.*The model of the 400 rows before it is saved as (\S+)\.$/m.exec(stderr);
  expect([status, readdirSync(cwd), json(`inspect ${aside}`).rows]).toEqual([1, [aside], 400]);
});
