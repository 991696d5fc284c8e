/** Writes times as a file wrote its own, by putting new figures into one of its cells. */

/** How a column's times are written. */
export interface TimeForm {
  /** The longest cell, which shows every part. */
  sample: string;
  /** Whether a day or month, and an hour, were ever written with one digit. */
  shortDate: boolean;
  shortHour: boolean;
}

const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const TIME_OF_DAY = /(\d\d?):\d\d(:\d\d)?(?:([.,])(\d+))?( ?[ap]m)?/i;
const OFFSET = /([-+])\d\d(:?)(\d\d)?$/;

const padded = (value: number, digits = 2): string => String(value).padStart(digits, "0");

/** Takes what a cell shows into `form`. */
export function noteForm(form: TimeForm, cell: string): void {
  // Most cells are as long as the sample, and show nothing new.
  if (cell.length === form.sample.length) return;
  if (cell.length > form.sample.length) form.sample = cell;
  const time = TIME_OF_DAY.exec(cell);
  form.shortHour ||= time?.[1].length === 1;
  form.shortDate ||= /(?<![\dq])\d(?!\d)/i.test(cell.slice(0, time?.index));
}

/** `name` as `token` is written, if that is one of `names`: whole or cut, in capitals or not. */
function nameLike(token: string, names: readonly string[], index: number): string | undefined {
  if (token.length < 3 || !names.some((name) => name.toLowerCase().startsWith(token.toLowerCase()))) return undefined;
  const name = token.length > 4 || /^ju(ne|ly)$/i.test(token) ? names[index] : names[index].slice(0, 3);
  if (token === token.toUpperCase()) return name.toUpperCase();
  return token === token.toLowerCase() ? name.toLowerCase() : name;
}

function writeDate(sample: string, date: Date, order: string | undefined, short: boolean): string {
  const [year, month, day] = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate()];
  if (/^\d{6,8}\D?$/.test(sample)) {
    return sample.replace(/\d+/, (digits) => `${year}${padded(month + 1)}${padded(day)}`.slice(0, digits.length));
  }
  const numbers = sample.match(/(?<![\dq])\d+/gi) ?? [];
  const isNamed = (sample.match(/[a-z]+/gi) ?? []).some((token) => nameLike(token, MONTHS, 0));
  const withName = numbers.length === 1 ? "y" : numbers[0]?.length === 4 ? "yd" : "dy";
  const withNumber = numbers[0]?.length === 4 ? "ymd" : numbers.length === 2 ? "my" : (order ?? "dmy");
  const fields = [...(isNamed ? withName : withNumber)];
  return sample.replace(/q\d|\d+|[a-z]+/gi, (token) => {
    if (/^q\d/i.test(token)) return `${token[0]}${Math.floor(month / 3) + 1}`;
    if (/\D/.test(token)) return nameLike(token, MONTHS, month) ?? nameLike(token, WEEKDAYS, date.getUTCDay()) ?? token;
    const field = fields.shift();
    if (field === "y") return padded(year, 4).slice(-token.length);
    return padded(field === "m" ? month + 1 : day, short ? 1 : 2);
  });
}

function writeClock([, , seconds, mark, fraction, half]: RegExpExecArray, date: Date, short: boolean): string {
  const hours = date.getUTCHours();
  const letter = hours < 12 ? "a" : "p";
  return [
    `${padded(half ? hours % 12 || 12 : hours, short ? 1 : 2)}:${padded(date.getUTCMinutes())}`,
    seconds && `:${padded(date.getUTCSeconds())}`,
    fraction && mark + padded(date.getUTCMilliseconds(), 3).padEnd(fraction.length, "0").slice(0, fraction.length),
    half?.replace(/[ap]/, letter).replace(/[AP]/, letter.toUpperCase()),
  ].join("");
}

function writeOffset(minutes: number, colon: string, withMinutes: boolean): string {
  const size = Math.round(Math.abs(minutes));
  const rest = withMinutes || size % 60 > 0 ? colon + padded(size % 60) : "";
  return `${minutes < 0 ? "-" : "+"}${padded(Math.floor(size / 60))}${rest}`;
}

/** A wall clock's time in the given form, with its `offset` from UTC in minutes if the form has one. */
export function writeLike(form: TimeForm, order: string | undefined, wall: number, offset: number): string {
  const { sample, shortDate, shortHour } = form;
  const date = new Date(wall);
  const time = TIME_OF_DAY.exec(sample);
  const day = writeDate(sample.slice(0, time?.index), date, order, shortDate);
  if (time === null) return day;
  const tail = sample.slice(time.index + time[0].length);
  const zone = tail.replace(OFFSET, (_, __, colon: string, minutes?: string) => writeOffset(offset, colon, !!minutes));
  return day + writeClock(time, date, shortHour) + zone;
}

/** ISO 8601, for a time that its file's form cannot hold. */
export function writeIso(wall: number, offset: number | undefined): string {
  const text = new Date(wall).toISOString().replace(/(\.000)?Z$/, "");
  return offset === undefined ? text : text + writeOffset(offset, ":", true);
}

export function withoutClock({ sample, shortDate, shortHour }: TimeForm): TimeForm {
  return { sample: sample.slice(0, TIME_OF_DAY.exec(sample)?.index).replace(/[T, ]+$/, ""), shortDate, shortHour };
}
