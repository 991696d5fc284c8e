/** Users' text and the library's messages, as they stand in results. */
import { type InputError, printable, quote } from "../core/errors.js";
import { type Phrase, type Setting, setting } from "../core/phrase.js";
import { plural } from "../core/words.js";
import type { Schema } from "../io/schema.js";
import type { Table } from "../io/table.js";

/** Turns a phrase into text. Each front end names the settings in it its own way. */
export type Wording = (phrase: Phrase) => string;

type RunSettings = Readonly<Record<string, Setting["value"]>>;

/** How one of our own front ends wants its results. */
export interface Presentation {
  readonly words: Wording;
  /** Settings of the run that no model was given. */
  readonly settings?: RunSettings;
  /** For a frame of a race in progress, which does without the costly curves of the trees. */
  readonly interim?: boolean;
  /** For results that stay on the user's screen. A report is passed around, so it gives only the places of bad rows. */
  readonly quotesRows?: boolean;
}

const MOST_NOTES = 40;
const LONGEST_NAME = 100;

export function shortened(name: string): string {
  return printable(name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}…` : name);
}

/** The column of text in which a feature is a word. Models call such a feature "field:word". */
export function textFieldOf(feature: string, { columns }: Schema): string | undefined {
  return columns.find(({ name, type }) => type === "text" && feature.startsWith(`${name}:`))?.name;
}

/** Models write 0 for each digit in a word. */
export function featureName(feature: string, schema: Schema): string {
  const field = textFieldOf(feature, schema);
  if (field === undefined) return shortened(feature);
  const word = feature.slice(field.length + 1);
  return shortened(`${field} has ${/^0+$/.test(word) ? `a number of ${plural(word.length, "digit")}` : `“${word}”`}`);
}

/** The options that were given. */
export function settingNames(options: RunSettings, words: Wording): string[] {
  return Object.entries(options)
    .filter(([, value]) => value !== undefined)
    .map(([option, value]) => shortened(words([setting(option, value)])));
}

function placeAndKind({ place: { line, row, field }, code }: InputError): string {
  const column = field === undefined ? "" : `, column ${quote(field)}`;
  return `${line === undefined ? `row ${row}` : `line ${line}`}${column}: ${code.replaceAll("-", " ")}.`;
}

export function notesOn({ codedNotes, unlabelled, skipped }: Table, words: Wording, quotesRows = false): string[] {
  const more = codedNotes.length - MOST_NOTES;
  return [
    ...codedNotes.slice(0, MOST_NOTES).map(({ phrase }) => words(phrase)),
    ...(more > 0 ? [`And ${plural(more, "more note")}.`] : []),
    ...(unlabelled > 0 ? [`Passed over ${plural(unlabelled, "row")} without a target.`] : []),
    ...(skipped.count > 0 ? [`Skipped ${plural(skipped.count, "bad row")}, starting with:`] : []),
    ...skipped.errors.map((error) => (quotesRows ? words(error.phrase) : placeAndKind(error))),
  ];
}
