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

/** Each page's script and styles, and the module of src/report that holds them. */
const PAGES: [script: string, style: string, module: string][] = [
  ["src/report/page/main.ts", "src/report/page/style.css", "src/report/page.generated.ts"],
  ["src/report/forecast/main.ts", "src/report/forecast/style.css", "src/report/forecast.generated.ts"],
  ["src/serve/page/main.ts", "src/serve/page/style.css", "src/serve/page.generated.ts"],
];

/** Inlines each page's script and styles in a module, so that writing a report needs no files and no uPlot. */
export function buildReport(): void {
  for (const [entry, styles, module] of PAGES) {
    const script = bundle(entry);
    const scriptHash = `sha256-${createHash("sha256").update(script).digest("base64")}`;
    const code = JSON.stringify({ script, scriptHash, style: bundle(styles) });
    writeFileSync(
      module,
      `import type { PageCode } from "../report/shell.js";\nexport const CODE: PageCode = ${code};\n`,
    );
  }
}
