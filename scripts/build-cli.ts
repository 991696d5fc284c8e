import { chmodSync } from "node:fs";
import { build } from "rolldown";

/**
 * Node takes longer to find and link a hundred modules than to learn a small file. So the command line is bundled,
 * with a chunk for each dynamic import: a command loads only its own. Not by esbuild, which turns each top-level
 * `const` into a `var` that V8 cannot fold into hot loops.
 */
export async function buildCli(): Promise<void> {
  await build({ input: "src/cli/main.ts", platform: "node", external: /^[^./]/, output: { dir: "dist/cli" } });
  chmodSync("dist/cli/main.js", 0o755);
}
