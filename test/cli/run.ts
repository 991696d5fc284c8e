import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { MAIN, runCommand } from "./warm.js";

export { MAIN };
export const PHISHING = resolve("data/phishing.csv");

/** A scratch folder for one test, holding `files`, and ways to run the built command line in it. */
export function workspace(files = {}) {
  const cwd = mkdtempSync(join(tmpdir(), "cli-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const write = (name, contents) => writeFileSync(join(cwd, name), contents);
  for (const [name, contents] of Object.entries(files)) write(name, contents);
  const words = (line) => (typeof line === "string" ? line.split(" ") : line);

  function run(line, input = "") {
    return runCommand(words(line), cwd, input);
  }

  function ok(line, input = "") {
    const result = run(line, input);
    if (result.status !== 0) throw new Error(`${line} failed: ${result.stderr}`);
    return result;
  }

  function start(line) {
    const child = spawn(process.execPath, [MAIN, ...words(line)], { cwd });
    onTestFinished(() => void child.kill("SIGKILL"));
    const seen = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].on("data", (data) => {
        seen[name] += data;
      });
    }
    child.stdin.on("error", () => {});
    const lines = async (count) => {
      while (seen.stdout.split("\n").length <= count) await once(child.stdout, "data");
    };
    return { child, seen, lines, ended: once(child, "close") };
  }

  const json = (line, input = "") => JSON.parse(ok([...words(line), "--json"], input).stdout);
  return { cwd, run, ok, json, start, write, read: (name) => readFileSync(join(cwd, name), "utf8") };
}

export function random(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Shops whose sales follow the price, each with a slope of its own. */
export function sales(count, seed = 1) {
  const next = random(seed);
  const slopes = { Oslo: 3, Rome: -3, Lima: 1 };
  return Array.from({ length: count }, (_, id) => {
    const shop = Object.keys(slopes)[Math.floor(3 * next())];
    const price = Number((10 * next()).toFixed(3));
    return { id: `r${id}`, shop, price, sold: Number((50 + slopes[shop] * price + next()).toFixed(3)) };
  });
}

export function csv(rows) {
  return `${[Object.keys(rows[0]), ...rows.map(Object.values)].join("\n")}\n`;
}

export function cells(text) {
  return text
    .trimEnd()
    .split("\n")
    .map((line) => line.split(","));
}
