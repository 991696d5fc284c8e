import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

/** uPlot's licence asks that every copy carry it. */
export function uplotNotice(): string {
  return `/*! Includes uPlot, https://github.com/leeoniya/uPlot\n\n${readFileSync("node_modules/uplot/LICENSE", "utf8").replaceAll("\r", "")}\n*/`;
}

function bundle(entry: string): string {
  const banner = { js: uplotNotice() };
  return buildSync({ entryPoints: [entry], bundle: true, minify: true, banner, write: false }).outputFiles[0].text;
}

/** Inlines the report's script and styles in a module, so that writing a report needs no files and no uPlot. */
export function buildReport(): void {
  const script = bundle("src/report/page/main.ts");
  const constants = {
    SCRIPT: script,
    SCRIPT_HASH: `sha256-${createHash("sha256").update(script).digest("base64")}`,
    STYLE: bundle("src/report/page/style.css"),
  };
  const lines = Object.entries(constants).map(
    ([name, text]) => `export const ${name}: string = ${JSON.stringify(text)};\n`,
  );
  writeFileSync("src/report/page.generated.ts", lines.join(""));
}
