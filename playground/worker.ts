/** Reads the data and runs one race. */

import { quote, word } from "../src/core/errors.js";
import { type Phrase, phrase, setting } from "../src/core/phrase.js";
import { InputError, save } from "../src/index.js";
import { openTable, type Table, type TableOptions } from "../src/io/index.js";
import { revisedTask } from "../src/io/infer/revision.js";
import { byThisSchema, type Reopen } from "../src/io/reopen.js";
import { Race, type Results } from "../src/report/index.js";
import { placeOf } from "../src/report/page/palette.js";
import { isBaseline } from "../src/report/wording.js";
import { reasonToShuffle } from "../src/table/row-order.js";
import { shuffled } from "../src/table/shuffle.js";
import { asControl, fitted } from "./controls.js";
import type { News, Offer, Order, Settings } from "./messages.js";
import { sampleFile } from "./samples.js";

/** How long it learns before it tells the page and listens for orders. */
const SLICE_MS = 150;
/** A paced race shows a frame each time its rows have grown by this factor, for its first seconds. */
const FRAME_GROWTH = 1.05;
const FRAME_MS = 30;
const PACED_MS = 4000;
/** It learns for at least this many times as long as the last results took to gather. */
const LEARNING_SHARE = 5;
/** Each column that is set aside costs another reading of the first rows. */
const MOST_SET_ASIDE = 20;

let race: Race | undefined;
let stopped = false;
/** The last column, if the user named no target. */
let guess: string | undefined;

function tell(news: News): void {
  postMessage(news);
}

function worded(message: Phrase): string {
  // In a sentence, quotes set a control's name apart.
  return word(message, (named) => (message.length > 1 ? `“${asControl(named)}”` : asControl(named)));
}

/** The names of a file's columns. Those that cannot be read are set aside, so that the controls can still offer them. */
async function columnsOf(file: File, reading: TableOptions, drop: readonly string[] = []): Promise<string[]> {
  try {
    const options = { ...fitted(reading, []), task: undefined, positive: undefined, drop, name: file.name };
    const probe = await openTable(file, options);
    probe.close();
    // LIBSVM has a target of its own.
    const { target, columns } = probe.schema;
    return target === undefined ? columns.map(({ name }) => name) : [target];
  } catch (error) {
    const field = error instanceof InputError ? error.place.field : undefined;
    if (field === undefined || drop.includes(field) || drop.length === MOST_SET_ASIDE) throw error;
    return columnsOf(file, reading, [...drop, field]);
  }
}

/** Tells the page the file's columns, and opens it with the options that fit them. */
async function open(file: File, reading: TableOptions): Promise<Table> {
  const names = await columnsOf(file, reading);
  const options = fitted(reading, names);
  const target = options.target ?? names[names.length - 1];
  if (options.target === undefined && names.length > 1) guess = target;
  tell({ kind: "columns", names, target });
  return openTable(file, { ...options, target, name: file.name });
}

function reopener(file: File, reading: TableOptions): Reopen {
  return (schema) => openTable(file, { ...byThisSchema(fitted(reading, []), schema), name: file.name });
}

/** Every learner that uses the features, in an order that does not change with the ranking. */
function offersOf({ learners, task }: Results, saveable: ReadonlyMap<string, unknown>): Offer[] {
  const unsaveable = task === "multiclass" ? "saves two classes at most" : "cannot save text or IDs";
  return learners
    .filter((learner) => !isBaseline(learner))
    .sort((a, b) => placeOf(a.name) - placeOf(b.name))
    .map(({ name, status }) => ({
      name,
      obstacle: status !== "ok" ? status : saveable.has(name) ? undefined : unsaveable,
    }));
}

/** What to say of an error. A browser reads a file only as it was when chosen, and has vague words for that. */
async function explained(error: unknown, file: File): Promise<Phrase> {
  try {
    await file.slice(0, 1).arrayBuffer();
  } catch {
    return [`${file.name} has changed or moved since it was chosen. Drop it again.`];
  }
  return error instanceof InputError ? error.phrase : [(error as Error).message];
}

async function learn(table: Table, current: Race, paced: boolean, show: () => void): Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  const pacedEnd = paced ? performance.now() + PACED_MS : 0;
  let frameRows = 20;
  for await (const batch of table.batches()) {
    while (!stopped && batch.next()) {
      current.learn(batch);
      const now = performance.now();
      const isFrame = now < pacedEnd && current.rows >= frameRows;
      if (!isFrame && now < sliceEnd) continue;
      show();
      const slice = Math.max(SLICE_MS, LEARNING_SHARE * (performance.now() - now));
      await new Promise((resolve) => setTimeout(resolve, isFrame ? FRAME_MS : 0));
      frameRows = current.rows * FRAME_GROWTH + 5;
      sliceEnd = performance.now() + slice;
    }
    if (stopped) break;
  }
}

async function run(file: File, { reading, racing, shuffle, paced }: Settings): Promise<void> {
  const opened = await open(file, reading);
  const remedy = phrase`untick ${setting("shuffle")}`;
  const reason = shuffle === undefined ? await reasonToShuffle(opened, reopener(file, reading), remedy) : undefined;
  if (reason) tell({ kind: "sorted" });
  const table = shuffle || reason ? await shuffled(opened, { reason }) : opened;
  const current = new Race(table, racing);
  race = current;
  const cutShort: string[] = [];
  const show = (interim: boolean): void => {
    const found = current.results({
      words: worded,
      settings: { shuffle: shuffle || undefined },
      interim,
      quotesRows: true,
    });
    const results = {
      ...found,
      notes: [...found.notes, ...cutShort],
      caveats: [...cutShort.slice(0, 1), ...found.caveats],
    };
    tell({ kind: "results", results, progress: table.share ?? 0, offers: offersOf(results, current.models) });
  };
  try {
    await learn(table, current, paced, () => show(true));
    if (stopped) cutShort.push("The race was stopped, and the rest of the file was not read.");
  } catch (error) {
    cutShort.push(
      "An error ended the race, and the rest of the file was not read.",
      worded(await explained(error, file)),
    );
    throw error;
  } finally {
    // After a bad row too, so that the page shows the very models that it offers for download.
    current.finish();
    if (current.rows > 0) show(false);
  }
  if (current.rows === 0) {
    throw new InputError(`${file.name} has no good row with a value for the target.`, { code: "empty-target" });
  }
  tell({ kind: "ended", rows: current.rows, complete: !stopped });
}

/** The settings with the task that the whole target shows, if `error` comes of its first rows looking binary. */
async function revised(error: unknown, file: File, settings: Settings): Promise<Settings> {
  if (!(error instanceof InputError)) throw error;
  const first = await open(file, settings.reading);
  first.close();
  const task = await revisedTask(error, first.schema, settings.reading, reopener(file, settings.reading));
  if (task === undefined) throw error;
  return { ...settings, reading: { ...settings.reading, task } };
}

function faultsTheGuess(error: unknown): boolean {
  if (guess === undefined || !(error instanceof InputError)) return false;
  return (
    error.code === "too-many-classes" ||
    error.code === "empty-target" ||
    (race === undefined && error.place.field === guess)
  );
}

async function start(settings: Settings): Promise<void> {
  const { source } = settings;
  const file = source instanceof File ? source : sampleFile(source);
  try {
    await run(file, settings).catch(async (error) => run(file, await revised(error, file, settings)));
  } catch (error) {
    const reason = await explained(error, file);
    if (!faultsTheGuess(error)) return tell({ kind: "failed", phrase: reason });
    const question = phrase`Which column should be predicted? Choose it as the ${setting("target")}.`;
    tell({ kind: "no-target", phrase: phrase`${question}\n\nThe last, ${quote(guess)}, was tried: ${reason}` });
  }
}

function download(learner: string): void {
  try {
    const model = race?.models.get(learner);
    if (model) tell({ kind: "saved", text: save(model.freeze()) });
  } catch (error) {
    tell({ kind: "failed", phrase: [(error as Error).message] });
  }
}

addEventListener("message", async ({ data: order }: MessageEvent<Order>) => {
  if (order.kind === "start") await start(order.settings);
  if (order.kind === "stop") stopped = true;
  if (order.kind === "save") download(order.learner);
});
