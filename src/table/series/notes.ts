/** What a user should know of how a table's series were learned. */
import { type Note, type Phrase, phrase, setting } from "../../core/phrase.js";
import { plural } from "../../core/words.js";
import { list } from "../../io/problems.js";
import { groups } from "../../models/forecast/groups.js";
import { type Aggregator, addsUp } from "./aggregate.js";
import type { Joined } from "./overlap.js";
import { columnsAhead, type SeriesInput } from "./read-series.js";
import type { Projections } from "./results.js";
import type { Sum } from "./sum.js";
import type { TableForecaster } from "./table-forecaster.js";

/** What learning the series has shown. */
export interface Findings {
  passedOver: number;
  /** Whether some series' rows of the future do not reach to the horizon. */
  isShort: boolean;
  isUnsorted: boolean;
  /** The other columns that a model has room for, and those that the latest rows have. */
  readonly used: Set<string>;
  readonly offered: Set<string>;
  readonly aggregator?: Aggregator | undefined;
  readonly overlap?: Joined["overlap"];
  /** Set if the sum is to be written. */
  readonly sum?: Sum | undefined;
}

const noteIf = (holds: boolean, code: string, words: Phrase): Note[] => (holds ? [{ code, phrase: words }] : []);

/** From 1982 to 2064, as a spreadsheet counts days. */
const isSerialDay = (time: number): boolean => time > 30_000 && time < 60_000;

function columnNotes(
  { options, time, aggregate, counted, withheld }: TableForecaster,
  input: SeriesInput,
  { used, offered, isShort }: Findings,
): Note[] {
  const { knownAhead = [] } = options;
  const lingering = withheld.columns.filter((name) => used.has(name));
  const soFar = [...used].filter((name) => !knownAhead.includes(name) && !lingering.includes(name));
  const remains = `The saved model may still hold values of ${list(lingering)} that it learned before. To be rid of them, learn all the rows anew.`;
  const late = columnsAhead(input, addsUp(aggregate)).filter((name) => !knownAhead.includes(name));
  const crowdedOut = [...offered].filter((name) => !used.has(name));
  const usual = "Where the last rows do not reach to the horizon, those columns are taken to be as usual.";
  const unused = `The future values of ${list(late)} are not used: the model was not begun with them known ahead.`;
  const noRoom = phrase`There was no room for ${list(crowdedOut)}. Leave others out with ${setting("drop")}.`;
  const areSerial = !time.isDate && [...input.values()].some((rows) => isSerialDay(rows[0].wall));
  const serial = "The times are read as plain numbers. If they are a spreadsheet's dates, save them as dates.";
  const countsAll = aggregate === "count" && counted === undefined;
  const allCounted = phrase`Every row was counted. If some only give future values, begin with a ${setting("target")} that those leave blank.`;
  return [
    noteIf(areSerial, "serial-days", [serial]),
    noteIf(soFar.length > 0, "known-so-far", [`Known only so far: ${list(soFar)}.`]),
    noteIf(countsAll && soFar.length > 0, "all-counted", allCounted),
    noteIf(knownAhead.length > 0, "known-ahead", [`Known ahead: ${list(knownAhead)}.`]),
    noteIf(knownAhead.length > 0 && isShort, "short-future", [usual]),
    noteIf(late.length > 0, "not-known-ahead", [unused]),
    noteIf(lingering.length > 0, "learned-before", [remains]),
    noteIf(crowdedOut.length > 0, "too-many-columns", noRoom),
  ].flat();
}

/** The keys that differ from another only in case, spaces or punctuation, as a slip of the hand would. */
function lookAlikes(keys: readonly string[]): string[] {
  const byLetters = groups(keys, (key) =>
    key
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[\s\p{P}\p{C}](?!\d)/gu, ""),
  );
  return [...byLetters.values()].filter(({ length }) => length > 1).flat();
}

function rowNotes(
  { time, schema }: TableForecaster,
  { series }: Projections,
  { passedOver, isUnsorted, aggregator }: Findings,
): Note[] {
  const empty = [...series].filter(([, { steps }]) => steps.length === 0).map(([key]) => key);
  const alike = lookAlikes([...series.keys()]);
  const sameStep = phrase`Passed over ${plural(passedOver, "row")} in the same step as the row before. If the step is wrong, set ${setting("step")}. To add such rows up, use ${setting("aggregate", "sum")}.`;
  const written = (walls: readonly number[] = []): string[] =>
    walls.map((wall) => time.write({ wall, offset: undefined }));
  const [partial, silence] = [written(aggregator?.partial), written(aggregator?.silence)];
  const parts = partial.join(" and of ");
  const zeros = `The file has no row between ${silence.join(" and ")}, so those steps count as 0. Check both dates.`;
  const blanks = aggregator?.blankSteps ?? 0;
  const blank = `Took ${plural(blanks, "step")} with only blank values as missing. Where nothing was sold, write 0.`;
  const none = schema.by === undefined ? "yet" : `for ${list(empty)}, which had no value`;
  return [
    noteIf(alike.length > 0, "similar-keys", [`The keys ${list(alike)} look alike, but each is a series of its own.`]),
    noteIf(isUnsorted, "sorted", ["The rows did not stand oldest first, and were sorted by time."]),
    noteIf(passedOver > 0, "same-step", sameStep),
    noteIf(partial.length > 0, "partial-step", [`Left out the step of ${parts}, of which the file has only a part.`]),
    noteIf(silence.length > 0, "long-silence", [zeros]),
    noteIf(empty.length > 0, "no-values", [`There is no forecast ${none}.`]),
    noteIf(blanks > 0, "blank-steps", [blank]),
  ].flat();
}

export function withheldNotes(columns: ReadonlySet<string>): Note[] {
  const words = phrase`Not learned or saved, as they look like IDs or free text: ${list([...columns])}. To learn one, name it with ${setting("categorical")} or ${setting("numeric")}.`;
  return noteIf(columns.size > 0, "withheld-columns", words);
}

function overlapNotes({ overlap }: Findings): Note[] {
  if (overlap === undefined) return [];
  const rows = `The saved model has had rows with the time or ID of ${plural(overlap.rows, "row")} in this file.`;
  const replaced = `${rows} The file's took the place of ${plural(overlap.replaced, "saved row")}.`;
  if (overlap.how === "replace") return [{ code: "rows-replaced", phrase: [replaced] }];
  const added = phrase`${rows} The file's were added. If they correct the others, use ${setting("overlap", "replace")}.`;
  return [{ code: "rows-added", phrase: added }];
}

function sumNotes(sum: Sum | undefined): Note[] {
  if (sum === undefined) return [];
  if (!sum.hasOneStep) return [{ code: "no-sum", phrase: ["There is no sum over all series, as their steps differ."] }];
  const early = `Series that end before the others count in the sum only as far as their forecasts reach. There are ${sum.endedEarly}.`;
  return noteIf(sum.endedEarly > 0, "uneven-ends", [early]);
}

export function seriesNotes(
  model: TableForecaster,
  input: SeriesInput,
  projections: Projections,
  findings: Findings,
): Note[] {
  return [
    ...columnNotes(model, input, findings),
    ...rowNotes(model, projections, findings),
    ...overlapNotes(findings),
    ...sumNotes(findings.sum),
  ];
}
