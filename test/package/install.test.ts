import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, inject, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { checkout, makeProject, run } from "./project.js";

const LEARN = ["learn", "phishing.csv", "--target", "is_phishing", "--optimizer", "newton", "--json"];

function expectRiversScore(output: string): void {
  const { rows, metrics } = JSON.parse(output);
  expect(rows).toBe(1250);
  expect(metrics.F1).toBeCloseTo(0.7362, 4);
}

describe.each([
  ["a tarball", () => inject("project")],
  // This installs the last commit, whatever the working tree holds.
  ["a git URL", () => makeProject(join(inject("scratch"), "cloned"), `git+${pathToFileURL(checkout)}`)],
])("installed from %s", (_source, install) => {
  let project: string;
  beforeAll(() => {
    project = install();
  });

  test("the package runs River's example by import", () => {
    expect(run(project, "node", "example.mjs")).toBe("F1: 73.62% on wasm");
  });

  test("the package runs River's example by require", () => {
    expect(run(project, "node", "example.cjs")).toBe("F1: 73.62%");
  });

  test("the command line gives River's score", () => {
    expectRiversScore(run(project, "node_modules/.bin/online-newton", ...LEARN));
  });

  test("the Kafka client is not installed, and no other entry point needs it", () => {
    expect(existsSync(join(project, "node_modules/@platformatic/kafka"))).toBe(false);
    for (const entry of Object.keys(manifest.exports).filter((path) => path !== "./kafka")) {
      const count = `Object.keys(require("online-newton${entry.slice(1)}")).length`;
      expect(Number(run(project, "node", "--input-type=commonjs", "--print", count)), entry).toBeGreaterThan(0);
    }
  });
});

test("a global install of the tarball gives the online-newton command", () => {
  const prefix = join(inject("scratch"), "global");
  run(inject("scratch"), "npm", "install", "--global", "--prefer-offline", "--prefix", prefix, inject("tarball"));
  expectRiversScore(run(inject("project"), join(prefix, "bin", "online-newton"), ...LEARN));
});
