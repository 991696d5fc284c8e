import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const folders: string[] = [];
process.once("exit", () => {
  for (const folder of folders) rmSync(folder, { recursive: true });
});

/** The path of a file in a new folder, which is removed when this process ends. */
export function temporary(name: string): string {
  const folder = mkdtempSync(join(tmpdir(), "online-newton-bench-"));
  folders.push(folder);
  return join(folder, name);
}
