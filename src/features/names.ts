import { hashText } from "../core/hash.js";
import { calendarNames } from "./dates.js";

export const NUMBER = 0;
export const CATEGORY = 1;
export const WORD = 2;
export type Kind = typeof NUMBER | typeof CATEGORY | typeof WORD;

const JOINS = ["", "=", ":"];

/** What users see a feature called: `price`, `town=Oslo` or `message:free`. */
export function featureName(kind: Kind, field: string, token: string): string {
  return field + JOINS[kind] + token;
}

/** A key small enough for the engine to keep as an integer. */
export function featureKey(kind: Kind, field: string, token: string): number {
  return hashText(token, Math.imul(hashText(field) + kind, 0x9e3779b1)) >>> 2;
}

/** Whether a frozen model is not to name what `count` of its `rows` held. An address, say, could point to a person. */
export function isRare(count: number, rows: number): boolean {
  return count < 10 && 20 * count < rows;
}

/** What it keeps instead of a rare category that has a slot. */
export function hashedCategory(field: string, category: string): string {
  return `#${featureKey(CATEGORY, field, category)}`;
}

export function isHashed(category: string): boolean {
  return /^#\d{1,10}$/.test(category);
}

/** The column that a field comes from: its own, or the date's of which it is a part. */
export function columnOf(field: string): string {
  const column = field.slice(0, Math.max(0, field.lastIndexOf(":")));
  return Object.values(calendarNames(column)).includes(field) ? column : field;
}
