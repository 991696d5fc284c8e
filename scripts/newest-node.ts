import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The path of conda-forge's newest Node, which micromamba installs on the first call. */
export function newestNode(): string {
  const prefix = fileURLToPath(new URL("../node_modules/.cache/newest-node", import.meta.url));
  const node = join(prefix, "bin", "node");
  if (!existsSync(node)) {
    const words = ["create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", "nodejs"];
    execFileSync("micromamba", words, { stdio: ["ignore", 2, 2] });
  }
  return node;
}
