/** ARFF declares how its dates are written by a pattern of Java's SimpleDateFormat. */

import { quote } from "../../core/errors.js";
import { DAY_MS, MONTHS } from "../../features/dates.js";

export interface DatePattern {
  /** Rewrites a date as ISO 8601. One that does not fit the pattern is left as it is. */
  readonly toIso?: (cell: string) => string;
  /** Why the pattern cannot be read without losing part of what it says. */
  readonly fault?: string;
}

/**
 * Each letter that is read, and the letters that give it a meaning: it needs all of one group. Weeks are counted by
 * the writer's locale, so they and weekdays are accepted only beside a whole date, to which they add nothing.
 */
const NEEDS: Readonly<Record<string, readonly string[]>> = {
  y: [""],
  G: ["y"],
  M: ["y"],
  d: ["yM"],
  D: ["y"],
  ...Object.fromEntries([..."EuwWFY"].map((letter) => [letter, ["yMd", "yD"]])),
  H: [""],
  h: [""],
  a: ["h", "H"],
  m: ["H", "h"],
  s: ["m"],
  S: ["s"],
  z: [""],
};
/** Letters that differ only in spelling, or in whether the hours start from 0 or 1. */
const ALIKE: Readonly<Record<string, string>> = { L: "M", k: "H", K: "h", Z: "z", X: "z" };

function expressionFor(run: string): string {
  if (/^(?:MMM|LLL|[Ea])/.test(run)) return "([a-z]+)";
  if (run[0] === "G") return "(AD|CE)";
  if (/[zZX]/.test(run[0])) return String.raw`([a-z]*(?:[-+][\d:]+)?)`;
  if (/[yY]/.test(run[0])) return `(\\d{${run.length === 2 ? 2 : 4}})`;
  return /[SD]/.test(run[0]) ? "(\\d{1,3})" : "(\\d\\d?)";
}

type Parts = Readonly<Record<string, string | undefined>>;

function dayOf({ y, M = "1", d, D }: Parts): string | undefined {
  if (y === undefined) return undefined;
  const year = y.length === 2 ? (Number(y) < 69 ? "20" : "19") + y : y;
  if (D !== undefined && d === undefined) {
    const day = new Date(Date.parse(`${year}-01-01`) + (Number(D) - 1) * DAY_MS).toJSON().slice(0, 10);
    return day.startsWith(year) ? day : `day ${D} of ${year}`;
  }
  const month = MONTHS.findIndex((name) => name.toLowerCase() === M.slice(0, 3).toLowerCase()) + 1 || M;
  return `${year}-${month}-${d ?? 1}`;
}

function timeOf({ H, h, m = "0", s = "0", S = "0", a = "", z = "" }: Parts, countsTo24: boolean): string | undefined {
  // Java writes the first hour of a day as 24 under "k", on that same day.
  const hour = countsTo24 && H === "24" ? "0" : (H ?? h);
  const half = H === undefined ? a : "";
  return hour && `${hour}:${m.padStart(2, "0")}:${s.padStart(2, "0")}.${S.padStart(3, "0")}${half} ${z}`.trim();
}

export function datePattern(pattern: string): DatePattern {
  const written: string[] = [];
  const source = pattern.replace(/'([^']*)'|([a-zA-Z])\2*|./g, (run, literal?: string, letter?: string) => {
    if (letter === undefined) return (literal === "" ? "'" : (literal ?? run)).replace(/\W/g, "\\$&");
    written.push(letter);
    return expressionFor(run);
  });
  const letters = written.map((letter) => ALIKE[letter] ?? letter);
  const lost = letters.findIndex(
    (letter) => !NEEDS[letter]?.some((group) => [...group].every((other) => letters.includes(other))),
  );
  if (lost >= 0) return { fault: `the ${quote(written[lost])} in the date pattern ${quote(pattern)} cannot be read` };
  const form = new RegExp(`^${source}$`, "i");
  return {
    toIso(cell: string): string {
      const match = form.exec(cell);
      if (match === null) return cell;
      const parts = Object.fromEntries(letters.map((letter, i) => [letter, match[i + 1]]));
      return [dayOf(parts), timeOf(parts, written.includes("k"))].filter(Boolean).join(" ");
    },
  };
}
