import { spawnSync } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import * as library from "online-newton";
import { phishing } from "online-newton/datasets";
import { expect, test } from "vitest";
import { cells, csv, MAIN, PHISHING, sales, workspace } from "./run.js";

const onPhishing = (flags) => ["learn", PHISHING, "--target", "is_phishing", ...flags.split(" ").filter(Boolean)];

test.each([
  ["newton", "73.62"],
  ["newton --lr 1 --eps 1", "86.76"],
  ["sgd --lr 0.1", "87.85"],
  ["adagrad", "88.01"],
  ["adam", "86.52"],
  ["nesterov", "84.22"],
])("--optimizer %s gives River's F1 on Phishing", (flags, f1) => {
  expect(workspace().ok(onPhishing(`--optimizer ${flags}`)).stdout).toContain(`F1: ${f1}%`);
});

test("--json prints rows, task and metrics at full precision", () => {
  const { pipeline, StandardScaler, LogisticRegression, Newton, F1, LogLoss, progressiveValScore } = library;
  const model = pipeline(new StandardScaler(), new LogisticRegression({ optimizer: new Newton({ forgetting: 0.99 }) }));
  const [f1, logLoss] = progressiveValScore(phishing(), model, [new F1(), new LogLoss()], { delay: 7 });
  expect(workspace().json(onPhishing("--optimizer newton --forgetting 0.99 --delay 7"))).toMatchObject({
    rows: 1250,
    task: "binary",
    metrics: expect.objectContaining({ F1: f1.get(), LogLoss: logLoss.get() }),
  });
});

test("with no flag but the target, the adaptive model learns and says what was inferred", () => {
  const { stdout, stderr } = workspace().ok(onPhishing("--json"));
  expect(JSON.parse(stdout).metrics.F1).toBeGreaterThan(0.88);
  expect(stderr).toMatch(/"is_phishing": binary/);
  expect(stderr).not.toContain("\u001b");
});

test("a file, gzip, JSON Lines and standard input give the same result", () => {
  const rows = sales(200);
  const jsonl = rows.map((row) => JSON.stringify(row)).join("\n");
  const { json } = workspace({ "a.csv": csv(rows), "a.csv.gz": gzipSync(csv(rows)), "a.jsonl": jsonl });
  const expected = json("learn a.csv --target sold");
  expect(expected).toMatchObject({ rows: 200, task: "regression" });
  expect(json("learn a.csv.gz --target sold")).toEqual(expected);
  expect(json("learn a.jsonl --target sold")).toEqual(expected);
  expect(json("learn --target sold", csv(rows))).toEqual(expected);
});

test("--by learns each key's own slope, which one model cannot", () => {
  const { json, ok } = workspace({ "a.csv": csv(sales(1500)), "new.csv": "shop,price\nOslo,5\nRome,5\n" });
  const single = json("learn a.csv --target sold --drop id");
  const keyed = json("learn a.csv --target sold --drop id --by shop --save m.json");
  expect(keyed.metrics.MAE).toBeLessThan(single.metrics.MAE / 5);
  const [, oslo, rome] = cells(ok("predict m.json new.csv").stdout);
  expect(Number(oslo[0])).toBeCloseTo(65.5, 0);
  expect(Number(rome[0])).toBeCloseTo(35.5, 0);
  expect(ok("inspect m.json").stdout).toMatch(/3 models by "shop"/);
  expect(json("inspect m.json --key Rome").strongest[0].weight).toBeCloseTo(-3, 1);
});

test("--weight reaches the model: rows of weight 0 teach nothing", () => {
  const rows = sales(400).map(({ price }, i) => ({ price, w: i % 2, sold: i % 2 ? 2 * price : -100 }));
  const { ok } = workspace({ "a.csv": csv(rows) });
  ok("learn a.csv --target sold --weight w --save m.json");
  expect(Number(cells(ok("predict m.json", "price\n4\n").stdout)[1][0])).toBeCloseTo(8, 0);
});

test("--categorical lets a linear model take words", () => {
  const { json } = workspace({ "a.csv": csv(sales(600)) });
  const flags = "learn a.csv --target sold --optimizer sgd --drop";
  expect(json(`${flags} id --categorical shop`).metrics.RMSE).toBeLessThan(0.8 * json(`${flags} id,shop`).metrics.RMSE);
});

test("rows without a target and skipped rows are counted, and still get their line of predictions", () => {
  const { ok, read } = workspace({ "a.csv": `a,y\n${"1,0\n2,1\n".repeat(10)}3,NA\noops,1\n4,1\n` });
  const { stdout, stderr } = ok("learn a.csv --target y --on-error skip --predictions p.csv");
  expect(stdout).toContain("21 rows");
  expect(stderr).toMatch(/Skipped 1 bad row:\n.*line 23, column "a"/);
  expect(stderr).toContain("1 row had no target");
  const lines = cells(read("p.csv"));
  expect(lines).toHaveLength(24);
  expect(lines[21].slice(0, 2)).toEqual(["", "1"]);
  expect(lines[22]).toEqual(["", "", "", ""]);
});

test("--predictions holds the very predictions that the metrics score", () => {
  const { json, read } = workspace();
  const { metrics } = json(onPhishing("--predictions p.csv --delay 5"));
  const [header, ...rows] = cells(read("p.csv"));
  expect(header).toEqual(["actual", "prediction", "probability_0", "probability_1"]);
  const loss = rows.reduce((sum, [actual, , ...p]) => sum - Math.log(p[actual]), 0) / rows.length;
  expect(loss).toBeCloseTo(metrics.LogLoss, 10);
});

test("a run that diverges says so", () => {
  const { ok } = workspace({ "a.csv": csv(sales(200)) });
  expect(ok("learn a.csv --target sold --drop id,shop --optimizer sgd --lr 5").stderr).toMatch(/diverged.*scale/);
  expect(ok("learn a.csv --target sold --drop id,shop --optimizer sgd").stderr).not.toMatch(/diverged/);
});

test.each([
  ["learn gone.csv --target y", /Cannot read gone.csv: no such file/],
  ["learn . --target y", /is a folder/],
  ["learn a.csv", /--target/],
  ["learn a.csv --target why", /"why".*"a".*"y"/],
  ["learn bad.csv --target y", /bad.csv, line 12, column "a": "12 EUR"/],
  ["learn a.csv --target y --lr 1", /--lr needs --optimizer/],
  ["learn a.csv --target y --optimizer sgd --eps 1", /--eps needs/],
  ["learn a.csv --target y --optimizer newton --eps 0", /eps must be/],
  ["learn a.csv --target y --optimizer newton --lr 0x10", /not a number/],
  ["learn a.csv --target y --delay 1.5", /--delay must be a whole number/],
  ["learn a.csv --target y --save a.csv", /already uses that file/],
  ["learn a.csv --target y --predictions a.csv", /already uses that file/],
  ["learn a.csv --target y --save nowhere/m.json", /Cannot write nowhere\/m.json/],
  ["learn a.csv --target y --checkpoint-every 5", /needs --save/],
  ["learn a.csv --target y --resume", /needs --save/],
  ["learn a.csv --target y --json --predictions -", /both need standard output/],
  ["inspect a.csv", /a.csv: This is not a saved online-newton model/],
])("%s is refused with a message and no stack trace", (line, message) => {
  const good = `a,y\n${"1,0\n2,1\n".repeat(5)}`;
  const { run, read } = workspace({ "a.csv": good, "bad.csv": `${good}12 EUR,1\n` });
  const { status, stdout, stderr } = run(line);
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(read("a.csv")).toBe(good);
});

test("every command has examples in its help, and every flag stands in the manual", () => {
  const { ok } = workspace();
  const manual = ["cli", "kafka", "compare"].map((page) => readFileSync(`docs/${page}.md`, "utf8")).join();
  for (const command of ["learn", "predict", "inspect", "compare", "kafka"]) {
    const help = ok(`${command} --help`).stdout;
    expect(help).toMatch(new RegExp(`Examples?:\n.*online-newton ${command}`));
    for (const [, flag] of help.matchAll(/^ {2}(--[a-z-]+)/gm)) expect(manual).toContain(flag);
  }
});

test.each([
  ["learn a.csv", /Name its column with --target. The columns are "id", "shop", "price", "sold"/],
  ["learn a.csv --target sold --report -", /--report needs the name of a file/],
  ["learn a.csv --target sold --by shop --max-keys 0", /--max-keys must be/],
  ["learn a.csv --target sold --by shop --max-keys 2", /line \d+: .*past the limit of 2 keys.*--max-keys/],
])("%s says what to type instead", (line, message) => {
  const { status, stderr } = workspace({ "a.csv": csv(sales(30)) }).run(line);
  expect(stderr).toMatch(message);
  expect(status).toBe(1);
});

test("a file on standard input is not overwritten by an output", () => {
  const text = csv(sales(30));
  const { cwd, read } = workspace({ "a.csv": text });
  const input = openSync(join(cwd, "a.csv"), "r");
  const line = [MAIN, "learn", "--target", "sold", "--predictions", "a.csv"];
  const { stderr } = spawnSync(process.execPath, line, { cwd, stdio: [input, "pipe", "pipe"], encoding: "utf8" });
  closeSync(input);
  expect(stderr).toContain("already uses that file");
  expect(read("a.csv")).toBe(text);
});
