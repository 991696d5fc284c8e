/** The speed benchmark: Markdown on standard output, progress on standard error. See docs/performance.md. */
import { cpus, totalmem, type } from "node:os";
import { resolve } from "node:path";
import { Argument, program } from "commander";
import { adaptive, wide } from "./cases/adaptive.js";
import { bandit } from "./cases/bandit.js";
import { boosted, boostedMemory } from "./cases/boosted.js";
import { allocation, forms, many, shared } from "./cases/calls.js";
import { long, startup } from "./cases/cli.js";
import { block, example } from "./cases/example.js";
import { adult, file, predict } from "./cases/files.js";
import { regressors } from "./cases/regressors.js";
import { reversal } from "./cases/reversal.js";
import { saving } from "./cases/saving.js";
import { bundle, grow, memory } from "./cases/size.js";
import { step } from "./cases/step.js";
import type { Plan } from "./race.js";
import { closePeers, peerVersions } from "./sides.js";

const USUAL = {
  step,
  example,
  block,
  adaptive,
  wide,
  boosted,
  "boosted-memory": boostedMemory,
  bandit,
  shared,
  many,
  forms,
  file,
  predict,
  adult,
  reversal,
  startup,
  allocation,
  memory,
  grow,
  bundle,
};
const CASES: Record<string, (plan: Plan) => Promise<string>> = { ...USUAL, long, saving, regressors };

const FULL: Plan = { smoke: false, rounds: 21, warmUpSeconds: 0.4, turnSeconds: 0.06 };
const SMOKE: Plan = { smoke: true, rounds: 1, warmUpSeconds: 0.005, turnSeconds: 0.002 };

const cases = new Argument("[cases...]", "what to measure").choices(Object.keys(CASES));
program
  .name("npm run bench --")
  .addArgument(cases.default(Object.keys(USUAL), "all but long, saving and regressors"))
  .option("--chart <file>", "write the step case's chart, as SVG")
  .option("--data <folder>", "the data of bench:quality, for the adult, reversal, boosted and regressors cases")
  .option("--baseline <folder>", "another checkout, built, for the regressors case")
  .option("--smoke", "run at tiny sizes, only to see that the benchmark works")
  .parse();
const names: string[] = program.processedArgs[0];
const { chart, data, baseline, smoke } = program.opts<Partial<Plan>>();
if (chart && !names.includes("step")) program.error("--chart draws the step case. Add step to the cases.");
const located = (folder?: string): string | undefined => folder && resolve(process.env.INIT_CWD ?? ".", folder);
const plan: Plan = { ...(smoke ? SMOKE : FULL), chart, data: located(data), baseline: located(baseline) };

const memoryGiB = Math.round(totalmem() / 2 ** 30);
console.log(`${cpus()[0].model}, ${cpus().length} cores, ${memoryGiB} GiB, ${type()} ${process.arch}.`);
console.log(`${[`Node ${process.versions.node}`, ...(await peerVersions())].join(", ")}.\n`);
if (smoke) console.log("**A smoke run: its figures mean nothing.**\n");
for (const name of names) {
  console.error(name);
  console.log(await CASES[name](plan));
}
closePeers();
