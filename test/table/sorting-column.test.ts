import { expect, test } from "vitest";
import { word } from "../../src/core/errors.js";
import { caveats } from "../../src/table/caveats.js";
import { random } from "../cli/run.js";
import { feed, modelOf, normal } from "./support.js";

const next = random(1);
const deliveries = Array.from({ length: 600 }, () => {
  const [hour, items] = [11 + 10 * next(), Math.floor(5 * next())];
  return { hour, items, day: ["Mon", "Fri", "Sun"][Math.floor(3 * next())], y: hour + items + normal(next) };
});
const by = (name, sign = 1) =>
  deliveries.toSorted((a, b) => sign * (a[name] < b[name] ? -1 : Number(a[name] > b[name])));
const numbered = (rows) => rows.map((row, i) => ({ id: i + 1, ...row }));
const dated = (rows) => rows.map((row, i) => ({ when: new Date(1.7e12 + 36e5 * i).toISOString(), ...row }));

function notesOn(rows) {
  const notes = caveats(feed(modelOf(rows[0], { types: { when: "date" } }), rows));
  return notes.filter(({ code }) => code === "sorted-by-column").map(({ phrase }) => word(phrase));
}

test.each([
  ["hour", by("hour")],
  ["hour", by("hour", -1)],
  ["hour", numbered(by("hour"))],
  ["items", by("items")],
  ["day", by("day")],
])("rows sorted by %s get a note that names it and the shuffle", (name, rows) => {
  expect(notesOn(rows)).toEqual([expect.stringMatching(new RegExp(`sorted by "${name}".*shuffle`))]);
});

test.each([
  ["in no order", deliveries],
  ["with a row number", numbered(deliveries)],
  ["with a date in order", dated(by("hour"))],
  ["with minutes that come round", deliveries.map((row, i) => ({ ...row, minute: 0.5 + (i % 60) }))],
  ["with a flag in the first row alone", deliveries.map((row, i) => ({ ...row, flag: Number(i === 0) }))],
])("rows %s get none", (_, rows) => {
  expect(notesOn(rows)).toEqual([]);
});
