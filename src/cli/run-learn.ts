import { basename } from "node:path";
import { InputError } from "../core/errors.js";
import { plural } from "../core/words.js";
import { checkNamed, checkOutputs, STANDARD, writeText } from "../node/files.js";
import { type LearnOptions, type LearnResult, learnFile } from "../node/learn-file.js";
import type { Recorder } from "../race/recorder.js";
import { caveats } from "../table/caveats.js";
import { metricValues } from "../table/summary.js";
import { remark, remarkOn } from "./print.js";
import { progressBar } from "./progress.js";
import { scoreLines } from "./score-lines.js";
import { interruption } from "./signals.js";
import { worded } from "./wording.js";

export type LearnFlags = LearnOptions & { json?: boolean; report?: string };

function printResult({ model, interrupted }: LearnResult, { save, saveFrozen, predictions, json }: LearnFlags): void {
  if (model.unlabelled > 0) remark(`${plural(model.unlabelled, "row")} had no target, and taught nothing.`);
  const { rows, task } = model;
  const notes = caveats(model);
  const asJson = (): string => {
    const warnings = notes.map((note) => ({ code: note.code, message: worded(note) }));
    return JSON.stringify({ rows, task, metrics: metricValues(model), ...model.outlook(), caveats: warnings });
  };
  const lines = json ? [asJson()] : [plural(rows, "row"), ...scoreLines(model)];
  if (predictions === STANDARD) for (const line of lines) remark(line);
  else console.log(lines.join("\n"));
  for (const note of notes) remark(note);
  if (save !== undefined && model.settings.model === "boosted") {
    remark(`${save} holds a window of your rows, to go on learning from. --save-frozen saves a model that holds none.`);
  }
  if (interrupted) remark(save === undefined ? "Interrupted." : `Interrupted. Saved ${save}; add --resume to go on.`);
  if (interrupted && saveFrozen !== undefined) remark(`${saveFrozen} was not written, as the input had not ended.`);
}

export async function runLearn(file: string, flags: LearnFlags): Promise<void> {
  const { json, report, ...options } = flags;
  const piped = options.predictions === STANDARD;
  if (json && piped) throw new InputError("--json and --predictions - both need standard output. Name a file.");
  checkNamed({ report });
  checkOutputs([file, options.load, options.save, options.saveFrozen, options.predictions], [report]);
  const reporting = report === undefined ? undefined : await import("../report/index.js");
  let recorder: Recorder | undefined;
  let status = (): string => "";
  let said = 0;
  const bar = await progressBar(() => status(), piped && process.stdout.isTTY);
  const signal = interruption();
  const result = await learnFile(file, {
    ...options,
    signal,
    onStart(model, table): void {
      recorder = reporting && new reporting.Recorder(model);
      said = table.codedNotes.length;
      table.codedNotes.forEach(remark);
      if (options.resume && model.bookmark) remark(`Resuming after ${plural(model.bookmark.records, "row")}.`);
      status = () => String(model.metrics[0]);
    },
    onRestart: remark,
    onChange: ({ message }) => remark(message),
    onProgress: bar?.update,
  }).finally(bar?.stop);
  remarkOn(result.table, said);
  printResult(result, flags);
  if (report !== undefined && reporting !== undefined && recorder !== undefined) {
    const { shuffle, seed } = options;
    const title = file === STANDARD ? "standard input" : basename(file);
    writeText(
      report,
      reporting.renderReport(recorder.results(result.table, { words: worded, settings: { shuffle, seed } }), title),
    );
  }
  // A write that a stalled reader never takes would keep the process alive.
  if (signal.aborted && process.stdout.writableLength > 0) process.exit();
}
