import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { afterAll, expect, test } from "vitest";
import { solve } from "../../support/direct.js";
import { Random } from "../../support/random.js";
import { ExactMatrix } from "./exact.js";

const folder = mkdtempSync(join(tmpdir(), "portfolio-"));
afterAll(() => rmSync(folder, { recursive: true }));

function run(...files: [name: string, content: string | Buffer][]) {
  for (const [name, content] of files) writeFileSync(join(folder, name), content);
  const paths = files.map(([name]) => join(folder, name));
  return spawnSync(process.execPath, ["--import", "tsx", "examples/portfolio.ts", ...paths], { encoding: "utf8" });
}

const wealthIn = (output: string, name: string) => Number(new RegExp(`${name}: (\\S+)`).exec(output)?.[1]);

test("with no argument, the example beats buying and holding its synthetic market", () => {
  const { stdout } = run();
  expect(stdout).toContain("10 assets, 2500 days");
  expect(wealthIn(stdout, "Online Newton")).toBeGreaterThan(wealthIn(stdout, "Buy and hold"));
});

test("on a gzipped CSV with a date column, it reaches the wealth of the paper's recipe with exact projections", () => {
  const random = new Random(1);
  const market = Array.from({ length: 150 }, () => Array.from(random.vector(4), (value) => Math.exp(0.3 * value)));
  const shape = { lower: [0, 0, 0, 0], upper: Array(4).fill(Infinity), sumsToOne: true };
  const exact = new ExactMatrix(4, 1);
  let A = shape.lower.map((_, i) => shape.lower.with(i, 1));
  let [b, shares, wealth] = [[0, 0, 0, 0], [0.25, 0.25, 0.25, 0.25], 1];
  for (const x of market) {
    const growth = x.reduce((sum, value, i) => sum + value * shares[i], 0);
    const g = x.map((value) => value / growth);
    wealth *= growth;
    exact.update(g);
    A = A.map((row, i) => row.map((value, j) => value + g[i] * g[j]));
    b = b.map((value, i) => value + g[i] / 4);
    shares = exact.project(shape, solve(A, b), shares);
  }
  const lines = market.map((x, day) => `${new Date(day * 864e5).toISOString().slice(0, 10)},${x}`);
  const { stdout } = run(["market.csv.gz", gzipSync(`date,a,b,c,d\n${lines.join("\n")}\n`)]);
  expect(stdout).toContain("4 assets, 150 days");
  expect(wealthIn(stdout, "Online Newton")).toBeCloseTo(wealth, 5);
});

test.each([
  ["prices in place of relatives", "a,b\n1.01,0.99\n1.02,153.2\n"],
  ["a blank cell", "a,b\n1.01,0.99\n1.02,\n"],
])("it refuses %s, naming the line and the column", (_, csv) => {
  const { status, stderr } = run(["bad.csv", csv]);
  expect(stderr).toMatch(/line 3.*"b" must be a price relative/);
  expect(status).toBe(1);
});

test("the projections are bundled with the portfolio example, and not with River's", () => {
  const bundled = (example: string) => {
    const { metafile } = buildSync({
      entryPoints: [`examples/${example}.ts`],
      bundle: true,
      format: "esm",
      platform: "node",
      metafile: true,
      write: false,
    });
    return Object.keys(Object.values(metafile.outputs)[0].inputs).filter((path) => path.includes("optim/domains/"));
  };
  expect(bundled("portfolio")).not.toEqual([]);
  expect(bundled("phishing")).toEqual([]);
});
