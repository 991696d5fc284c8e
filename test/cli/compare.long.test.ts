import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { MAIN, runCommand } from "./warm.js";

const PHISHING = readFileSync("data/phishing.csv", "utf8");
const cwd = mkdtempSync(join(tmpdir(), "compare-"));
afterAll(() => rmSync(cwd, { recursive: true }));

const run = (args: string[], input = "") => runCommand(args, cwd, input);
const compare = (args: string[], input = "") => run(["compare", ...args], input);
const csv = (header: string, rows: number, line: (i: number) => unknown[]) =>
  [header, ...Array.from({ length: rows }, (_, i) => line(i).join())].join("\n");

test("with no file, compare ranks seven learners on Phishing, and Newton has River's F1", () => {
  const { stdout, stderr, status } = compare([]);
  expect(status).toBe(0);
  expect(stderr).toContain("built-in Phishing");
  expect(stdout.match(/^[1-7] {2}\w+/gm)).toHaveLength(7);
  expect(stdout).toMatch(/Newton( +[\d.]+){3} +73\.62%/);
  expect(stdout).toMatch(/7 +Baseline/);
});

test("--json prints only the ranking, and --report writes the page", () => {
  const { stdout } = compare(["-", "--target", "is_phishing", "--json", "--report", "race.html"], PHISHING);
  const { rows, task, learners } = JSON.parse(stdout);
  expect([rows, task, learners.length]).toEqual([1250, "binary", 7]);
  const metrics = expect.objectContaining({ F1: expect.closeTo(0.7362, 4) });
  expect(learners).toContainEqual(expect.objectContaining({ name: "Newton", status: "ok", rows: 1250, metrics }));
  expect(readFileSync(join(cwd, "race.html"), "utf8")).toContain("<h1>Standard input</h1>");
});

test.each([[[]], [["--no-drift", "--shuffle", "--seed", "3", "--delay", "10"]]])(
  "with %j, compare gives the boosted model the three losses that learn does",
  (flags) => {
    const args = ["-", "--target", "is_phishing", "--json", ...flags];
    const { metrics, expectedLoss, recentLoss } = JSON.parse(
      run(["learn", ...args, "--model", "boosted"], PHISHING).stdout,
    );
    expect(Math.min(expectedLoss, recentLoss)).toBeGreaterThan(0);
    const { learners } = JSON.parse(compare(args, PHISHING).stdout);
    expect(learners).toContainEqual({ name: "Boosted", status: "ok", rows: 1250, metrics, expectedLoss, recentLoss });
  },
);

test("compare says when the score comes from the order of the rows, and measures against the last label", () => {
  const rows = csv("a,y", 2000, (i) => [Math.cos(i * i), 50 * Math.sin(i / 40) + Math.sin(i * i)]);
  const { stdout } = compare(["-", "--target", "y"], rows);
  expect(stdout).toMatch(/RMSE +Frozen +Latest .* vs last label\n/);
  expect(stdout).toMatch(/^\d +Last label/m);
  expect(stdout).toContain("comes from the order of the rows");
});

test("advice under the table names flags that compare has, and that work", () => {
  const rows = csv("a,y", 400, (i) => [i % 7, `class ${Math.floor(i / 80)}`]);
  const args = ["-", "--target", "y"];
  expect(compare([...args, "--max-classes", "3"], rows).stderr).toContain("--max-classes");
  expect(compare(args, rows).stdout).toMatch(/sorted by the target.*--shuffle/);
  expect(compare([...args, "--shuffle"], rows).stdout).toMatch(/^(?!.*sorted).*400 rows/s);
});

test("a learner that diverges is shown as such, and the command succeeds", () => {
  const rows = Array.from({ length: 200 }, (_, i) => `${i % 10},${3.5 * (i % 10)}\n`);
  const { stdout, status } = compare(["-", "--target", "y", "--lr", "1e100"], `a,y\n${rows.join("")}`);
  expect(status).toBe(0);
  expect(stdout).toMatch(/^– +Newton .* diverged$/m);
  expect(stdout).toMatch(/^Newton diverged\. /m);
  expect(stdout).toContain("200 rows.");
});

test.each([
  [["in.csv"], "--target"],
  [["in.csv", "--target", "y", "--eps", "0"], "eps must be"],
  [["in.csv", "--target", "y", "--seed", "2"], "--seed needs --shuffle"],
  [["in.csv", "--target", "y", "--report", "in.csv"], "already uses that file"],
  [["in.csv", "--target", "y", "--report", "none/race.html"], "Cannot write"],
  [["in.csv", "--target", "blank", "--task", "regression"], "blank"],
])("compare %j fails with a message and no results", (args, message) => {
  writeFileSync(join(cwd, "in.csv"), "a,blank,y\n1,,0\n2,,1\n");
  const { stdout, stderr, status } = compare(args);
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr.trim().split("\n").at(-1)).toContain(message);
});

test("Ctrl+C on a pipe that stays open ranks the rows so far", async () => {
  const child = spawn(process.execPath, [MAIN, "compare", "-", "--target", "is_phishing", "--json"]);
  child.stdin.write(PHISHING);
  await once(child.stderr, "data");
  child.kill("SIGINT");
  const [[output], [status]] = await Promise.all([once(child.stdout, "data"), once(child, "exit")]);
  expect([status, JSON.parse(output).learners.length]).toEqual([130, 7]);
});
