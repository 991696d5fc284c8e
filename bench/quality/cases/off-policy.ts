/** Whether `evaluatePolicy`'s intervals hold the truth, and how wide they are beside those of `vw-estimators`. */
import { execFileSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { AdaptiveClassifier, Bandit, type LogLine, PolicyLog } from "online-newton";
import { python } from "../../../scripts/peers.js";
import { uniform } from "../../speed/data.js";
import { atLeast, atMost, table, verdict } from "../../speed/tables.js";
import { temporary } from "../../speed/temporary.js";
import { percent } from "../cells.js";
import { type LabelledRow, labelledRows } from "../class-bandit.js";
import { type Dataset, listed } from "../datasets.js";
import { mean } from "../scores.js";

const TABLES = ["phishing", "phoneme", "vehicle", "hpc", "segment"];
/** For each table and each epsilon. */
const LOGS = 100;
const ROWS = 1000;
const EPSILONS = [0.002, 0.3];
/** The learned policy is a classifier that has seen so many rows with their classes. */
const TAUGHT = 300;

type Context = LabelledRow["x"];
type Interval = readonly [lower: number, upper: number];

/** A policy's probability of each class. */
type Rule = (x: Context) => number[];

/** One policy judged by one log. */
interface Trial {
  readonly table: string;
  readonly policy: string;
  readonly truth: number;
  readonly interval: Interval;
  readonly holdsLead: boolean;
}

const holds = ([lower, upper]: Interval, truth: number): boolean => lower <= truth && truth <= upper;

function rulesFor(rows: readonly LabelledRow[], actions: readonly string[]): Record<string, Rule> {
  const [model, random] = [new AdaptiveClassifier(), uniform(1)];
  for (let i = 0; i < TAUGHT; i++) {
    const { x, label } = rows[Math.floor(rows.length * random())];
    model.learnOne(x, label);
  }
  const only = (chosen: unknown): number[] => actions.map((action) => Number(action === chosen));
  return {
    "A learned classifier": (x) => only(model.predictOne(x)),
    "One fixed action": () => only(rows[0].label),
    Uniform: () => actions.map(() => 1 / actions.length),
  };
}

/** A bandit learns on rows that are drawn from the table, so a policy's true value is its accuracy on all of them. */
function trialsOn(dataset: Dataset, epsilon: number, peerFile: string): Trial[] {
  console.error(`  ${dataset.name} at ${epsilon}`);
  const rows = labelledRows(dataset);
  const actions = [...new Set(rows.map(({ label }) => label))].sort();
  const accuracy = (rule: Rule, on: readonly LabelledRow[]): number =>
    mean(on.map(({ x, label }) => rule(x)[actions.indexOf(label)]));
  const rules = Object.entries(rulesFor(rows, actions)).map(([policy, rule]) => {
    return { policy, rule, truth: accuracy(rule, rows) };
  });
  const random = uniform(2);
  return Array.from({ length: LOGS }, (_, seed) => {
    const [bandit, log] = [new Bandit({ actions, epsilon, seed }), new PolicyLog()];
    const drawn = Array.from({ length: ROWS }, () => rows[Math.floor(rows.length * random())]);
    let ran = 0;
    const lines = drawn.map(({ x, label }): LogLine => {
      ran += bandit.predict(x)[actions.indexOf(label)].probability / ROWS;
      const choice = bandit.choose(x);
      bandit.learn(choice, choice.action === label);
      return { ...choice.toJSON(), reward: Number(choice.action === label) };
    });
    for (const line of lines) log.add(line);
    return rules.map(({ policy, rule, truth }): Trial => {
      const { lower, upper, lead } = log.evaluate((x) => rule(x as Context));
      const forPeer = {
        heaviest: (Math.max(...rule(drawn[0].x)) * actions.length) / epsilon,
        probabilities: lines.map(({ probability }) => probability),
        rewards: lines.map(({ reward }) => reward),
        targets: lines.map(({ action }, i) => rule(drawn[i].x)[actions.indexOf(action as string)]),
      };
      appendFileSync(peerFile, `${JSON.stringify(forPeer)}\n`);
      // What ran changed with every row, so the true lead is taken on the log's own rows.
      const holdsLead = holds([lead.lower, lead.upper], accuracy(rule, drawn) - ran);
      return { table: dataset.name, policy, truth, interval: [lower, upper], holdsLead };
    });
  }).flat();
}

function report(datasets: readonly Dataset[], epsilon: number): string {
  const peerFile = temporary("logs.jsonl");
  writeFileSync(peerFile, "");
  const ours = datasets.flatMap((dataset) => trialsOn(dataset, epsilon, peerFile));
  const printed = execFileSync(python(), ["-B", "bench/quality/peers/off_policy.py", peerFile], { encoding: "utf8" });
  const theirs: Interval[] = JSON.parse(printed);
  const summary = (name: string) => {
    const chosen = [...ours.keys()].filter((i) => ["All", ours[i].policy, ours[i].table].includes(name));
    const share = (counts: (i: number) => boolean): number => mean(chosen.map((i) => Number(counts(i))));
    const width = (of: (i: number) => Interval): number => mean(chosen.map((i) => of(i)[1] - of(i)[0]));
    return {
      name,
      covers: [
        share((i) => holds(ours[i].interval, ours[i].truth)),
        share((i) => ours[i].holdsLead),
        share((i) => holds(theirs[i], ours[i].truth)),
      ],
      widths: [width((i) => ours[i].interval), width((i) => theirs[i])],
    };
  };
  const [all, byPolicy] = [summary("All"), [...new Set(ours.map(({ policy }) => policy))].map(summary)];
  const rows = [all, ...byPolicy, ...datasets.map(({ name }) => summary(name))].map(({ name, covers, widths }) => [
    name,
    ...covers.map((share) => percent(share)),
    ...[...widths, widths[0] / widths[1]].map((value) => value.toFixed(3)),
  ]);
  const header = ["Policy or table", "Covers", "The lead covers", "The peer covers", "Width", "The peer's", "Ratio"];
  const text = table(`95% intervals on ${LOGS * datasets.length} logs at an epsilon of ${epsilon}`, header, rows);
  const least = Math.min(...byPolicy.flatMap(({ covers }) => covers.slice(0, 2)));
  const coverage = `- The least coverage of any policy or lead: ${percent(least)}; ${verdict(least, atLeast(0.93))}.\n`;
  const ratio = all.widths[0] / all.widths[1];
  const width = `- Width over the peer's: ${ratio.toFixed(3)}; ${verdict(ratio, atMost(1), atMost(0.8))}.\n`;
  return `${text}\n${coverage}${epsilon === EPSILONS[0] ? "" : width}`;
}

export async function offPolicy(folder: string): Promise<string> {
  const datasets = listed<Dataset>(folder, "bandits.json").filter(({ name }) => TABLES.includes(name));
  return EPSILONS.map((epsilon) => report(datasets, epsilon)).join("\n");
}
