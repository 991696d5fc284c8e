/** JSON has no dates, so an event writes one as ISO 8601 text. */
import type { Features } from "../core/row.js";
import { type Calendar, calendarFeatures } from "../features/dates.js";
import type { Encoder } from "../features/encoder.js";
import { flattenRecord, MAX_DEPTH } from "../features/records.js";
import { parseMoment } from "../io/cells/dates.js";
import { takesDates } from "./known-fields.js";

const ISO_DATE = /^\d{4}-\d\d-\d\d(?:$|[T ]\d)/;

/** Spares most rows a copy. */
function mayHoldDate(value: unknown, depth = 0): boolean {
  if (typeof value === "string") return ISO_DATE.test(value);
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return false;
  for (const name in value) if (mayHoldDate(value[name as keyof object], depth + 1)) return true;
  return false;
}

/** The features that a file's reader gives for this cell, so that `predict` reads it alike. None if it is no date. */
function calendarOf(field: string, text: string): Calendar {
  const { day, month, hours } = (ISO_DATE.test(text) && parseMoment(text)) || {};
  return day === undefined || month === undefined ? [] : calendarFeatures(field, day, month, hours);
}

/** An event's features with its dates expanded, for the model that has this `encoder`. One without takes no dates. */
export function withDates(features: Features, encoder: Encoder | undefined): Features {
  if (encoder === undefined || !mayHoldDate(features)) return features;
  const { names, values } = flattenRecord(features);
  const given = new Set(names);
  const entries = names.flatMap((name, i): [string, unknown][] => {
    const value = values[i];
    const calendar = typeof value === "string" && takesDates(encoder, name) ? calendarOf(name, value) : [];
    return calendar.length > 0 && !calendar.some(([part]) => given.has(part)) ? calendar : [[name, value]];
  });
  // The row checks the values.
  return new Map(entries) as Features;
}
