/** Joins a time that a file spreads over several columns into one cell. */

const ROLES = {
  year: /^(year|yr|y|yyyy|jahr|an|ann[eé]e|a[ñn]o)$/,
  quarter: /^(quarter|qtr|q)$/,
  month: /^(month|mon|mnth|mo|mm|monat|mois|mes)$/,
  week: /^((iso)?week(ofyear)?|wk|kw|woche|semaine|semana)$/,
  dayOfYear: /^(dayofyear|doy|yday)$/,
  day: /^(day(ofmonth)?|d|dd|tag|jour|d[ií]a)$/,
  hour: /^(hour|hr|h|hh)$/,
  minute: /^(minute|min)$/,
};
type Role = keyof typeof ROLES;

/** What the columns are taken for where their names do not tell. */
const IN_TURN: readonly Role[] = ["year", "month", "day", "hour", "minute"];

const padded = (cell: string): string => cell.padStart(2, "0");

function roleOf(name: string): Role | undefined {
  const letters = name.toLowerCase().replace(/[^\p{L}]|num(ber)?|no$/gu, "");
  return (Object.keys(ROLES) as Role[]).find((role) => ROLES[role].test(letters));
}

function withClock(date: string, [hour, minute = "0"]: readonly (string | undefined)[]): string {
  if (hour === undefined) return date;
  // A spreadsheet writes a date as its midnight.
  return `${date.replace(/[T ]00:00(:00)?$/, "")} ${/^\d\d?$/.test(hour) ? `${padded(hour)}:${padded(minute)}` : hour}`;
}

function dateFrom({ year, quarter, month = "", week, dayOfYear, day }: Partial<Record<Role, string>>): string {
  if (dayOfYear !== undefined) {
    const date = new Date(Date.UTC(Number(year), 0, Number(dayOfYear)));
    return date.getUTCFullYear() === Number(year) ? date.toISOString().slice(0, 10) : `${year} ${dayOfYear}`;
  }
  if (week !== undefined && day === undefined) return `${year}-W${padded(week.replace(/^w/i, ""))}`;
  if (/^q/i.test(month) || (quarter !== undefined && month === "")) return `${year}-Q${(quarter ?? month).slice(-1)}`;
  if (/\D/.test(month)) return [day, month, year].join(" ").trim();
  return [year, padded(month), ...(day === undefined ? [] : [padded(day)])].join("-");
}

/** Reads a date and a time of day, or a year and its quarter, month, week or day, and then perhaps an hour and a minute. */
export function timeJoiner(names: readonly string[]): (cells: readonly string[]) => string {
  const roles = names.map((name, i) => roleOf(name) ?? IN_TURN[i]);
  return (given) => {
    const cells = given.map((cell) => cell.trim().replace(/^(\d+)\.0$/, names.length > 1 ? "$1" : "$&"));
    if (cells.length === 1 || cells.includes("")) return cells.length === 1 ? cells[0] : "";
    const parts: Partial<Record<Role, string>> = Object.fromEntries(roles.map((role, i) => [role, cells[i]]));
    if (/^\d{4}$/.test(parts.year ?? "")) return withClock(dateFrom(parts), [parts.hour, parts.minute]);
    const [date, ...clock] = /^\d\d?:/.test(cells[0]) ? cells.reverse() : cells;
    return withClock(date, clock);
  };
}
