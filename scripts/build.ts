/** Builds dist/: first the sources that are generated, then plain `tsc`. */
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, rmSync } from "node:fs";
import { buildDatasets } from "./build-datasets.js";
import { buildKernel } from "./build-kernel.js";
import { buildReport } from "./build-report.js";

await buildKernel();
buildDatasets();
buildReport();
rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json"], { stdio: "inherit" });
if (existsSync("dist/cli/main.js")) chmodSync("dist/cli/main.js", 0o755);
