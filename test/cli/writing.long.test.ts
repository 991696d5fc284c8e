import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  closeSync,
  constants,
  existsSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readlinkSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { csv, MAIN, random, sales, workspace } from "./run.js";

const LEARN = "learn a.csv --target sold --drop id";

test("100 classes with a text column are saved in a modest file, which predicts them", () => {
  const next = random(1);
  const word = () => `w${Math.floor(26 ** 3 * next()).toString(26)}`.replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
  const name = (i) => String.fromCharCode(97 + (i % 10), 97 + Math.floor((i % 100) / 10));
  const rows = Array.from({ length: 1000 }, (_, i) => ({
    note: `k${name(i)} ${Array.from({ length: 6 }, word).join(" ")}`,
    y: `c${name(i)}`,
  }));
  const { cwd, ok } = workspace({ "a.csv": csv(rows), "b.csv": "note\nkca\nkfh\n" });
  ok("learn a.csv --target y --text note --save m.json");
  expect(statSync(join(cwd, "m.json")).size).toBeLessThan(60e6);
  expect(ok("predict m.json b.csv").stdout.match(/^c\w\w/gm)).toEqual(["cca", "cfh"]);
});

test("of two runs on one model the second is refused, and the first loses no row", async () => {
  const { cwd, ok, run, json, start } = workspace({ "a.csv": csv(sales(100)) });
  ok(`${LEARN} --save m.json`);
  const { child, lines, ended } = start("learn --load m.json --save m.json --predictions -");
  child.stdin.write(csv(sales(1200)));
  await lines(1100);
  const second = run("learn a.csv --load m.json --save m.json");
  expect([second.status, second.stderr]).toEqual([1, expect.stringMatching(/m\.json: another run is using/)]);
  child.stdin.end();
  await ended;
  ok("learn a.csv --load m.json --save m.json");
  expect(json("inspect m.json").rows).toBe(1400);
  expect(readdirSync(cwd).sort()).toEqual(["a.csv", "m.json"]);
});

test("a killed run leaves no lock in the way of --resume", async () => {
  const { cwd, json, start } = workspace({ "a.csv": csv(sales(1300)) });
  const { child, lines, ended } = start(
    "learn --target sold --drop id --save m.json --checkpoint-every 500 --predictions -",
  );
  child.stdin.write(csv(sales(1200)));
  await lines(1100);
  child.kill("SIGKILL");
  await ended;
  expect(existsSync(join(cwd, "m.json.lock"))).toBe(true);
  expect(json("learn a.csv --save m.json --resume").rows).toBe(1300);
  expect(readdirSync(cwd).sort()).toEqual(["a.csv", "m.json"]);
});

test.each(["--predictions", "--save", "--report"])("%s on a hard link to the input is refused", (flag) => {
  const { cwd, run, read } = workspace({ "a.csv": csv(sales(50)) });
  linkSync(join(cwd, "a.csv"), join(cwd, "b.csv"));
  expect(run(`${LEARN} ${flag} b.csv`).stderr).toMatch(/Cannot write b\.csv: this run already uses/);
  expect(read("a.csv")).toBe(csv(sales(50)));
});

test.each([
  ["", /needs the name of a file/],
  ["new/", /is a folder/],
  ["a.csv/m.json", /not a directory/],
  ["nowhere/m.json", /no such file/],
  ["nowhere/../m.json", /no such file/],
  ["m".repeat(250), /name too long/],
])("--save %j is refused before the run", (name, message) => {
  const { run } = workspace({ "a.csv": csv(sales(50)) });
  const { status, stdout, stderr } = run([...LEARN.split(" "), "--predictions", "-", "--save", name]);
  expect([status, stdout, stderr]).toEqual([1, "", expect.stringMatching(message)]);
});

test.each([50, 20_000])("a full disk under the predictions of %i rows is told after the model is saved", (count) => {
  const { cwd, run, json } = workspace({ "a.csv": csv(sales(count)) });
  // The limit on a file, in blocks of 512 bytes, leaves room for the model.
  const predictions = count > 50 ? "--predictions p.csv" : "--predictions /dev/full";
  const words = `${LEARN} --save m.json ${predictions}`.split(" ");
  const { status, stderr } = spawnSync(
    "sh",
    ["-c", 'ulimit -f 800; exec "$@"', "sh", process.execPath, MAIN, ...words],
    {
      cwd,
      encoding: "utf8",
    },
  );
  expect([status, stderr]).toEqual([1, expect.stringMatching(/Cannot write .*: (no space|file too large)/)]);
  expect(json("inspect m.json").rows).toBeGreaterThan(0);
  if (count > 50) expect(run(`${words.join(" ")} --resume`).stderr).toMatch(/lacks.*leave out --predictions/);
  expect(json("learn a.csv --save m.json --resume").rows).toBe(count);
});

test.each(["-", "pipe"])("SIGTERM saves and exits while the reader of --predictions %s stalls", async (name) => {
  const { cwd, json } = workspace({ "a.csv": csv(sales(40_000)) });
  execFileSync("mkfifo", ["pipe"], { cwd });
  const pipe = openSync(join(cwd, "pipe"), constants.O_RDWR);
  onTestFinished(() => closeSync(pipe));
  const words = `${LEARN} --save m.json --predictions ${name}`.split(" ");
  const child = spawn(process.execPath, [MAIN, ...words], { cwd, stdio: ["ignore", pipe, "ignore"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const ended = once(child, "exit");
  // One byte shows that the run has begun. The rest is far more than a pipe holds.
  await once(spawn("head", ["-c", "1", "pipe"], { cwd }), "exit");
  await setTimeout(500);
  child.kill("SIGTERM");
  expect(await ended).toEqual([143, null]);
  expect(existsSync(join(cwd, "m.json.lock"))).toBe(false);
  expect(json("inspect m.json").rows).toBeGreaterThan(0);
  expect(json("learn a.csv --save m.json --resume").rows).toBe(40_000);
});

test.each([
  ["predict m.json a.csv", 8],
  [`${LEARN} --predictions -`, 8],
  ["help learn", 1],
])("%s fails if the disk fills during its last write to standard output", (line, blocks) => {
  const { cwd, ok } = workspace({ "a.csv": csv(sales(500)) });
  ok(`${LEARN} --save m.json`);
  const words = ["-c", `ulimit -f ${blocks}; exec "$@" > out`, "sh", process.execPath, MAIN, ...line.split(" ")];
  const { status, stderr } = spawnSync("sh", words, { cwd, encoding: "utf8" });
  expect([status, stderr.match(/^error.*/gm)]).toEqual([1, ["error: Cannot write standard output: file too large."]]);
});

test("a forecast that cannot be written leaves the model as it was, so that the run can be made again", () => {
  const { cwd, ok, read } = workspace({ "a.csv": "t,y\n1,5\n2,5\n", "b.csv": "t,y\n3,5\n" });
  ok("forecast a.csv --time t --target y --horizon 1 --save m.json");
  const [before, line] = [read("m.json"), "forecast b.csv --load m.json --save m.json"];
  const words = ["-c", 'exec "$@" > /dev/full', "sh", process.execPath, MAIN, ...line.split(" ")];
  expect([spawnSync("sh", words, { cwd }).status, read("m.json")]).toEqual([1, before]);
  expect(ok(line).stdout).toMatch(/^4,5,/m);
});

test.each(["--save", "--save-frozen", "--report"])("%s writes the file that the system means by a path", (flag) => {
  const { cwd, ok, read } = workspace({ "a.csv": csv(sales(50)), out: "another file" });
  mkdirSync(join(cwd, "far/deep"), { recursive: true });
  symlinkSync("far/deep", join(cwd, "link"));
  symlinkSync("../first", join(cwd, "far/deep/second"));
  symlinkSync("link/second", join(cwd, "dangling"));
  for (const path of ["link/../out", "link/../out", "dangling"]) ok(`${LEARN} ${flag} ${path}`);
  expect(readdirSync(join(cwd, "far")).sort()).toEqual(["deep", "first", "out"]);
  expect([read("out"), readlinkSync(join(cwd, "dangling"))]).toEqual(["another file", "link/second"]);
});

test("SIGHUP saves, as SIGTERM does", async () => {
  const { json, start } = workspace();
  const { child, lines, ended } = start("learn --target sold --drop id --save m.json --predictions -");
  child.stdin.write(csv(sales(1200)));
  await lines(1201);
  child.kill("SIGHUP");
  expect(await ended).toEqual([129, null]);
  expect(json("inspect m.json").rows).toBe(1200);
});

test("a flag is not taken as the value of the flag before it, unless = joins them", () => {
  const { cwd, run, ok } = workspace({ "a.csv": csv(sales(50)) });
  for (const line of [`${LEARN} --save --json`, "compare a.csv --target sold --report --seed=2"]) {
    expect(run(line)).toMatchObject({ status: 1, stderr: expect.stringMatching(/--\w+ needs a value/) });
  }
  expect(readdirSync(cwd)).toEqual(["a.csv"]);
  ok(`${LEARN} --missing -- --missing -999 --save=--json`);
  expect(readdirSync(cwd).sort()).toEqual(["--json", "a.csv"]);
});
