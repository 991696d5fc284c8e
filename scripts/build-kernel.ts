import { writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";

/** Compiles assembly/kernel.ts and inlines it in a module, so that no runtime has a file to find. */
export async function buildKernel(): Promise<void> {
  const flags = ["-O3", "--noAssert", "--runtime", "stub", "--enable", "simd", "--importMemory", "--noExportMemory"];
  const { error, stderr } = await asc.main(["assembly/kernel.ts", "--outFile", "kernel.wasm", ...flags], {
    writeFile(_name: string, contents: Uint8Array | string): void {
      const base64 = Buffer.from(contents).toString("base64");
      writeFileSync("src/kernel/wasm.generated.ts", `export const WASM_BASE64: string = "${base64}";\n`);
    },
  });
  if (error) throw new Error(`${error.message}\n${stderr.toString()}`);
}
