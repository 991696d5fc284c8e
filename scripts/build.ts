/** Builds dist/: first the sources that are generated, then the library by plain `tsc`, then the command line. */
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { buildCli } from "./build-cli.js";
import { buildDatasets } from "./build-datasets.js";
import { buildKernel } from "./build-kernel.js";
import { buildLock } from "./build-lock.js";
import { buildReport } from "./build-report.js";
import { inlineConstants } from "./inline-constants.js";
import { restoreStaticFields } from "./static-fields.js";

await buildKernel();
buildDatasets();
buildReport();
buildLock();
rmSync("dist", { recursive: true, force: true });
// `npm run typecheck` checks the types, which takes as long as all the rest.
const tsc = ["node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json", "--noCheck"];
execFileSync(process.execPath, tsc, { stdio: "inherit" });
restoreStaticFields();
await inlineConstants();
await buildCli();
