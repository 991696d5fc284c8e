/** The quality benchmark: Markdown on standard output, progress on standard error. See docs/quality.md. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { Argument, program } from "commander";
import { closePeers, peerVersions } from "../speed/sides.js";
import { amounts } from "./cases/amounts.js";
import { banditRewards } from "./cases/bandit-rewards.js";
import { banditOffers, bandits } from "./cases/bandits.js";
import { late, multiclass, raw, sparse } from "./cases/files.js";
import { frozen, frozenBoosted } from "./cases/frozen.js";
import { order, units } from "./cases/invariance.js";
import { leaks } from "./cases/leaks.js";
import { memory } from "./cases/memory.js";
import { merging } from "./cases/merge.js";
import { offPolicy } from "./cases/off-policy.js";
import { manySeries, ordinary, panels } from "./cases/panels.js";
import { intervals, naive } from "./cases/regression.js";
import { series } from "./cases/series.js";
import { peers, streams } from "./cases/streams.js";
import { tables } from "./cases/tables.js";
import { BASELINES } from "./datasets.js";

const CASES = {
  streams,
  peers,
  naive,
  raw,
  multiclass,
  sparse,
  late,
  intervals,
  amounts,
  units,
  order,
  leaks,
  memory,
  bandits,
  "bandit-offers": banditOffers,
  "bandit-rewards": banditRewards,
  "off-policy": offPolicy,
  tables,
  frozen,
  merge: merging,
  "frozen-boosted": frozenBoosted,
  series,
  panels,
  "ordinary-series": ordinary,
  "many-series": manySeries,
};

const cases = new Argument("[cases...]", "what to measure").choices(Object.keys(CASES));
program
  .name("npm run bench:quality --")
  .argument("<folder>", "the data, laid out as docs/quality.md says")
  .addArgument(cases.default(Object.keys(CASES), "all"))
  .parse();
// npm runs a script in the package's folder, wherever it was typed.
const folder: string = resolve(process.env.INIT_CWD ?? ".", program.processedArgs[0]);
const names: (keyof typeof CASES)[] = program.processedArgs[1];
if (!existsSync(join(folder, BASELINES))) program.error(`${folder} has no ${BASELINES}. See docs/quality.md.`);

const versions = (await peerVersions()).filter((version) => /^(Python|river|vowpalwabbit) /.test(version));
closePeers();
console.log(`Node ${process.versions.node}, ${versions.join(", ")}.\n`);
for (const name of names) {
  console.error(name);
  console.log(await CASES[name](folder));
}
