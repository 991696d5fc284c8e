import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

const run = (file) => execFileSync(process.execPath, ["--import", "tsx", file], { encoding: "utf8" });

test("npm start prints River's F1 beside the adaptive model's, as the README shows", () => {
  const printed = run("examples/phishing.ts");
  const [newton, adaptive] = [...printed.matchAll(/F1: (.*)%/g)].map(([, f1]) => Number(f1));
  expect(newton).toBe(73.62);
  expect(adaptive).toBeGreaterThanOrEqual(88);
  expect(readFileSync("README.md", "utf8")).toContain(printed);
});

test("the demand forecast finds the 50 sales of a promotion, and its intervals hold about 90% of the days", () => {
  const printed = run("examples/demand.ts");
  expect(Math.abs(Number(/held (.*)%/.exec(printed)[1]) - 90)).toBeLessThan(3);
  expect(Math.abs(Number(/adds (.*) sales/.exec(printed)[1]) - 50)).toBeLessThan(5);
});

test("processes that merge every round do better than one that learns alone", () => {
  const [alone, merged] = [...run("examples/shards.ts").matchAll(/LogLoss: (.*)/g)].map(([, loss]) => Number(loss));
  expect(merged).toBeLessThan(alone);
});
