/** Whole processes, and the files that they read. */
import { execFileSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { python } from "../../scripts/peers.js";
import { outcome, uniform, vector } from "./data.js";
import { type Samples, takeTurns } from "./race.js";
import { temporary } from "./temporary.js";

export interface Command {
  readonly argv: readonly string[];
  /** Text that its output must hold, to show that it did all of the work. */
  readonly prints: RegExp;
}

/** Seconds on the clock, seconds of all threads, and peak resident bytes. */
export type Costs = Record<"wall" | "cpu" | "peak", Samples>;

type Run = Record<keyof Costs, number> & { stdout: string; stderr: string };

const NAMES: string[] = [..."abcdefghi"];

/** On a drifting stream the weights turn by a radian in so many rows. */
const ROWS_FOR_A_RADIAN = 20_000;

/** Writes `rows` rows of nine features. The same rows come each time, whatever the format. */
function writeRows(
  name: string,
  header: string,
  rows: number,
  drifts: boolean,
  line: (x: string[], y: boolean) => string,
): string {
  const path = temporary(name);
  const random = uniform(4);
  let written = 0;
  const next = (): string => {
    const x = vector(NAMES.length, random);
    const cells = x.map((value) => value.toFixed(4));
    return line(cells, outcome(x, random, drifts ? written++ / ROWS_FOR_A_RADIAN : 0) > 0);
  };
  writeFileSync(path, header);
  for (let left = rows; left > 0; left -= 10_000) {
    appendFileSync(path, Array.from({ length: Math.min(left, 10_000) }, next).join(""));
  }
  return path;
}

/** `learn` on one new CSV: with Newton, and with the adaptive model. */
export function learnCommands(rows: number, drifts = false): [newton: Command, adaptive: Command] {
  const path = writeRows("rows.csv", `${NAMES},y\n`, rows, drifts, (x, y) => `${x},${Number(y)}\n`);
  const argv = [process.execPath, "dist/cli/main.js", "learn", path, "--target", "y", "--json"];
  const prints = new RegExp(`"rows": ?${rows}\\b`);
  return [
    { argv: [...argv, "--optimizer", "newton"], prints },
    { argv, prints },
  ];
}

/** Vowpal Wabbit's default learner with the logistic loss, on the same rows in its text format. */
export function wabbitCommand(rows: number, drifts = false): Command {
  const line = (x: string[], y: boolean): string =>
    `${y ? 1 : -1} | ${x.map((v, i) => `${NAMES[i]}:${v}`).join(" ")}\n`;
  const path = writeRows("rows.vw", "", rows, drifts, line);
  return {
    argv: [python(), "-m", "vowpalwabbit", "--data", path, "--loss_function", "logistic"],
    prints: new RegExp(`number of examples = ${rows}\\b`),
  };
}

async function run({ argv, prints }: Command): Promise<Run> {
  const measure = ["-S", "bench/speed/peers/measure.py", ...argv];
  const result: Run = JSON.parse(execFileSync(python(), measure, { encoding: "utf8" }));
  const output = result.stdout + result.stderr;
  if (!prints.test(output)) throw new Error(`${argv.join(" ")} did not print ${prints}:\n${output}`);
  return result;
}

/** What each command costs, after one run that warms the file cache. */
export async function raceCommands(commands: readonly Command[], rounds: number): Promise<Costs[]> {
  for (const { argv } of commands) console.error(`  ${argv.join(" ")}`);
  const turns = commands.map((command) => () => run(command));
  return (await takeTurns(turns, 1 + rounds)).map(([, ...runs]) => ({
    wall: runs.map(({ wall }) => wall),
    cpu: runs.map(({ cpu }) => cpu),
    peak: runs.map(({ peak }) => peak),
  }));
}
