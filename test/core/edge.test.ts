import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";
import * as library from "online-newton";
import { expect, test } from "vitest";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
const sourceFor = (condition) => exports["."][condition].replace("dist", "src").replace(/js$/, "ts");

/** What Next.js refuses to build for its Edge Runtime: https://nextjs.org/docs/messages/edge-dynamic-code-evaluation */
const DYNAMIC_CODE = /\b(eval|Function|WebAssembly\.(compile|instantiate))\(/;

async function bundle(condition) {
  const options = { bundle: true, write: false, treeShaking: false, minifyWhitespace: true, format: "esm" };
  return (await build({ ...options, entryPoints: [sourceFor(condition)] })).outputFiles[0].text;
}

test("the entry point for edge runtimes has every name, and makes no code at run time", async () => {
  expect(await bundle("default")).toMatch(DYNAMIC_CODE);
  expect(DYNAMIC_CODE.exec(await bundle("edge-light"))?.[0]).toBeUndefined();
  expect(Object.keys(await import(resolve(sourceFor("edge-light")))).sort()).toEqual(Object.keys(library).sort());
});
