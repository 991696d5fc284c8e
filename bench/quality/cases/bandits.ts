/** `Bandit` against Vowpal Wabbit's best setting in hindsight: on tables, and on offers that have features. */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Bandit } from "online-newton";
import { python } from "../../../scripts/peers.js";
import { atMost, below, table, verdict } from "../../speed/tables.js";
import { temporary } from "../../speed/temporary.js";
import { loss } from "../cells.js";
import { labelledRows, wrongShare } from "../class-bandit.js";
import { MARKETS, type Round, roundsOf } from "../offers.js";
import { geometricMean, mean } from "../scores.js";

/** An entry of bandits.json, which has an earlier run's results, or of tables.json, which has the task. */
interface Entry {
  readonly file: string;
  readonly target: string;
  readonly task?: string;
  readonly vowpalWabbit?: Results;
}

type Results = Readonly<Record<string, number>>;
type Line = readonly [name: string, ours: number, theirs: Results];

const SCRIPT = "bench/quality/peers/bandits.py";
const CACHE = "node_modules/.cache/bandits";
const SEEDS = [1, 2, 3];

/** Vowpal Wabbit's results, which are kept until the data, the script or its version changes. */
function wabbit(kind: string, path: string, ...rest: string[]): Results {
  const hash = createHash("sha256").update(rest.join());
  for (const file of [path, SCRIPT, "scripts/requirements.txt"]) hash.update(readFileSync(file));
  const kept = join(CACHE, `${hash.digest("hex")}.json`);
  mkdirSync(CACHE, { recursive: true });
  if (!existsSync(kept)) writeFileSync(kept, execFileSync(python(), ["-B", SCRIPT, kind, path, ...rest]));
  return JSON.parse(readFileSync(kept, "utf8"));
}

function tableLine(folder: string, [name, { file, target, vowpalWabbit = {} }]: [string, Entry]): Line {
  console.error(`  ${name}`);
  const path = join(folder, file);
  const wrong = wrongShare(labelledRows({ name, path, target, task: "multiclass" }), SEEDS);
  const recorded = Object.entries(vowpalWabbit).map(([setting, share]) => [`${setting}, as recorded`, share]);
  return [name, wrong, { ...wabbit("table", path, target), ...Object.fromEntries(recorded) }];
}

function regret(rounds: readonly Round[], seed: number): number {
  const bandit = new Bandit({ seed });
  const regrets = rounds.map(({ x, actions, chances, luck }) => {
    const choice = bandit.choose(x, actions);
    const chance = chances[actions.indexOf(choice.action)];
    bandit.learn(choice, luck < chance);
    return Math.max(...chances) - chance;
  });
  return mean(regrets);
}

/** A table, and each line's ratio to the peer's best. */
function report(title: string, lines: readonly Line[]): [text: string, ratios: number[]] {
  const best = lines.map(([, , theirs]) => Object.entries(theirs).sort((a, b) => a[1] - b[1])[0]);
  const ratios = lines.map(([, ours], i) => ours / best[i][1]);
  const rows = lines.map(([name, ours], i) => [name, loss(ours), loss(best[i][1]), best[i][0], ratios[i].toFixed(3)]);
  return [table(title, ["Data", "Bandit", "Vowpal Wabbit", "Its best setting", "Ratio"], rows), ratios];
}

export async function bandits(folder: string): Promise<string> {
  const entriesOf = (file: string): [string, Entry][] =>
    Object.entries(JSON.parse(readFileSync(join(folder, file), "utf8")));
  const tuned = entriesOf("bandits.json");
  const others = entriesOf("tables.json").filter(
    ([name, { task }]) => task !== "regression" && !tuned.some(([known]) => known === name),
  );
  const groups = [
    ["the tables of bandits.json", tuned, atMost(0.9)],
    ["tables that were not tuned on", others, atMost(0.93)],
  ] as const;
  const sections = groups.map(([words, entries, target]) => {
    const lines = entries.map((entry) => tableLine(folder, entry));
    const [text, ratios] = report(`The share of wrong actions on ${words}`, lines);
    const ratio = geometricMean(ratios);
    return `${text}\n- Geometric mean: ${ratio.toFixed(3)}; ${verdict(ratio, target)}.\n`;
  });
  return sections.join("\n");
}

export async function banditOffers(): Promise<string> {
  const path = temporary("rounds.json");
  const lines = MARKETS.map((market): Line => {
    console.error(`  ${market.name}`);
    const rounds = roundsOf(market);
    writeFileSync(path, JSON.stringify(rounds));
    return [market.name, mean(SEEDS.map((seed) => regret(rounds, seed))), wabbit("rounds", path)];
  });
  const [text, ratios] = report("Regret per visitor, against SquareCB with interactions", lines);
  const worst = Math.max(...ratios);
  return `${text}\n- At worst: ${worst.toFixed(3)}; ${verdict(worst, below(1))}.\n`;
}
