import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { MAIN, PHISHING, workspace } from "./run.js";

/** The source files and packages in the chunks that a command loads. */
function loadedBy(...words) {
  const { cwd, read } = workspace({
    "register.mjs": `import { register } from "node:module"; register("./hooks.mjs", import.meta.url);`,
    "hooks.mjs": `import { appendFileSync } from "node:fs";
      export function load(url, context, next) { appendFileSync("loaded.txt", url + "\\n"); return next(url, context); }`,
  });
  expect(spawnSync(process.execPath, ["--import", "./register.mjs", MAIN, ...words], { cwd }).status).toBe(0);
  const urls = read("loaded.txt").match(/^file:.*/gm);
  const chunks = urls.filter((url) => !url.includes("node_modules"));
  const sources = chunks.flatMap((url) => readFileSync(new URL(url), "utf8").match(/(?<=^\/\/ )src\/.*/gm) ?? []);
  return [...sources, ...urls.filter((url) => url.includes("node_modules"))].join("\n");
}

test("learn loads the report and the saver only when asked to, and never Kafka", () => {
  const plain = loadedBy("learn", PHISHING, "--target", "is_phishing");
  expect(plain).toContain("src/io/formats/csv.ts");
  for (const folder of [
    "src/report/",
    "src/snapshot/",
    "src/kafka/",
    "src/serve/",
    "src/datasets/",
    "src/optim/domains/",
  ]) {
    expect(existsSync(folder), folder).toBe(true);
    expect(plain).not.toContain(folder);
  }
  expect(plain).not.toMatch(/cli-progress|parquet|platformatic|fastify|libsql|prom-client/);
  const full = loadedBy("learn", PHISHING, "--target", "is_phishing", "--save", "m.json", "--report", "r.html");
  expect(full).toMatch(/src\/report\//);
  expect(full).toMatch(/src\/snapshot\//);
});

test("--help loads no model and no reader", () => {
  const loaded = loadedBy("--help");
  expect(loaded).toContain("src/cli/learn.ts");
  // Each of these is in a plain run, so a folder that moves makes this fail and not pass.
  const learning = loadedBy("learn", PHISHING, "--target", "is_phishing");
  for (const part of ["src/models/", "src/kernel/", "src/table/", "src/io/formats/", "src/io/text/"]) {
    expect(learning).toContain(part);
    expect(loaded).not.toContain(part);
  }
});
