/** Joins a file's rows to those that a saved model has kept open, so that a row which is given again counts once. */
import { InputError } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";
import type { Table } from "../../io/table.js";
import { MINUTE } from "../../models/forecast/calendar.js";
import { groups } from "../../models/forecast/groups.js";
import { type FileRow, hasValue, type SeriesInput } from "./read-series.js";
import type { TableForecaster } from "./table-forecaster.js";

/** What becomes of rows whose series has had rows at their very time: they are further ones, or take those rows' place. */
export const OVERLAPS = ["add", "replace"] as const;
export type Overlap = (typeof OVERLAPS)[number];

/** Kept rows of a series, and the file's that have the same instant or the same ID. */
interface Meeting {
  readonly kept: readonly FileRow[];
  readonly given: readonly FileRow[];
}

export interface Joined {
  readonly input: SeriesInput;
  /** How many of the file's rows met kept ones, what was done with them, and how many kept ones made way. */
  readonly overlap?: { readonly how: Overlap; readonly rows: number; readonly replaced: number } | undefined;
}

export interface Joining {
  /** What the user has said. */
  readonly overlap: Overlap | undefined;
  /** Whether the file also had rows in closed steps, as an export that overlaps the last one has. */
  readonly reachesBack: boolean;
  readonly table: Table;
}

const instantOf = ({ wall, offset = 0 }: FileRow): number => wall - offset * MINUTE;

/** A meeting for each mark that a series' kept rows have. */
function meet<Mark>(open: SeriesInput, input: SeriesInput, markOf: (row: FileRow) => Mark | undefined): Meeting[] {
  return [...open].flatMap(([key, rows]) => {
    const given = groups(input.get(key) ?? [], markOf);
    return [...groups(rows, markOf)].map(([mark, kept]) => ({ kept, given: given.get(mark) ?? [] }));
  });
}

const isMet = ({ kept, given }: Meeting): boolean => kept.length > 0 && given.length > 0;
const rowsOf = ({ kept, given }: Meeting): FileRow[] => [...kept, ...given];
const haveIds = (meeting: Meeting): boolean => rowsOf(meeting).every(({ id }) => id !== undefined);

/** Whether each kept row has one of its own among the file's that says the same. */
function areAllAgain({ kept, given }: Meeting): boolean {
  const contentOf = ({ value, entries }: FileRow): string => JSON.stringify([value, entries.map(String).sort()]);
  const again = groups(given, contentOf);
  return [...groups(kept, contentOf)].every(([content, { length }]) => length <= (again.get(content)?.length ?? 0));
}

/**
 * Whether the file gives again every kept row from the first instant that it meets. The parts of an export that was cut
 * share one instant at most, so a repeat must show at more than one.
 */
function isRepeat(atTimes: readonly Meeting[], rest: (meeting: Meeting) => Meeting, reachesBack: boolean): boolean {
  const instants = new Set(atTimes.filter(isMet).map(({ kept }) => instantOf(kept[0])));
  const from = [...instants].reduce((least, instant) => Math.min(least, instant), Number.POSITIVE_INFINITY);
  const since = atTimes.filter(({ kept }) => instantOf(kept[0]) >= from);
  return (reachesBack || instants.size > 1) && since.map(rest).every(areAllAgain);
}

/** Ends the run even if bad rows are to be skipped, as that would lose the further orders among these. */
function refuseFirst(doubtful: readonly Meeting[], { time }: TableForecaster, { table, overlap }: Joining): never {
  const lineOf = ({ given }: Meeting): number => given[0].line;
  const first = doubtful.reduce((least, meeting) => (lineOf(meeting) < lineOf(least) ? meeting : least));
  const cause = `The saved model has had a row at ${time.write(first.kept[0])} that may be this one.`;
  const remedy =
    overlap === undefined
      ? phrase`If it gives all the rows of that time again, use ${setting("overlap", "replace")}.`
      : "Otherwise give all the orders of that time again by their old IDs, with a target of 0 for any whose ID has changed.";
  const message = phrase`${cause} If the file has only further rows, use ${setting("overlap", "add")}. ${remedy}`;
  return table.refuseAt(new InputError(message, { code: "repeated-time", place: { field: time.name } }), lineOf(first));
}

/** The meetings in which the file's rows are the kept ones. Unless the user has said so, any doubt refuses the file. */
function repeats(byId: Meeting[], atTimes: Meeting[], model: TableForecaster, joining: Joining): Meeting[] {
  const matched = new Set(byId.flatMap(rowsOf));
  const rest = ({ kept, given }: Meeting): Meeting => ({
    kept: kept.filter((row) => !matched.has(row)),
    given: given.filter((row) => !matched.has(row)),
  });
  // A new hash of several IDs may be an old order with one of them corrected.
  const areFurther = (meeting: Meeting): boolean => model.withheld.ids?.length === 1 && haveIds(meeting);
  const doubtful = atTimes.map(rest).filter((meeting) => isMet(meeting) && !areFurther(meeting));
  if (joining.overlap === undefined) {
    // At another time, the ID may be that of a customer who has come back.
    const moved = byId.filter(({ kept, given }) => kept.length > 1 || instantOf(kept[0]) !== instantOf(given[0]));
    if (moved.length > 0) refuseFirst(moved, model, joining);
    if (doubtful.length > 0 && !isRepeat(atTimes, rest, joining.reachesBack)) refuseFirst(doubtful, model, joining);
  }
  // A new ID may as well be a further order, so it must not delete one that the file does not speak of.
  const unspoken = doubtful.filter(haveIds);
  if (joining.overlap === "replace" && unspoken.length > 0) refuseFirst(unspoken, model, joining);
  return [...byId, ...doubtful];
}

export function joined(model: TableForecaster, input: SeriesInput, joining: Joining): Joined {
  const open = model.open.rows;
  const byId = meet(open, input, ({ id }) => id).filter(isMet);
  const atTimes = meet(open, input, (row) => (hasValue(row) ? instantOf(row) : undefined));
  const met = repeats(byId, atTimes, model, joining);
  const how = joining.overlap ?? "replace";
  const replaced = new Set(how === "replace" ? met.flatMap(({ kept }) => kept) : []);
  const all = new Map([...open].map(([key, rows]) => [key, rows.filter((row) => !replaced.has(row))]));
  for (const [key, rows] of input) all.set(key, [...(all.get(key) ?? []), ...rows]);
  const rows = new Set(met.flatMap(({ given }) => given)).size;
  return { input: all, overlap: rows > 0 ? { how, rows, replaced: replaced.size } : undefined };
}
