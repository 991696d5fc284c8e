/** Builds dist/: first the sources that are generated, then the library by plain `tsc`, then the command line. */
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { buildCli } from "./build-cli.js";
import { buildDatasets } from "./build-datasets.js";
import { buildKernel } from "./build-kernel.js";
import { buildLock } from "./build-lock.js";
import { buildReport } from "./build-report.js";
import { restoreStaticFields } from "./static-fields.js";

await buildKernel();
buildDatasets();
buildReport();
buildLock();
rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json"], { stdio: "inherit" });
restoreStaticFields();
await buildCli();
