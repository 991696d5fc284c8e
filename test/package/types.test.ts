import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { checkout, tool } from "./project.js";

/** With no `skipLibCheck`, a declaration that names something stripped as internal is an error. */
const STRICT = ["--ignoreConfig", "--noEmit", "--strict", "--exactOptionalPropertyTypes", "--target", "es2022"];
const NODE = ["--module", "nodenext", "--types", "node", "--typeRoots", join(checkout, "node_modules/@types")];

const declarations = (entry: string) => `node_modules/online-newton/dist/${entry}/index.d.ts`;

test("a strict browser program compiles against the shipped types, without Node's", () => {
  const files = ["typed.ts", declarations("io"), declarations("report")];
  expect(tool(inject("project"), "tsc", ...STRICT, "--module", "preserve", ...files)).toBe("");
});

test("the shipped types hold nothing that is marked as internal", () => {
  const dist = join(inject("project"), "node_modules/online-newton/dist");
  const files = readdirSync(dist, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".d.ts"));
  expect(files).toContain("index.d.ts");
  expect(files.filter((name) => readFileSync(join(dist, name), "utf8").includes("@internal"))).toEqual([]);
});

test("a strict Node program compiles against the shipped types, without the browser's", () => {
  const files = ["typed.ts", ...["io", "report", "node", "serve"].map(declarations)];
  expect(tool(inject("project"), "tsc", ...STRICT, ...NODE, "--lib", "es2022", ...files)).toBe("");
});

test("the Kafka entry point's declarations compile where the client is installed", () => {
  // The client's own declarations import `debug`, which has none.
  const flags = [...STRICT, ...NODE, "--lib", "esnext", "--noImplicitAny", "false"];
  expect(tool(checkout, "tsc", ...flags, "dist/kafka/index.d.ts")).toBe("");
});

test("publint finds nothing wrong with the tarball", () => {
  expect(tool(checkout, "publint", "--strict", inject("tarball"))).not.toMatch(/Errors|Warnings/);
});

test("every entry point's types resolve from ES modules and bundlers", () => {
  expect(tool(checkout, "attw", inject("tarball"), "--profile", "esm-only")).toContain("online-newton/datasets");
});
