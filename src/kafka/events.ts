/** Events, predictions and dead letters as Kafka's records. */
import { isUtf8 } from "node:buffer";
import { InputError, quote } from "../core/errors.js";
import { type Answer, type Event, malformed, readEvent } from "../processor/event.js";
import { type Fetched, type Outgoing, recordBytes } from "./client/records.js";
import type { Sink } from "./client/writer.js";

const LONGEST_REASON = 1000;

function text(field: string, bytes: Buffer | null): string {
  if (!bytes?.length) throw malformed(`The record has no ${field}. Its key names the model, and its value is JSON.`);
  if (!isUtf8(bytes)) throw malformed(`The record's ${field} is not UTF-8 text.`);
  return bytes.toString();
}

function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw malformed(`The event is not JSON: ${(error as Error).message}`);
  }
}

/** The record's key chooses the partition, so an event's own `key`, as the HTTP service takes it, can only repeat it. */
export function parseEvent(record: Fetched, fields: readonly string[]): Event {
  const key = text("key", record.key);
  const event = readEvent(parseJson(text("value", record.value)), fields, key);
  if (event.key === key) return event;
  throw malformed(`The event's "key" is ${quote(event.key)}, and its record's is ${quote(key)}. They must be one.`);
}

export function predictionRecord(record: Fetched, answer: Answer, sink: Sink): Outgoing {
  const json = JSON.stringify({ id: answer.id, offset: Number(record.offset), ...answer });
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
