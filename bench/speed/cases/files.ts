/** From a file to a result, as whole processes, beside Vowpal Wabbit. */
import { execFileSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { python } from "../../../scripts/peers.js";
import { adultLines } from "../adult.js";
import { uniform } from "../data.js";
import { type Command, type Costs, learnCommands, raceCommands, wabbitCommand } from "../processes.js";
import type { Plan } from "../race.js";
import { atMost, figure, median, ratio, type Target, table, time } from "../tables.js";
import { temporary } from "../temporary.js";

const WABBIT = "Vowpal Wabbit";
const HEADER = ["Command", "CPU", "Wall", "Peak memory", `CPU ÷ ${WABBIT}'s`, `Wall ÷ ${WABBIT}'s`];
const MAIN = [process.execPath, "dist/cli/main.js"];

const rowsOf = (plan: Plan): number => (plan.smoke ? 2000 : 1e6);
const race = (commands: Command[], plan: Plan): Promise<Costs[]> => raceCommands(commands, Math.min(plan.rounds, 9));

function line(name: string, { cpu, wall, peak }: Costs, peer?: Costs, ...targets: Target[]): string[] {
  const ratios = peer ? [ratio(cpu, peer.cpu), ratio(wall, peer.wall, ...targets)] : ["", ""];
  return [name, time(cpu), time(wall), `${figure(median(peak) / 1e6)} MB`, ...ratios];
}

function withFlags(command: Command, ...flags: string[]): Command {
  return { ...command, argv: [...command.argv, ...flags] };
}

/** A command whose predictions go to the file `$0`, and whose lines there are then counted. */
function writing(script: string, argv: readonly string[], lines: number): Command {
  const prints = new RegExp(`^\\s*${lines}$`, "m");
  return { argv: ["sh", "-c", `${script} && wc -l < "$0"`, temporary("predictions.txt"), ...argv], prints };
}

/** Each side learns the rows once, untimed, and saves its model. The commands then predict them. */
function predictCommands(ours: Command, wabbit: Command, rows: number): Command[] {
  const [model, wabbitModel] = [temporary("model.json"), temporary("model.vw")];
  for (const { argv } of [withFlags(ours, "--save", model), withFlags(wabbit, "-f", wabbitModel)]) {
    execFileSync(argv[0], argv.slice(1), { stdio: "pipe" });
  }
  const path = ours.argv[ours.argv.indexOf("learn") + 1];
  return [
    writing('"$@" > "$0"', [...MAIN, "predict", model, path], rows + 1),
    writing('"$@" -p "$0"', [...wabbit.argv, "-t", "-i", wabbitModel, "--link", "logistic"], rows),
  ];
}

/** The reader alone on the input of `learn`, bundled as the command line is. */
async function readCommand({ argv }: Command, rows: number): Promise<Command> {
  const dir = temporary("read");
  await build({
    input: "bench/speed/work/read.ts",
    platform: "node",
    external: /^hyparquet/,
    output: { dir, entryFileNames: "read.mjs", chunkFileNames: "[name].mjs" },
  });
  const [path, target] = ["learn", "--target"].map((word) => argv[argv.indexOf(word) + 1]);
  return { argv: [process.execPath, join(dir, "read.mjs"), path, target], prints: new RegExp(`^${rows}$`, "m") };
}

const titleOf = (rows: number): string => `A file of ${rows.toLocaleString("en")} rows and 9 features, whole process`;

export async function file(plan: Plan): Promise<string> {
  const rows = rowsOf(plan);
  const [newton, adaptive] = learnCommands(rows);
  const drifting = [learnCommands(rows, true)[1], wabbitCommand(rows, true)];
  const costs = await race(
    [newton, withFlags(adaptive, "--no-drift"), adaptive, wabbitCommand(rows), ...drifting],
    plan,
  );
  return table(titleOf(rows), HEADER, [
    line("`learn --optimizer newton`", costs[0], costs[3], atMost(0.7), atMost(0.45)),
    line("`learn --no-drift`", costs[1], costs[3]),
    line("`learn`", costs[2], costs[3], atMost(1), atMost(0.7)),
    line(WABBIT, costs[3]),
    line("`learn`, on a drifting stream", costs[4], costs[5], atMost(1), atMost(0.7)),
    line(`${WABBIT}, on that stream`, costs[5]),
  ]);
}

export async function predict(plan: Plan): Promise<string> {
  const rows = rowsOf(plan);
  const [, adaptive] = learnCommands(rows);
  const commands = [...predictCommands(adaptive, wabbitCommand(rows), rows), await readCommand(adaptive, rows)];
  const costs = await raceCommands(commands, Math.min(plan.rounds, 3));
  return table(titleOf(rows), HEADER, [
    line("`predict` to a file", costs[0], costs[1], atMost(1), atMost(0.6)),
    line(`${WABBIT}, predicting to a file`, costs[1]),
    line("Reading alone, on one thread", costs[2]),
  ]);
}

/** Writes rows that are drawn at random from `lines`: the same ones for every list of that length. */
function drawn(name: string, header: string, lines: readonly string[], rows: number): string {
  const path = temporary(name);
  const random = uniform(5);
  const next = (): string => `${lines[Math.floor(random() * lines.length)]}\n`;
  writeFileSync(path, header);
  for (let left = rows; left > 0; left -= 10_000) {
    appendFileSync(path, Array.from({ length: Math.min(left, 10_000) }, next).join(""));
  }
  return path;
}

export async function adult(plan: Plan): Promise<string> {
  if (plan.data === undefined) return "The adult case needs the data folder: pass --data.\n";
  const rows = rowsOf(plan);
  const [header, ...lines] = adultLines(plan.data);
  const names = header.split(",");
  const asWabbit = (csv: string): string => {
    const cells = csv.split(",").map((cell) => cell.trim());
    const features = cells.flatMap((cell, i) => {
      if (names[i] === "income" || cell === "?") return [];
      return `${names[i]}${Number.isNaN(Number(cell)) ? "=" : ":"}${cell}`;
    });
    return `${cells[names.indexOf("income")].startsWith(">") ? 1 : -1} | ${features.join(" ")}`;
  };
  const ours = [...MAIN, "learn", drawn("adult.csv", `${header}\n`, lines, rows), "--target", "income", "--json"];
  const data = drawn("adult.vw", "", lines.map(asWabbit), rows);
  const theirs = [python(), "-m", "vowpalwabbit", "--data", data, "--loss_function", "logistic"];
  const learn = { argv: ours, prints: new RegExp(`"rows":${rows}\\b`) };
  const wabbit = { argv: theirs, prints: new RegExp(`number of examples = ${rows}\\b`) };
  const costs = await race([learn, withFlags(learn, "--no-drift"), wabbit], plan);
  return table(`${rows.toLocaleString("en")} rows drawn from the adult table, with its categories`, HEADER, [
    line("`learn`", costs[0], costs[2], atMost(1.5), atMost(1)),
    line("`learn --no-drift`", costs[1], costs[2]),
    line(WABBIT, costs[2]),
  ]);
}
