/** What a user should know of how a table's series were learned. */
import { type Note, type Phrase, phrase, setting } from "../../core/phrase.js";
import { plural } from "../../core/words.js";
import { list } from "../../io/problems.js";
import type { Outcome } from "./one-series.js";
import { columnsAhead, type SeriesInput } from "./read-series.js";
import type { Forecasts } from "./results.js";
import type { TableForecaster } from "./table-forecaster.js";

const noteIf = (holds: boolean, code: string, words: Phrase): Note[] => (holds ? [{ code, phrase: words }] : []);

/** From 1982 to 2064, as a spreadsheet counts days. */
const isSerialDay = (time: number): boolean => time > 30_000 && time < 60_000;

export function columnNotes({ options, series, time }: TableForecaster, input: SeriesInput): Note[] {
  const { knownAhead = [], horizon } = options;
  const used = new Set([...series.values()].flatMap(({ forecaster }) => forecaster.columnNames));
  const soFar = [...used].filter((name) => !knownAhead.includes(name));
  const late = columnsAhead(input.values()).filter((name) => !knownAhead.includes(name));
  const latest = [...input.values()].flatMap(({ rows, past }) => rows[past - 1]?.entries ?? []);
  const crowdedOut = [...new Set(latest.map(([name]) => name))].filter((name) => !used.has(name));
  const isShort = [...series.keys()].some((key) => {
    const { rows = [], past = 0 } = input.get(key) ?? {};
    return rows.length - past < horizon;
  });
  const usual = "Where the last rows do not reach to the horizon, those columns are taken to be as usual.";
  const unused = `The future values of ${list(late)} are not used: the model was not begun with them known ahead.`;
  const noRoom = phrase`There was no room for ${list(crowdedOut)}. Leave others out with ${setting("drop")}.`;
  const areSerial = !time.isDate && [...input.values()].some(({ rows }) => isSerialDay(rows[0].wall));
  const serial = "The times are read as plain numbers. If they are a spreadsheet's dates, save them as dates.";
  return [
    noteIf(areSerial, "serial-days", [serial]),
    noteIf(soFar.length > 0, "known-so-far", [`Known only so far: ${list(soFar)}.`]),
    noteIf(knownAhead.length > 0, "known-ahead", [`Known ahead: ${list(knownAhead)}.`]),
    noteIf(knownAhead.length > 0 && isShort, "short-future", [usual]),
    noteIf(late.length > 0, "not-known-ahead", [unused]),
    noteIf(crowdedOut.length > 0, "too-many-columns", noRoom),
  ].flat();
}

/** The keys that differ from another only in case, spaces or punctuation, as a slip of the hand would. */
function lookAlikes(keys: readonly string[]): string[] {
  const byLetters = new Map<string, string[]>();
  for (const key of keys) {
    const letters = key
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[\s\p{P}\p{C}](?!\d)/gu, "");
    byLetters.set(letters, [...(byLetters.get(letters) ?? []), key]);
  }
  return [...byLetters.values()].filter(({ length }) => length > 1).flat();
}

export function rowNotes(input: SeriesInput, forecasts: Forecasts, counts: ReadonlyMap<Outcome, number>): Note[] {
  const passedOver = (outcome: Outcome, why: Phrase): Note[] =>
    noteIf(counts.has(outcome), outcome, phrase`Passed over ${plural(counts.get(outcome) ?? 0, "row")} ${why}`);
  const isReversed = [...input.values()].some((series) => series.isReversed);
  const empty = [...input.keys()].filter((key) => !forecasts.get(key)?.length);
  const alike = lookAlikes([...forecasts.keys()]);
  return [
    noteIf(alike.length > 0, "similar-keys", [`The keys ${list(alike)} look alike, but each is a series of its own.`]),
    noteIf(isReversed, "newest-first", ["The rows stand newest first, and were learned oldest first."]),
    passedOver("clock-change", ["of an hour that the clock repeats in autumn."]),
    passedOver("same-step", phrase`in the same step as the row before. If the step is wrong, set ${setting("step")}.`),
    noteIf(empty.length > 0, "no-values", [`There is no forecast for ${list(empty)}, which had no value.`]),
  ].flat();
}
