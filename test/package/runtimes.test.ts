import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { bundle } from "../../bench/speed/bundle.js";
import { checkout, run } from "./project.js";

/** The path of a program from conda-forge, installed on first use. */
function fromConda(spec: string, program: string): string {
  const prefix = join(checkout, "node_modules/.cache/runtimes", spec.replace("=", "-"));
  const path = join(prefix, "bin", program);
  if (!existsSync(path)) {
    run(checkout, "micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", spec);
  }
  return path;
}

test.each([
  ["nodejs=20", ["node"], "wasm"],
  ["nodejs=24", ["node"], "wasm"],
  ["deno=2", ["deno", "run"], "wasm"],
  ["bun=1", ["bun", "--no-install"], "wasm"],
  ["nodejs=20", ["node", "--jitless"], "js"],
  ["nodejs=24", ["node", "--jitless"], "js"],
])("%s, run as %j, gives River's score on the %s kernel", (spec, [program, ...flags], kernel) => {
  const output = run(inject("project"), fromConda(spec, program), ...flags, "example.mjs");
  expect(output).toBe(`F1: 73.62% on ${kernel}`);
});

test("River's example bundles to at most 20 KB gzipped, WebAssembly included, and the bundle runs", () => {
  const project = inject("project");
  const { code, gzipped } = bundle(join(project, "example.mjs"));
  expect(gzipped).toBeLessThanOrEqual(20_000);
  expect(code.match(/from"[^"]+"/g)).toEqual(['from"online-newton/datasets"']);
  writeFileSync(join(project, "bundled.mjs"), code);
  expect(run(project, "node", "bundled.mjs")).toBe("F1: 73.62% on wasm");
});

test.each([
  ["Frozen", "LinearRegression", 15_000],
  ["Frozen", "LogisticRegression", 15_000],
  ["Compact", "AdaptiveRegressor", 15_000],
  ["Compact", "AdaptiveClassifier", 15_000],
  ["Compact", "BoostedRegressor", 20_000],
  ["Compact", "BoostedClassifier", 20_000],
  ["Frozen", "AdaptiveRegressor", 21_000],
  ["Frozen", "AdaptiveClassifier", 21_000],
  ["Frozen", "BoostedRegressor", 25_000],
  ["Frozen", "BoostedClassifier", 25_000],
])("a program that loads a %s%s bundles to at most %i bytes gzipped, and predicts", (form, name, most) => {
  const project = inject("project");
  const write = (file, lines) => writeFileSync(join(project, file), lines.join("\n"));
  write("train.mjs", [
    `import { writeFileSync } from "node:fs"; import { ${name}, save } from "online-newton";`,
    `const model = new ${name}();`,
    "for (let i = 0; i < 200; i++) model.learnOne({ a: i % 5 }, Number(i % 5 > 2));",
    'writeFileSync("frozen.json", save(model.freeze()));',
    "console.log(model.freeze().predictOne({ a: 4 }));",
  ]);
  write("predict.mjs", [
    `import { ${form}${name}, loadFrozen } from "online-newton";`,
    `console.log(loadFrozen(process.argv[2], ${form}${name}).predictOne({ a: 4 }));`,
  ]);
  const expected = run(project, "node", "train.mjs");
  const { code, gzipped } = bundle(join(project, "predict.mjs"));
  expect(gzipped).toBeLessThanOrEqual(most);
  write("bundled.mjs", [code]);
  expect(run(project, "node", "bundled.mjs", readFileSync(join(project, "frozen.json"), "utf8"))).toBe(expected);
});
