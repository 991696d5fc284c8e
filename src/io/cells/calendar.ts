import { quote } from "../../core/errors.js";
import { type Phrase, phrase } from "../../core/phrase.js";
import { calendarNames, HOURS, MONTHS, WEEKDAYS, weekdayOf } from "../../features/dates.js";
import { alternatives, BadRow, ReadError, use } from "../problems.js";
import type { Column, DateOrder } from "../schema.js";
import type { Context } from "./context.js";
import { parseMoment, surveyDates } from "./dates.js";
import type { Draft } from "./draft.js";
import { asMissing, dateOrders, retyping } from "./remedies.js";

export function openDateOrder(column: string, orders: readonly DateOrder[]): ReadError {
  const message = phrase`the dates do not show which part is the day. Use ${dateOrders(orders)}.`;
  return new ReadError("ambiguous-date", message, { field: column });
}

/** `settled` says that other cells have shown the order, so that no other would read them. */
export function notADate(column: string, cell: string, settled: boolean, others: readonly Phrase[]): BadRow {
  const { orders } = surveyDates([cell]);
  const fault = `${quote(cell)} ${orders.length > 0 ? "has its day and month in another order" : "is not a date"}`;
  const cure =
    orders.length > 0 && !settled ? [alternatives(orders.map((order) => use("dateOrder", order)))] : asMissing(cell);
  return new BadRow("not-a-date", fault, ["Fix the cell", ...cure, ...others], column);
}

/** Returns a function that adds one of `values` as a category or, for a model of numbers, as indicators. */
function choice(draft: Draft, name: string, values: readonly string[], indicators: boolean): (index: number) => void {
  const feature = { name, isText: true };
  if (!indicators) return (index) => draft.add(feature, draft.wordCode(values[index]));
  const features = values.map((value) => ({ name: `${name}=${value}`, isText: false }));
  return (index) => {
    for (let i = 0; i < features.length; i++) draft.add(features[i], Number(i === index));
  };
}

/** Returns a function that adds a cell's calendar features. `cells` are the column's sampled values. */
export function calendarReader(
  context: Context,
  { name, dateOrder }: Column,
  cells: readonly string[],
): (cell: string) => void {
  const { schema, draft, missing, options, notes } = context;
  const { orders } = surveyDates(cells);
  const order = options.dateOrder ?? (orders.length === 1 ? orders[0] : dateOrder);
  if (orders.length > 1 && options.dateOrder === undefined) {
    if (order === undefined) throw openDateOrder(name, orders);
    const why = options.schema ? "as when the model was learned" : "which fits the file's dates best";
    const message = `Column ${quote(name)} is read in the order ${order}, ${why}.`;
    notes.add("date-order", message, name);
  }
  const indicators = schema.numbersOnly === true;
  const names = calendarNames(name);
  const days = { name: names.days, isText: false };
  const addMonth = choice(draft, names.month, MONTHS, indicators);
  const addWeekday = choice(draft, names.weekday, WEEKDAYS, indicators);
  const addHour = choice(draft, names.hour, HOURS, indicators);
  const settled = orders.length === 1 && orders[0] === order;
  return (cell) => {
    if (missing.value(cell)) return;
    const moment = parseMoment(cell, order);
    if (moment === undefined) throw notADate(name, cell, settled, retyping(options, name, "drop", "categorical"));
    const { day, month, hours } = moment;
    if (day !== undefined && month !== undefined) {
      draft.add(days, day + (hours ?? 0) / 24);
      addMonth(month);
      addWeekday(weekdayOf(day));
    }
    if (hours !== undefined) addHour(Math.floor(hours));
  };
}
