import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";

const table = /## Layers\n[\s\S]*?\n## /.exec(readFileSync("docs/architecture.md", "utf8"))[0];
const layers = [...table.matchAll(/^\| (`.*?`) \|/gm)].map(([, cell]) => cell.match(/\w+/g));
const layerOf = (folder) => layers.findIndex((layer) => layer.includes(folder));

test("the manual gives every folder of src a layer", () => {
  const folders = readdirSync("src", { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(layers.flat().sort()).toEqual(folders.map(({ name }) => name).sort());
});

/** Imports from a folder, at two depths, and whether the manual allows each. */
function probesFrom(folder) {
  const others = layers.flat().filter((other) => other !== folder);
  return [
    ["", "../"],
    ["deep/", "../../"],
  ].flatMap(([inner, up]) =>
    [
      ...others.map((other) => [`${up}${other}/thing.js`, layerOf(other) < layerOf(folder)]),
      ...others.map((other) => [`${up}${other}/deep/thing.js`, layerOf(other) < layerOf(folder)]),
      ...["node:fs", "fs"].map((name) => [name, layerOf(folder) >= layers.length - 2]),
      ...[`${up}index.js`, "online-newton", "online-newton/node"].map((name) => [name, folder === "cli"]),
      [inner ? "../thing.js" : "./deep/thing.js", true],
      ["./index.js", true],
    ].map(([from, allowed], i) => ({ file: `src/${folder}/${inner}probe.ts`, line: i + 1, from, allowed })),
  );
}

test("the linter refuses exactly the imports that the manual's layers forbid", () => {
  const cwd = mkdtempSync(join(tmpdir(), "layers-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const { $schema: _, vcs: __, ...config } = JSON.parse(readFileSync("biome.json", "utf8"));
  writeFileSync(join(cwd, "biome.json"), JSON.stringify(config));
  const probes = layers.flat().flatMap(probesFrom);
  for (const { file, line, from } of probes) {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    const statement = line % 2 ? `export * as probe${line}` : `import * as _probe${line}`;
    writeFileSync(join(cwd, file), `${statement} from "${from}";\n`, { flag: "a" });
  }

  const biome = resolve("node_modules/@biomejs/biome/bin/biome");
  const flags = ["lint", "--reporter=github", "--max-diagnostics=none"];
  const { stdout } = spawnSync(process.execPath, [biome, ...flags], { cwd, encoding: "utf8", maxBuffer: 1e8 });
  const errors = stdout.matchAll(
    /^::error title=\S*(?:noRestrictedImports|noNodejsModules),file=\S*?(src\/\S*?),line=(\d+)/gm,
  );
  const refused = new Set([...errors].map(([, file, line]) => `${file}:${line}`));
  const wrong = probes.filter(({ file, line, allowed }) => refused.has(`${file}:${line}`) === allowed);
  expect(wrong.map(({ file, from, allowed }) => `${file} ${allowed ? "cannot" : "can"} import ${from}`)).toEqual([]);
});
