import { spawnSync } from "node:child_process";
import type { TableModel } from "../../../src/index.js";
import { classLosses, type Losses, meanLosses, PROBE_ROWS, valueLosses } from "./losses.js";
import { examples, PROBES, type Row, type Target } from "./rows.js";

export const ROWS = 1500;
/** A run's last checkpoint, and the row at which it stopped, having written more predictions than that counts on. */
export const CHECKPOINT = 1100;
export const STOP = 1150;

export interface Run {
  readonly file: string;
  readonly target: Target;
  readonly flags: string;
}

export const RUNS: Readonly<Record<string, Run>> = {
  "run-newton": {
    file: "rows.csv",
    target: "sold",
    flags: "--optimizer newton --lr 1 --eps 1 --categorical town,zip --drop id,note,day --delay 5 --weight weight",
  },
  "run-regression": { file: "rows.csv", target: "amount", flags: "--text note --drop id,weight --delay 5" },
  "run-keyed": { file: "rows.jsonl", target: "size", flags: "--by town --drop id,note,day,weight --delay 3" },
};

/** With those that format 2 added. */
export const ALL_RUNS: Readonly<Record<string, Run>> = {
  ...RUNS,
  "run-binary": { file: "rows.csv", target: "sold", flags: "--drop id,note,weight" },
  "run-boosted": {
    file: "rows.csv",
    target: "sold",
    flags: "--model boosted --drop id,note,day,weight,stamp,fixed --delay 2",
  },
};

function table(file: string, rows: readonly Row[]): string {
  if (file.endsWith(".jsonl")) return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
  const names = ["gauge", ...Object.keys(rows[0]).filter((name) => name !== "gauge")];
  const cell = (row: Row, name: string): string =>
    name === "note" ? `"${row[name] ?? ""}, ok"` : `${row[name] ?? ""}`;
  return `${[names, ...rows.map((row) => names.map((name) => cell(row, name)))].join("\r\n")}\r\n`;
}

const day = (i: number): string => new Date(Date.UTC(2024, 0, 1, 5 * i)).toISOString().slice(0, 16).replace("T", " ");

function records(target: Target, count: number): Row[] {
  return examples(count).map((example, i) => ({
    ...example.x,
    day: day(i),
    weight: example.weight,
    y: example[target],
  }));
}

/** A table model's mean losses on the records from `from` on, none of which it learns. */
export function tableLosses({ target }: Run, model: TableModel, from: number): Losses {
  return meanLosses(
    records(target, from + PROBE_ROWS)
      .slice(from)
      .map(({ y, ...x }) => {
        const { prediction, probabilities, interval } = model.predictOne(x);
        return probabilities
          ? classLosses(probabilities.get(String(y)))
          : valueLosses(Number(y), Number(prediction), interval);
      }),
  );
}

/** One of the two files that take turns at a run's rows. */
export function shard({ file, target }: Run, turn: number): string {
  return table(
    file,
    records(target, ROWS).filter((_, i) => i % 2 === turn),
  );
}

/** A run's input. A `broken` one has a line that stops the run. */
export function input({ file, target }: Run, broken = false): string {
  const lines = table(file, records(target, ROWS)).split("\n");
  if (broken) lines[STOP] = "{,".repeat(30);
  return lines.join("\n");
}

/** Rows for `predict`, in the run's format. */
export function probes({ file }: Run): string {
  const rows = [...PROBES.usual, ...PROBES.wild, ...PROBES.constant, ...PROBES.missing.slice(0, 2), PROBES.unseen[0]];
  const dated = rows.map((x, i) => ({ ...x, rare: x.rare !== false, day: day(CHECKPOINT + 7 * i), weight: 1 }));
  return table(file, dated);
}

export function learnLine({ file, flags }: Run): string {
  return `learn ${file} --target y ${flags} --save model.json --predictions predictions.csv --json`;
}

/** Runs a build's command line in `cwd`, and returns what it prints. */
export function command(build: string, cwd: string, line: string, fails = false): string {
  const result = spawnSync(process.execPath, [`${build}/dist/cli/main.js`, ...line.split(" ")], { cwd });
  if ((result.status !== 0) !== fails) throw new Error(`${line} ended with ${result.status}: ${result.stderr}`);
  return String(result.stdout);
}
