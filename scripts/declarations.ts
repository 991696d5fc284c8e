/**
 * Writes the package's public surface to declarations.md, from dist/: each entry point, the values that it exports,
 * and every declaration that they reach. With --check it writes nothing, and fails if the file is out of date.
 */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { Extractor, ExtractorConfig, ExtractorLogLevel } from "@microsoft/api-extractor";
import { reachable } from "./reachable.js";

const REPORT = "declarations.md";

const { exports } = JSON.parse(readFileSync("package.json", "utf8")) as {
  exports: Record<string, string | { default: string }>;
};
const entries: { name: string; file: string }[] = Object.entries(exports)
  .map(([path, target]) => ({
    name: path.slice(2) || "main",
    file: typeof target === "string" ? target : target.default,
  }))
  .filter(({ file }) => file.endsWith(".js"));

/** API Extractor takes one entry point, so it is given one that holds each of ours as a namespace. */
function declarations(folder: string): string {
  const entry = join(folder, "index.d.ts");
  const lines = entries.map(({ name, file }) => `import * as ${name} from "../.${file}";\nexport { ${name} };\n`);
  writeFileSync(entry, lines.join(""));
  const silent = { default: { logLevel: ExtractorLogLevel.None, addToApiReportFile: false } };
  const config = ExtractorConfig.prepare({
    configObject: {
      projectFolder: resolve(),
      mainEntryPointFilePath: entry,
      newlineKind: "lf",
      compiler: { overrideTsconfig: { compilerOptions: { module: "nodenext", target: "es2022" }, files: [entry] } },
      apiReport: { enabled: true, reportFolder: folder, reportTempFolder: folder, includeForgottenExports: true },
      messages: { extractorMessageReporting: silent, tsdocMessageReporting: silent },
    },
    configObjectFullPath: undefined,
    packageJsonFullPath: resolve("package.json"),
  });
  const { succeeded } = Extractor.invoke(config, { localBuild: true });
  if (!succeeded) throw new Error("API Extractor could not read the declarations.");
  const report = readFileSync(join(folder, "online-newton.api.md"), "utf8");
  // Whether something has a comment is no part of the surface.
  const code = report.split(/^```.*$/m)[1].replace(/^ *\/\/ (?!.*@deprecated).*\n| \(undocumented\)/gm, "");
  return `\`\`\`ts${reachable(code)}\`\`\`\n`;
}

/** The declarations do not tell a class that is exported from one whose type alone is. */
async function values(): Promise<string> {
  const lists = entries.map(async ({ name, file }) => {
    const names = Object.keys(await import(pathToFileURL(file).href)).sort();
    return `${name}:\n${names.map((value) => `  ${value}\n`).join("")}`;
  });
  return (await Promise.all(lists)).join("");
}

const { check } = parseArgs({ options: { check: { type: "boolean" } } }).values;
const folder: string = mkdtempSync(resolve("dist/declarations-"));
process.once("exit", () => rmSync(folder, { recursive: true }));
const report: string = [
  "# The public surface\n",
  "Written by `npm run declarations`. What a release has shown here is promised for ever.\n",
  `## Entry points\n\n\`\`\`json\n${JSON.stringify(exports, null, 2)}\n\`\`\`\n`,
  `## Values\n\n\`\`\`text\n${await values()}\`\`\`\n`,
  `## Declarations\n\n${declarations(folder)}`,
].join("\n");

if (!check) writeFileSync(REPORT, report);
else if (readFileSync(REPORT, "utf8") !== report) {
  console.error(`${REPORT} is out of date. Run npm run declarations, and see that its diff breaks no program.`);
  process.exitCode = 1;
}
