import { basename } from "node:path";
import { InputError, quote } from "../core/errors.js";
import { phrase, setting } from "../core/phrase.js";
import { plural } from "../core/words.js";
import { phishing } from "../datasets/index.js";
import { openTable } from "../io/open.js";
import type { Table } from "../io/table.js";
import { checkOutputs, STANDARD, writeText } from "../node/files.js";
import { type InputOptions, LearningInput } from "../node/learning-input.js";
import type { OpenedTable, ReadOptions } from "../node/reading.js";
import { Race, type RaceOptions, type Results, renderReport } from "../report/index.js";
import {
  failures,
  lossName,
  marginName,
  metricCells,
  outlookCells,
  shownMetrics,
  standing,
  verdict,
} from "../report/wording.js";
import { conflict } from "../table/settings.js";
import { shuffled } from "../table/shuffle.js";
import { aligned, remark, remarkOn } from "./print.js";
import { progressBar } from "./progress.js";
import { interruption } from "./signals.js";
import { worded } from "./wording.js";

export type CompareFlags = ReadOptions & InputOptions & RaceOptions & { json?: boolean; report?: string };

async function openPhishing({ shuffle, seed, ...options }: ReadOptions & InputOptions): Promise<OpenedTable> {
  remark('No file was named, so this is the built-in Phishing data. Name "-" for standard input.');
  const lines = phishing().map(([x, y]) => `${JSON.stringify({ ...x, is_phishing: y })}\n`);
  const table = await openTable(lines, { target: "is_phishing", ...options, name: "Phishing" });
  return { table: shuffle ? await shuffled(table, { seed }) : table, share: () => undefined };
}

function asText(results: Results): string {
  const { learners, rows, recentRows = 0, caveats } = results;
  const [loss, ...others] = shownMetrics(results);
  const table = aligned(
    [
      ["", "Learner", loss, "Frozen", "Latest", ...others, marginName(results)],
      ...learners.map((learner, place) => {
        const [live, ...rest] = metricCells(results, learner);
        const rank = learner.status === "ok" ? String(place + 1) : "–";
        return [rank, learner.name, live, ...outlookCells(learner), ...rest, standing(results, learner)];
      }),
    ],
    2,
  );
  const terms = `Frozen is the ${lossName(results)} to expect from predict, and Latest that of the last ${plural(recentRows, "row")}.`;
  const problems = failures(results).map((parts) => parts.join(" "));
  return [...table, "", `${plural(rows, "row")}. ${verdict(results)}`, terms, ...problems, ...caveats].join("\n");
}

function asJson({ rows, recentRows, task, learners, caveats }: Results): string {
  const ranking = learners.map(({ name, status, problem, rows, metrics, expectedLoss, recentLoss }) => {
    const values = Object.fromEntries(metrics.map((one) => [one.name, one.value]));
    return { name, status, problem, rows, metrics: values, expectedLoss, recentLoss };
  });
  return JSON.stringify({ rows, task, learners: ranking, caveats, recentRows });
}

export async function runCompare(file: string | undefined, flags: CompareFlags): Promise<void> {
  const { json, report, lr, eps, forgetting, delay, drift, maxClasses, ...reading } = flags;
  const { shuffle, seed } = reading;
  if (seed !== undefined && !shuffle) throw conflict(phrase`${setting("seed")} needs ${setting("shuffle")}.`);
  if (report === STANDARD || report === "") throw new InputError("--report needs the name of a file.");
  checkOutputs([file], [report]);
  const input = file === undefined ? undefined : new LearningInput(file, reading);
  const bar = await progressBar(() => "");
  let stop: AbortSignal | undefined;
  const attempt = async (): Promise<[Table, Results, said: number]> => {
    const { table, share } = await (input?.open({ delay }) ?? openPhishing(reading));
    const said = table.codedNotes.length;
    try {
      const race = new Race(table, { lr, eps, forgetting, delay, drift, maxClasses });
      // A long race is often decided early, so a signal ends the input and ranks the rows so far.
      stop ??= interruption("once");
      stop.onabort = () => table.close();
      table.codedNotes.forEach(remark);
      await race.learnAll(async () => {
        bar?.update({ rows: race.rows, share: share() });
        if (!stop?.aborted) await input?.review();
      });
      if (!stop.aborted) await input?.review();
      return [table, race.results({ words: worded, settings: { shuffle, seed } }), said];
    } finally {
      table.close();
    }
  };
  const [table, results, said] = await (input?.read(attempt, remark) ?? attempt()).finally(bar?.stop);
  remarkOn(table, said);
  if (table.unlabelled > 0) remark(`${plural(table.unlabelled, "row")} had no target, and taught nothing.`);
  if (results.rows === 0) {
    throw new InputError(
      `There is nothing to compare: no good row has a value for the target ${quote(results.target)}.`,
    );
  }
  if (report !== undefined) {
    writeText(report, renderReport(results, file === STANDARD ? "Standard input" : basename(file ?? "Phishing")));
  }
  console.log(json ? asJson(results) : asText(results));
}
