import { spawnSync } from "node:child_process";

/** Runs the built command line. */
export function run(...words: string[]): { stdout: string; stderr: string } {
  const result = spawnSync(process.execPath, ["dist/cli/main.js", ...words], { encoding: "utf8", maxBuffer: 2 ** 30 });
  if (result.status !== 0) throw new Error(`${words.join(" ")} failed: ${result.stderr}`);
  return result;
}
