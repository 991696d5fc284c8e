import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, expect, test } from "vitest";

const MAIN = resolve("dist/cli/main.js");
const PHISHING = readFileSync("data/phishing.csv", "utf8");
const cwd = mkdtempSync(join(tmpdir(), "compare-"));
afterAll(() => rmSync(cwd, { recursive: true }));

const compare = (args: string[], input = "") =>
  spawnSync(process.execPath, [MAIN, "compare", ...args], { cwd, input, encoding: "utf8" });

test("with no file, compare ranks six learners on Phishing, and Newton has River's F1", () => {
  const { stdout, stderr, status } = compare([]);
  expect(status).toBe(0);
  expect(stderr).toContain("built-in Phishing");
  expect(stdout.match(/^[1-6] {2}\w+/gm)).toHaveLength(6);
  expect(stdout).toMatch(/Newton +[\d.]+ +73\.62%/);
  expect(stdout).toMatch(/6 +Baseline/);
});

test("--json prints only the ranking, and --report writes the page", () => {
  const { stdout } = compare(["-", "--target", "is_phishing", "--json", "--report", "race.html"], PHISHING);
  const { rows, task, learners } = JSON.parse(stdout);
  expect([rows, task, learners.length]).toEqual([1250, "binary", 6]);
  const metrics = expect.objectContaining({ F1: expect.closeTo(0.7362, 4) });
  expect(learners).toContainEqual({ name: "Newton", status: "ok", rows: 1250, metrics });
  expect(readFileSync(join(cwd, "race.html"), "utf8")).toContain("<h1>Standard input</h1>");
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
  expect([status, JSON.parse(output).learners.length]).toEqual([130, 6]);
});
