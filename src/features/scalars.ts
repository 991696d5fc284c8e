import { isNumeral } from "../core/numerals.js";

const MOMENT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d(?::\d\d)?)?)?$/;

/**
 * Database clients and libraries wrap a decimal or a date in a class that prints as its value. This gives that numeral
 * or that Date, in UTC unless it names a zone. Of such a class around a list or a struct it gives the contents, and any
 * other value it gives back as it is.
 */
export function unwrapped(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const { toString: print } = value;
  if (typeof print !== "function" || print === Object.prototype.toString || print === Array.prototype.toString)
    return value;
  if (value instanceof Date || ArrayBuffer.isView(value)) return value;
  const [field, other] = Object.keys(value);
  if (other === undefined && (field === "items" || field === "entries")) return Reflect.get(value, field);
  const text = String(value);
  if (isNumeral(text)) return text;
  const [, day, time = "00:00", zone = "Z"] = MOMENT.exec(text) ?? [];
  return day === undefined ? value : new Date(`${day}T${time}${zone.length === 3 ? `${zone}:00` : zone}`);
}
