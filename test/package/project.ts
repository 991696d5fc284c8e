import { spawnSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const checkout = fileURLToPath(new URL("../..", import.meta.url));

/** Runs a program as a user's shell would, and returns what it printed. A failure throws with all of its output. */
export function run(cwd: string, command: string, ...rest: string[]): string {
  // `npm run` hands its settings down, and they would point a nested npm at the checkout.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_config_local_prefix|NODE_PATH)$/.test(name));
  const env = { ...Object.fromEntries(inherited), NO_COLOR: "1", DENO_NO_UPDATE_CHECK: "1" };
  const { error, status, stdout, stderr } = spawnSync(command, rest, { cwd, env, encoding: "utf8" });
  if (error) throw error;
  if (status !== 0) throw new Error(`${command} ${rest.join(" ")} failed:\n${stdout}${stderr}`);
  return stdout.trim();
}

/** Runs one of the checkout's development tools. */
export function tool(cwd: string, name: string, ...rest: string[]): string {
  return run(cwd, join(checkout, "node_modules", ".bin", name), ...rest);
}

/** Makes a user's project in `folder`, with the programs in consumer/ and the package installed from `source`. */
export function makeProject(folder: string, source: string): string {
  cpSync(join(checkout, "test/package/consumer"), folder, { recursive: true });
  cpSync(join(checkout, "data/phishing.csv"), join(folder, "phishing.csv"));
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, type: "module" }));
  run(folder, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline", source);
  return folder;
}
