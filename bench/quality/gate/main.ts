/** The quality gate: fails if this build's losses are worse than the last release's. See docs/quality.md. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { program } from "commander";
import { loss } from "../cells.js";
import { BASELINES } from "../datasets.js";
import { SLOW, trialsIn } from "./trials.js";
import { judge, type Results, ratiosOf } from "./verdict.js";

program
  .name("npm run gate --")
  .argument("<folder>", "the data, laid out as docs/quality.md says")
  .argument("[cases...]", "parts of names such as boosted/tables/wine: bandit, wine or adaptive/amounts (default: all)")
  .option("--quick", "leave out the slowest cases, as CI does")
  .option("--record", "keep these losses as the release's")
  .parse();
const { quick, record } = program.opts();
// npm runs a script in the package's folder, wherever it was typed.
const folder: string = resolve(process.env.INIT_CWD ?? ".", program.processedArgs[0]);
const cases: string[] = program.processedArgs[1];
if (!existsSync(join(folder, BASELINES))) program.error(`${folder} has no ${BASELINES}. See docs/quality.md.`);

const RELEASE: URL = new URL("release.json", import.meta.url);
const release: Results = JSON.parse(readFileSync(RELEASE, "utf8"));
const matches = (name: string, words: string): boolean =>
  words.split("/").every((word) => name.split("/").includes(word));
const available = trialsIn(folder).filter(
  ({ name }) => (record || name in release) && !(quick && SLOW.some((words) => matches(name, words))),
);
const unknown = cases.find((words) => !available.some(({ name }) => matches(name, words)));
if (unknown !== undefined)
  program.error(`No case matches ${unknown}. bench/quality/gate/release.json has their names.`);
const trials = available.filter(({ name }) => cases.length === 0 || cases.some((words) => matches(name, words)));
if (trials.length === 0) program.error(`${folder} has none of the files that the release was measured on.`);

const results: Results = {};
for (const { name, measure } of trials) {
  const start = performance.now();
  try {
    results[name] = await measure();
  } catch (error) {
    if (record) throw error;
    // The other cases still tell something, and this one fails for having no loss.
    console.error(`${name}: ${error}`);
    results[name] = {};
  }
  if (record) {
    release[name] = results[name];
    writeFileSync(RELEASE, `${JSON.stringify(release, null, 2)}\n`);
  }
  const cells = ratiosOf(results[name], release[name]).map(([kind, ratio]) =>
    `${kind} ${ratio.toFixed(3)} (${loss(results[name][kind] ?? Number.NaN)})`.padEnd(30),
  );
  console.log(`${name.padEnd(36)}${cells.join("").padEnd(60)}${((performance.now() - start) / 1000).toFixed(1)} s`);
}

const { means, failures } = judge(results, release);
console.log(["", ...means, "", ...failures, failures.length > 0 ? "The gate fails." : "The gate holds."].join("\n"));
process.exitCode = failures.length > 0 ? 1 : 0;
