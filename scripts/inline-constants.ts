import { readdirSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { isPackage } from "./build-cli.js";

/**
 * V8 loads and checks an exported constant at each use, and the hot loops are full of offsets such as `MEAN`. This
 * writes their values into the modules of dist/, which otherwise stay as they are.
 */
export async function inlineConstants(): Promise<void> {
  const names = readdirSync("dist", { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".js"));
  await build({
    input: names.map((name) => join("dist", name)),
    platform: "neutral",
    external: (id, importer) => importer !== undefined && isPackage(id),
    optimization: { inlineConst: { mode: "all", pass: 3 } },
    // The minifier would leave bare imports where only constants were needed, of which users' bundlers warn.
    output: { dir: "dist", preserveModules: true, preserveModulesRoot: "dist", minify: false },
  });
}
