import { writeFileSync } from "node:fs";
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

async function compile(source: string, module: string): Promise<void> {
  const { error, stderr } = await asc.main([source, "--outFile", "kernel.wasm", ...FLAGS], {
    writeFile(_name: string, contents: Uint8Array | string): void {
      // Hex gzips smaller than base64, which hides the repeats.
      writeFileSync(module, `export const WASM_HEX: string = "${Buffer.from(contents).toString("hex")}";\n`);
    },
  });
  if (error) throw new Error(`${error.message}\n${stderr.toString()}`);
}

/**
 * Compiles the kernels and inlines each in a module, so that no runtime has a file to find. The trees have their
 * own, which a bundle without them leaves out.
 */
export async function buildKernel(): Promise<void> {
  await compile("assembly/trees.ts", "src/kernel/tree-wasm.generated.ts");
  await compile("assembly/kernel.ts", "src/kernel/wasm.generated.ts");
}
