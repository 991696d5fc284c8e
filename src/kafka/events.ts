/** The formats that users' programs write and read: events, predictions and dead letters. */
import { isUtf8 } from "node:buffer";
import { refuse } from "../core/check.js";
import { InputError, quote } from "../core/errors.js";
import type { Label } from "../core/labels.js";
import type { Pending } from "../core/pending.js";
import type { Features } from "../core/row.js";
import { type Key, keyText } from "../models/keyed/key.js";
import { type Fetched, type Outgoing, recordBytes } from "./client/records.js";
import type { Sink } from "./client/writer.js";

/** The label and weight are as they came, for the model to check. */
export interface Event {
  readonly key: string;
  readonly id: Key | undefined;
  readonly features: Features | undefined;
  readonly label: Label | undefined;
  readonly weight: number | undefined;
}

const FIELDS = ["id", "features", "label", "weight"];
/** Keys and IDs name records of the state topic, and a name cannot be split as a value can. */
const LONGEST_NAME = 1000;
const LONGEST_REASON = 1000;

function malformed(message: string): InputError {
  return new InputError(message, { code: "malformed-event" });
}

function text(field: string, bytes: Buffer | null): string {
  if (!bytes?.length) throw malformed(`The record has no ${field}. Its key names the model, and its value is JSON.`);
  if (!isUtf8(bytes)) throw malformed(`The record's ${field} is not UTF-8 text.`);
  return bytes.toString();
}

function checkLength(field: string, name: string): string {
  return name.length <= LONGEST_NAME ? name : refuse(field, name, `at most ${LONGEST_NAME} characters long`);
}

function parseObject(json: string): Record<string, unknown> {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (error) {
    throw malformed(`The event is not JSON: ${(error as Error).message}`);
  }
  if (typeof value !== "object" || value === null || Array.isArray(value)) refuse("The event", value, "an object");
  return value as Record<string, unknown>;
}

export function parseEvent(record: Fetched): Event {
  const key = checkLength("The key", text("key", record.key));
  const fields = parseObject(text("value", record.value));
  for (const name in fields) {
    if (!FIELDS.includes(name)) {
      throw malformed(`An event has no field ${quote(name)}. Its fields are ${FIELDS.join(", ")}.`);
    }
  }
  // Serializers write null for a field that is not set.
  const id = fields.id ?? undefined;
  const features = fields.features ?? undefined;
  const label = fields.label ?? undefined;
  const weight = fields.weight ?? undefined;
  if (id !== undefined) checkLength("The ID", keyText("The ID", id));
  if (features === undefined && (id === undefined || label === undefined)) {
    throw malformed('An event needs "features" to predict, or an "id" and a "label" to learn an earlier row.');
  }
  if (weight !== undefined && label === undefined) throw malformed('A "weight" belongs in the event with the "label".');
  return { key, id, features, label, weight } as Event;
}

export function predictionRecord(
  record: Fetched,
  id: Key | undefined,
  { prediction, probabilities }: Pick<Pending, "prediction" | "probabilities">,
  sink: Sink,
): Outgoing {
  const json = JSON.stringify({
    id,
    offset: Number(record.offset),
    prediction: prediction ?? null,
    probabilities: probabilities && Object.fromEntries(probabilities),
  });
  const outgoing = { key: record.key ?? undefined, value: Buffer.from(json) };
  if (recordBytes(outgoing) <= sink.room) return outgoing;
  throw new InputError(`The prediction is too large for ${quote(sink.name)}. Raise that topic's max.message.bytes.`, {
    code: "message-limit",
  });
}

/** The event as it came, so that it can be mended and sent again, cut short only if it would not fit. */
export function deadLetterRecord(record: Fetched, source: string, error: unknown, sink: Sink): Outgoing {
  const [code, reason] = error instanceof InputError ? [error.code, error.message] : ["model-failed", String(error)];
  const header = (name: string, value: string): [Buffer, Buffer] => [Buffer.from(name), Buffer.from(value)];
  const headers = new Map([
    header("code", code),
    header("reason", reason.slice(0, LONGEST_REASON)),
    header("source", `${source}@${record.offset}`),
  ]);
  const whole = { key: record.key ?? undefined, value: record.value ?? undefined, headers };
  if (recordBytes(whole) <= sink.room) return whole;
  headers.set(...header("truncated", "true"));
  return { key: whole.key?.subarray(0, sink.room >> 2), value: whole.value?.subarray(0, sink.room >> 1), headers };
}
