import { chmodSync } from "node:fs";
import { win32 } from "node:path";
import { build, type CodeSplittingGroup } from "rolldown";

/** Rolldown also asks about paths that it has resolved. Windows' test of an absolute path covers POSIX's. */
export function isPackage(id: string): boolean {
  return !id.startsWith(".") && !win32.isAbsolute(id);
}

/**
 * What every command loads is one file, and what `learn` does is two, as it opens its input before it loads the models.
 * Shared piecemeal it would be thirty. The entry stays apart, as a chunk that imported it would wait for its `await`.
 */
const GROUPS: CodeSplittingGroup[] = [
  { name: "start", test: /reader-pool\.ts$/, priority: 4 },
  { name: "common", test: /cli[\\/]program\.ts$/, priority: 3 },
  { name: "opening", test: /run-learn\.ts$/, priority: 2 },
  { name: "learning", test: /table-model\.ts$/, priority: 1 },
];

/**
 * Node takes longer to find and link a hundred modules than to learn a small file. So the command line is bundled,
 * with a chunk for each dynamic import: a command loads only its own. Not by esbuild, which turns each top-level
 * `const` into a `var` that V8 cannot fold into hot loops.
 */
export async function buildCli(): Promise<void> {
  // A thread's entry is bundled apart, so that sharing code with it splits no chunk of a command.
  for (const input of [
    "src/cli/main.ts",
    "src/node/read-worker.ts",
    "src/serve/lead-worker.ts",
    "src/serve/checkpoint-worker.ts",
  ]) {
    const groups = input.endsWith("main.ts") ? GROUPS : [];
    await build({
      input,
      platform: "node",
      external: isPackage,
      output: { dir: "dist/cli", comments: false, codeSplitting: { groups } },
    });
  }
  chmodSync("dist/cli/main.js", 0o755);
}
