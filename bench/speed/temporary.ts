import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The path of a file in a new folder, which is removed when this process ends. */
export function temporary(name: string): string {
  const folder = mkdtempSync(join(tmpdir(), "online-newton-bench-"));
  process.once("exit", () => rmSync(folder, { recursive: true }));
  return join(folder, name);
}
