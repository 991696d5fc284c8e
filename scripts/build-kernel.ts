import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";
import binaryen from "assemblyscript/binaryen";
import { FAMILIES } from "../src/family/families.js";

const FLAGS = [
  ...["--noAssert", "--uncheckedBehavior", "always", "--use", "abort=", "--runtime", "stub"],
  ...["--enable", "simd", "--importMemory", "--noExportMemory"],
];
const OPTIMIZED = ["-O3", "--converge"];
/** Binaryen takes an address under 1,024 to be none, and may then fold a small constant into a load. */
const FOLDABLE = ["--memoryBase", "1024"];
/** A function of up to so many instructions is inlined, or of the second number if it has one caller. */
const INLINED = [400, 1000];

type Sources = Readonly<Record<string, string>>;

/** Portable source is TypeScript. AssemblyScript reads it with its own platform, and with imports spelt its way. */
function readPortable(path: string): string | null {
  const second = /^src\/\w+\/(platform|sparse|welford|pairs)\.ts$/.exec(path)?.[1];
  if (second) return `export * from "../../assembly/${second}";`;
  if (!existsSync(path)) return null;
  const imports = /^(?:import|export \{)[^;]+;/gm;
  return readFileSync(path, "utf8").replace(imports, (line) => line.replace(/\btype /g, "").replace(/\.js"/, '"'));
}

async function compile(source: string, flags: readonly string[], instead: Sources = {}): Promise<Uint8Array> {
  let binary: Uint8Array = new Uint8Array();
  const { error, stderr } = await asc.main([source, "--outFile", "kernel.wasm", ...FLAGS, ...flags], {
    readFile: (path: string) => instead[path] ?? readPortable(path),
    writeFile(_name: string, contents: Uint8Array | string): void {
      binary = contents as Uint8Array;
    },
  });
  if (error) throw new Error(`${error.message}\n${stderr.toString()}`);
  return binary;
}

/** AssemblyScript has no flags for these settings of its optimizer. */
function optimized(binary: Uint8Array, isFoldable: boolean): Uint8Array {
  const module = binaryen.readBinary(binary);
  const { BulkMemory, BulkMemoryOpt, NontrappingFPToInt, SIMD128, SignExt } = binaryen.Features;
  module.setFeatures(BulkMemory | BulkMemoryOpt | NontrappingFPToInt | SIMD128 | SignExt);
  binaryen.setOptimizeLevel(3);
  binaryen.setShrinkLevel(0);
  binaryen.setLowMemoryUnused(isFoldable);
  binaryen.setTrapsNeverHappen(true);
  binaryen.setFlexibleInlineMaxSize(INLINED[0]);
  binaryen.setOneCallerInlineMaxSize(INLINED[1]);
  binaryen.setAllowInliningFunctionsWithLoops(true);
  for (let round = 0; round < 3; round++) module.optimize();
  const result = module.emitBinary();
  module.dispose();
  return result;
}

/** families.ts as if it listed one family, so that no call is virtual and a single score is a constant. */
function alone(name: string): Sources {
  const lines = [
    `import { ${name} } from "./${name.replace(/(?<=.)(?=[A-Z])/g, "-").toLowerCase()}";`,
    `import { Family } from "./family";`,
    `const ONLY = new ${name}();`,
    "export function family(index: i32): Family { return ONLY; }",
    "export function scoreCount(count: i32): i32 { return ONLY.hasOneScore() ? 1 : count; }",
  ];
  return { "src/family/families.ts": lines.join("\n") };
}

/**
 * The step's sources with each plain loop over the scores as its body alone, for a family that has one score. Neither
 * Binaryen nor V8 removes a loop of one turn. Such a loop must hold no `break` or `continue`.
 */
function withOneScore(): Sources {
  const loop = /for \(let score = 0; score < (?:scores|scoresOf\(m\)); score\+\+\)/g;
  const paths = readdirSync("src/step").map((name) => `src/step/${name}`);
  return Object.fromEntries(
    paths.map((path) => [path, `${readPortable(path)?.replace(loop, "if (true)")}\nconst score = 0;`]),
  );
}

/** Hex gzips smaller than base64, which hides the repeats. */
function writeHex(module: string, binary: Uint8Array): void {
  writeFileSync(module, `export const WASM_HEX: string = "${Buffer.from(binary).toString("hex")}";\n`);
}

/**
 * Compiles the kernels and inlines each in a module, so that no runtime has a file to find. The Newton step, the
 * learners, the trees, the ranking metrics and the scanner of text each have their own, which a bundle without them leaves out.
 */
export async function buildKernel(): Promise<void> {
  writeHex("src/kernel/tree-wasm.generated.ts", await compile("assembly/trees.ts", OPTIMIZED));
  writeHex("src/kernel/wasm.generated.ts", await compile("src/kernel/newton.ts", OPTIMIZED));
  writeHex("src/kernel/scaled-wasm.generated.ts", optimized(await compile("src/kernel/scaled-rows.ts", []), false));
  writeHex(
    "src/metrics/ranking/wasm.generated.ts",
    optimized(await compile("src/metrics/ranking/routines.ts", []), false),
  );
  writeHex("src/io/text/wasm.generated.ts", await compile("assembly/scanner.ts", OPTIMIZED));
  const steps: string[] = [];
  for (const family of FAMILIES) {
    const sources = { ...alone(family.constructor.name), ...(family.hasOneScore() && withOneScore()) };
    const binary = optimized(await compile("src/step/step.ts", FOLDABLE, sources), true);
    steps.push(Buffer.from(binary).toString("hex"));
  }
  writeFileSync("src/step/wasm.generated.ts", `export const WASM_HEX: readonly string[] = ${JSON.stringify(steps)};\n`);
}
