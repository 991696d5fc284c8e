import { existsSync, readFileSync, writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";

const FLAGS = [
  "-O3",
  "--converge",
  "--noAssert",
  "--runtime",
  "stub",
  "--enable",
  "simd",
  "--importMemory",
  "--noExportMemory",
];

/** Portable source is TypeScript. AssemblyScript reads it with its own platform, and with imports spelt its way. */
function readPortable(path: string): string | null {
  if (path === "src/kernel/platform.ts") return 'export * from "../../assembly/platform";';
  if (!existsSync(path)) return null;
  const imports = /^import [^;]+;/gm;
  return readFileSync(path, "utf8").replace(imports, (line) => line.replace(/\btype /g, "").replace(/\.js"/, '"'));
}

async function compile(source: string, module: string, ...flags: string[]): Promise<void> {
  const { error, stderr } = await asc.main([source, "--outFile", "kernel.wasm", ...FLAGS, ...flags], {
    readFile: readPortable,
    writeFile(_name: string, contents: Uint8Array | string): void {
      // Hex gzips smaller than base64, which hides the repeats.
      writeFileSync(module, `export const WASM_HEX: string = "${Buffer.from(contents).toString("hex")}";\n`);
    },
  });
  if (error) throw new Error(`${error.message}\n${stderr.toString()}`);
}

/**
 * Compiles the kernels and inlines each in a module, so that no runtime has a file to find. The Newton step, the
 * learners and the trees each have their own, which a bundle without them leaves out.
 */
export async function buildKernel(): Promise<void> {
  await compile("assembly/trees.ts", "src/kernel/tree-wasm.generated.ts");
  await compile("assembly/kernel.ts", "src/kernel/wasm.generated.ts");
  await compile("src/step/step.ts", "src/step/wasm.generated.ts", "--uncheckedBehavior", "always", "--use", "abort=");
}
