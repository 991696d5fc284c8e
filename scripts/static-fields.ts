import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Class fields are compiled to assignments, which lets V8 keep fractions unboxed. `tsc` then writes each static field
 * as a block, which bundlers take for a side effect, and so they keep every unused class. This writes the field back.
 */
export function restoreStaticFields(): void {
  for (const name of readdirSync("dist", { recursive: true, encoding: "utf8" })) {
    if (!name.endsWith(".js")) continue;
    const path = join("dist", name);
    const code = readFileSync(path, "utf8");
    writeFileSync(path, code.replace(/^( +static) \{ this\.(\w+ = .+;) \}$/gm, "$1 $2"));
  }
}
