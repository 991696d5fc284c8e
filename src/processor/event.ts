/** What users' programs send and get back, whether by Kafka or by HTTP. */
import { refuse } from "../core/check.js";
import { InputError, quote } from "../core/errors.js";
import type { Label } from "../core/labels.js";
import type { Features } from "../core/row.js";
import type { Action } from "../models/bandit/index.js";
import { type Key, keyText } from "../models/keyed/key.js";
import type { Miss } from "../models/keyed/ledger.js";

/** The features, actions, label and weight are as they came, for the model to check. */
export interface Event {
  /** Names the model. */
  readonly key: string;
  readonly id: Key | undefined;
  readonly features: Features | undefined;
  readonly actions: readonly Action[] | undefined;
  readonly label: Label | undefined;
  readonly weight: number | undefined;
}

/** What a model says of a row. */
export interface Verdict {
  readonly prediction?: Label | null;
  readonly probabilities?: ReadonlyMap<Label, number>;
  readonly interval?: readonly [low: number, high: number];
  /** A bandit's choice, and the chance that it had. */
  readonly action?: Action;
  readonly probability?: number;
}

/** What became of a label that came after its row. */
export type LabelStatus = "learned" | Miss;

/** What a row is answered with, as JSON data. */
export interface Answer extends Omit<Verdict, "probabilities"> {
  readonly id?: Key;
  readonly probabilities?: Readonly<Record<string, number>>;
  /** There was no room for the row to wait, so its label will teach nothing. */
  readonly kept?: false;
  /** What became of the event's label, if that went to an earlier row of its ID. */
  readonly status?: LabelStatus;
}

/** Keys and IDs name stored records, and a name cannot be split as a value can. */
export const LONGEST_NAME = 1000;

export function malformed(message: string, field?: string): InputError {
  return new InputError(message, { code: "malformed-event", place: { field } });
}

/** The same refusal, naming the event's field that is at fault. A feature's own name is more exact, and stays. */
export function blaming(field: string, error: unknown): unknown {
  if (!(error instanceof InputError) || error.place.field !== undefined) return error;
  return new InputError(error.phrase, { cause: error, code: error.code, place: { ...error.place, field } });
}

/** A key or an ID as text. */
export function nameOf(field: "key" | "id", value: unknown): string {
  const words = field === "id" ? "The ID" : "The key";
  try {
    const name = keyText(words, value);
    // A character may take two code units.
    const fits = name.length <= LONGEST_NAME || (name.length <= 2 * LONGEST_NAME && [...name].length <= LONGEST_NAME);
    return fits ? name : refuse(words, name, `at most ${LONGEST_NAME} characters long`);
  } catch (error) {
    throw blaming(field, error);
  }
}

/** Checks the form of a parsed event, which may have the fields `known`. One that names no key gets `ownKey`. */
export function readEvent(value: unknown, known: readonly string[], ownKey = ""): Event {
  if (typeof value !== "object" || value === null || Array.isArray(value)) refuse("The event", value, "an object");
  const fields = value as Record<string, unknown>;
  for (const name in fields) {
    if (!known.includes(name)) {
      throw malformed(`An event has no field ${quote(name)}. Its fields are ${known.join(", ")}.`, name);
    }
  }
  // Serializers write null for a field that is not set, or "" for a string. As an ID, that would make all events one.
  const key = nameOf("key", fields.key ?? ownKey);
  const id = fields.id === "" ? undefined : (fields.id ?? undefined);
  const features = fields.features ?? undefined;
  const actions = fields.actions ?? undefined;
  const label = fields.label ?? undefined;
  const weight = fields.weight ?? undefined;
  if (id !== undefined) nameOf("id", id);
  if (features === undefined && (id === undefined || label === undefined)) {
    const message = 'An event needs "features" to predict, or an "id" and a "label" to learn an earlier row.';
    throw malformed(message, label === undefined ? "features" : "id");
  }
  if (features !== undefined && typeof features !== "object") {
    refuse('"features"', features, "an object, or a list of numbers", { field: "features" });
  }
  if (weight !== undefined && label === undefined) {
    throw malformed('A "weight" belongs in the event with the "label".', "weight");
  }
  if (actions !== undefined && features === undefined) {
    throw malformed('"actions" belong in the event with the "features".', "actions");
  }
  return { key, id, features, actions, label, weight } as Event;
}

/** Every answer has every field, since spreading a verdict would cost as much as predicting it. */
export function answerOf(id: Key | undefined, verdict: Verdict, kept: boolean, status?: LabelStatus): Answer {
  const { prediction, interval, action, probability } = verdict;
  let probabilities: Record<string, number> | undefined;
  if (verdict.probabilities) {
    // A class may be named "__proto__", and a loaded model may have both 7 and "7".
    probabilities = Object.create(null) as Record<string, number>;
    for (const [label, share] of verdict.probabilities) {
      const name = String(label);
      probabilities[name] = (probabilities[name] ?? 0) + share;
    }
  }
  return { id, prediction, probabilities, interval, action, probability, kept: kept ? undefined : false, status };
}
