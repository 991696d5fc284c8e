/** Joins a file's rows to those that a saved model has kept open, so that a row which is given again counts once. */
import { InputError } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import type { Table } from "../../io/table.js";
import { MINUTE } from "../../models/forecast/calendar.js";
import type { OpenSteps } from "./open-steps.js";
import { type FileRow, hasValue, rejectFaulty, type SeriesInput } from "./read-series.js";
import type { TimeColumn } from "./time-column.js";

/** What becomes of rows whose series has had rows at their very time: they are further ones, or take those rows' place. */
export const OVERLAPS = ["add", "replace"] as const;
export type Overlap = (typeof OVERLAPS)[number];

/** Rows are taken to be given again if further orders would look so like the kept ones less often than this. */
const UNLIKELY = 1e-6;
/** After so many rows of which no two had one key and time, a row with those of a kept one is that row again. */
const ENOUGH_UNTIED = 50;

/** A series' kept rows at one instant, and the file's. */
interface Meeting {
  readonly key: string;
  readonly instant: number;
  readonly kept: readonly FileRow[];
  readonly given: readonly FileRow[];
}

export interface Joined {
  readonly input: SeriesInput;
  /** How many of the file's rows had the key and time of kept ones, and what was done with them. */
  readonly overlap?: { readonly how: Overlap; readonly rows: number } | undefined;
}

const instantOf = ({ wall, offset = 0 }: FileRow): number => wall - offset * MINUTE;

function byInstant(rows: readonly FileRow[] = []): Map<number, FileRow[]> {
  const groups = new Map<number, FileRow[]>();
  for (const row of rows.filter(hasValue)) groups.get(instantOf(row))?.push(row) ?? groups.set(instantOf(row), [row]);
  return groups;
}

/** All that a row says but its time. */
const contentOf = (key: string, { value, id = "", entries }: FileRow): string =>
  JSON.stringify([key, value, id, entries.map(String).sort()]);

const contentsOf = (key: string, rows: readonly FileRow[]): string[] => rows.map((row) => contentOf(key, row));

function tally(contents: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const content of contents) counts.set(content, (counts.get(content) ?? 0) + 1);
  return counts;
}

/** The file's rows that are each the same as one of the kept rows. */
function twinsIn({ key, kept, given }: Meeting): FileRow[] {
  const counts = tally(contentsOf(key, kept));
  return given.filter((row) => {
    const content = contentOf(key, row);
    const left = counts.get(content) ?? 0;
    counts.set(content, left - 1);
    return left > 0;
  });
}

/** The chance that further orders would repeat all the kept rows of the meetings, going by how common such rows are. */
function chanceOfRepeats(meetings: readonly Meeting[], open: OpenSteps, input: SeriesInput): number {
  const all = [...open.rows, ...input].flatMap(([key, rows]) => contentsOf(key, rows));
  const counts = tally(all);
  let chance = 1;
  for (const meeting of meetings) {
    const [kept, given] = [meeting.kept, meeting.given].map((rows) => contentsOf(meeting.key, rows));
    const places = kept.every((content, i) => content === given[i]) ? 1 : given.length;
    for (const content of kept) chance *= Math.min(1, (places * (counts.get(content) as number)) / all.length);
    chance *= (open.tied + 1) / (open.seen + 1) / (kept.length === given.length ? kept.length + 1 : 1);
  }
  return chance;
}

/** Whether the file plainly gives again every kept row from the first that it meets. */
function isRepeat(meetings: readonly Meeting[], open: OpenSteps, input: SeriesInput): boolean {
  const from = meetings.reduce(
    (least, { instant, given }) => (given.length > 0 ? Math.min(least, instant) : least),
    Infinity,
  );
  const since = meetings.filter(({ instant }) => instant >= from);
  const areAllAgain = since.every((meeting) => twinsIn(meeting).length === meeting.kept.length);
  return areAllAgain && chanceOfRepeats(since, open, input) < UNLIKELY;
}

function doubtOf(row: FileRow, time: TimeColumn): InputError {
  const cause = `The saved model has had a row at ${time.write(row)} that may be this one.`;
  const message = phrase`${cause} If the file has only further rows, use ${setting("overlap", "add")}. If it gives all the rows of that time again, use ${setting("overlap", "replace")}.`;
  return new InputError(message, { code: "repeated-time", place: { field: time.name } });
}

/** Counts the file's rows and their ties, and sets each series' kept rows beside them. */
function meet(open: OpenSteps, input: SeriesInput): Meeting[] {
  return [...new Set([...open.rows.keys(), ...input.keys()])].flatMap((key) => {
    const given = byInstant(input.get(key));
    for (const { length } of given.values()) {
      open.seen += length;
      open.tied += length - 1;
    }
    return [...byInstant(open.rows.get(key))].map(([instant, kept]) => ({
      key,
      instant,
      kept,
      given: given.get(instant) ?? [],
    }));
  });
}

/** Rows that may be new or given again are bad rows, unless the user has `said` which. A plain repeat needs no word. */
export function joined(
  open: OpenSteps,
  input: SeriesInput,
  said: Overlap | undefined,
  table: Table,
  time: TimeColumn,
): Joined {
  const meetings = meet(open, input);
  const met = meetings.filter(({ given }) => given.length > 0);
  const areTimesUnique = open.tied === 0 && open.seen >= ENOUGH_UNTIED;
  const how =
    met.length > 0 && isRepeat(meetings, open, input) ? "replace" : (said ?? (areTimesUnique ? "replace" : undefined));
  const doubtful = new Set(how ? [] : met.flatMap((meeting) => (open.tied > 0 ? twinsIn(meeting) : meeting.given)));
  const taken = new Map(input);
  if (doubtful.size > 0) rejectFaulty(table, taken, (row) => (doubtful.has(row) ? doubtOf(row, time) : undefined));
  const replaced = new Set(how === "replace" ? met.flatMap(({ kept }) => kept) : []);
  const all = new Map([...open.rows].map(([key, rows]) => [key, rows.filter((row) => !replaced.has(row))]));
  for (const [key, rows] of taken) all.set(key, [...(all.get(key) ?? []), ...rows]);
  const rows = met.reduce((sum, { given }) => sum + given.length, 0) - doubtful.size;
  return { input: all, overlap: rows > 0 ? { how: how ?? "add", rows } : undefined };
}
