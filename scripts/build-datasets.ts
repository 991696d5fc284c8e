import { readFileSync, writeFileSync } from "node:fs";

/** Inlines data/phishing.csv in a module, so that it loads where there are no files. */
export function buildDatasets(): void {
  const lines = readFileSync("data/phishing.csv", "utf8").trim().split("\n").slice(1);
  const rows = JSON.stringify(lines.map((line) => line.split(",").map(Number)));
  writeFileSync("src/datasets/phishing.generated.ts", `export const PHISHING_ROWS: readonly number[][] = ${rows};\n`);
}
