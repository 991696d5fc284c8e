import { constants } from "node:os";
import { basename } from "node:path";
import { InputError } from "../core/errors.js";
import { plural } from "../core/words.js";
import { checkOutputs, STANDARD, writeText } from "../node/files.js";
import { type LearnOptions, type LearnResult, learnFile } from "../node/learn-file.js";
import type { Recorder } from "../race/recorder.js";
import { hasDiverged, metricValues } from "../table/summary.js";
import { remark, remarkOn } from "./print.js";
import { progressBar } from "./progress.js";

export type LearnFlags = LearnOptions & { json?: boolean; report?: string };

/** An abort signal for SIGINT and SIGTERM, which also sets the exit status that a shell expects of them. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"] as const) {
    process.on(name, () => {
      process.exitCode = 128 + constants.signals[name];
      controller.abort();
    });
  }
  return controller.signal;
}

function printResult({ model, interrupted }: LearnResult, { save, predictions, json }: LearnFlags): void {
  if (model.unlabelled > 0) remark(`${plural(model.unlabelled, "row")} had no target, and taught nothing.`);
  if (hasDiverged(model)) remark("The model has diverged. Lower --lr, scale the target, or leave out --optimizer.");
  if (interrupted) remark(save === undefined ? "Interrupted." : `Interrupted. Saved ${save}; add --resume to go on.`);
  const { rows, task, metrics } = model;
  const lines = json
    ? [JSON.stringify({ rows, task, metrics: metricValues(model) })]
    : [plural(rows, "row"), ...metrics.map(String)];
  if (predictions === STANDARD) lines.forEach(remark);
  else console.log(lines.join("\n"));
}

export async function runLearn(file: string, flags: LearnFlags): Promise<void> {
  const { json, report, ...options } = flags;
  const piped = options.predictions === STANDARD;
  if (json && piped) throw new InputError("--json and --predictions - both need standard output. Name a file.");
  if (report === STANDARD) throw new InputError("--report needs the name of a file.");
  checkOutputs([file, options.load, options.save, options.predictions], [report]);
  const reporting = report === undefined ? undefined : await import("../report/index.js");
  let recorder: Recorder | undefined;
  let status = (): string => "";
  let said = 0;
  const bar = await progressBar(() => status(), piped && process.stdout.isTTY);
  const result = await learnFile(file, {
    ...options,
    signal: interruption(),
    onStart(model, table): void {
      recorder = reporting && new reporting.Recorder(model);
      said = table.notes.length;
      table.notes.forEach(remark);
      if (options.resume && model.bookmark) remark(`Resuming after ${plural(model.bookmark.records, "row")}.`);
      status = () => String(model.metrics[0]);
    },
    onProgress: bar?.update,
  }).finally(bar?.stop);
  remarkOn(result.table, said);
  printResult(result, flags);
  if (report === undefined || reporting === undefined || recorder === undefined) return;
  writeText(
    report,
    reporting.renderReport(recorder.results(result.table), file === STANDARD ? "standard input" : basename(file)),
  );
}
