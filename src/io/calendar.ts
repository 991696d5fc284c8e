import { quote } from "../core/errors.js";
import { MONTHS, parseMoment, surveyDates, WEEKDAYS } from "./dates.js";
import type { Example } from "./example.js";
import { Problem } from "./problems.js";
import type { DateOrder } from "./schema.js";

const HOURS = Array.from({ length: 24 }, (_, hour) => String(hour).padStart(2, "0"));
/** 1970-01-01 was a Thursday. */
const FIRST_WEEKDAY = 3;

/** Returns a function that adds one of `values` as a category or, for a model of numbers, as indicators. */
function choice(example: Example, name: string, values: string[], indicators: boolean): (index: number) => void {
  if (!indicators) return (index) => example.add(name, Number.NaN, values[index]);
  const names = values.map((value) => `${name}=${value}`);
  return (index) => {
    for (let i = 0; i < names.length; i++) example.add(names[i], Number(i === index));
  };
}

/** Returns a function that adds the calendar features of a cell that is not missing. `remedy` ends its errors. */
export function calendarReader(
  example: Example,
  column: string,
  order: DateOrder | undefined,
  indicators: boolean,
  remedy: string,
): (cell: string) => void {
  const days = `${column}:days`;
  const addMonth = choice(example, `${column}:month`, MONTHS, indicators);
  const addWeekday = choice(example, `${column}:weekday`, WEEKDAYS, indicators);
  const addHour = choice(example, `${column}:hour`, HOURS, indicators);
  return (cell) => {
    const moment = parseMoment(cell, order);
    if (moment === undefined) {
      const reason = surveyDates([cell]).count > 0 ? "has its day and month in an unknown order" : "is not a date";
      throw new Problem(`${quote(cell)} ${reason}. Fix the cell, set --date-order${remedy}`, column);
    }
    const { day, month, hours } = moment;
    if (day !== undefined && month !== undefined) {
      example.add(days, day + (hours ?? 0) / 24);
      addMonth(month);
      addWeekday((((day + FIRST_WEEKDAY) % 7) + 7) % 7);
    }
    if (hours !== undefined) addHour(Math.floor(hours));
  };
}
