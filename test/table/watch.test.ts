import { expect, test } from "vitest";
import { load, merge, save, TableModel } from "../../src/index.js";
import { random } from "../cli/run.js";
import { feed, modelOf, normal } from "./support.js";

/** Columns of every kind that moves by itself, beside a few that stay put. */
function orders(count, seed = 1) {
  const next = random(seed);
  const pick = (...choices) => choices[Math.floor(choices.length * next())];
  return Array.from({ length: count }, (_, i) => ({
    number: i + 1,
    seconds: 1.7e9 + 60 * i,
    id: `order-${i}`,
    day: new Date(Date.UTC(2024, 0, 1) + i * 2e6).toISOString(),
    campaign: `c${Math.floor(i / 300)}`,
    product: `p${Math.floor(1 / next() ** 2)}`,
    city: pick("Oslo", "Rome", "Lima"),
    price: Math.exp(2 * normal(next)),
    change: normal(next),
    refund: next() < 0.02 ? 1000 * next() : 0,
    sensor: i % 1500 >= 1300 ? null : 20 + next(),
    note: next() < 0.6 ? null : 5 + next(),
    y: normal(next),
  }));
}

const learned = (rows) => feed(modelOf(orders(1)[0], { types: { day: "date" }, drift: false }), rows);

function changesOf(model, rows) {
  const watch = model.watch();
  for (const row of rows) watch.add(row);
  return watch.changes();
}

const stream = orders(24_000);
const model = load(save(learned(stream.slice(0, 3000)).freeze()), { as: TableModel });

test("an unchanged stream raises no alarm, whether it goes on, starts again, or comes a few rows at a time", () => {
  expect(changesOf(model, stream.slice(3000))).toEqual([]);
  expect(changesOf(model, orders(3000, 2))).toEqual([]);
  for (let start = 0; start < 6000; start += 37) {
    expect(changesOf(model, stream.slice(start, start + 1 + (start % 12)))).toEqual([]);
  }
});

test.each([
  ["city", "missing", () => null],
  ["note", "missing", () => null],
  ["day", "missing", () => null],
  ["price", "larger", (value) => 100 * value],
  ["change", "smaller", (value) => value / 100],
  ["seconds", "larger", (value) => 1000 * value],
  ["city", "unseen", (value) => value.toUpperCase()],
])("%s is named alone when it turns %s", (column, kind, change) => {
  const rows = stream.slice(3000, 4000).map((row, i) => (i < 500 ? row : { ...row, [column]: change(row[column]) }));
  expect(changesOf(model, rows)).toMatchObject([{ column, kind, row: 501 }]);
  expect(changesOf(model, rows.slice(500, 560))).toMatchObject([{ column, kind, row: 1 }]);
});

test.each([
  ["price", 0],
  ["change", 0],
  ["sensor", 20.5],
  ["city", "Rome"],
  ["seconds", 1.7e9],
  ["refund", 0],
])("%s is named alone when it sticks at %s", (column, value) => {
  const rows = stream.slice(3000, 5500).map((row, i) => (i < 500 ? row : { ...row, [column]: value }));
  const changes = changesOf(model, rows);
  expect(changes).toMatchObject([
    { column, kind: "stuck", message: expect.stringContaining(`stuck at ${JSON.stringify(value)}`) },
  ]);
  // The run may have begun a little earlier by itself.
  expect(changes[0].row).toBeGreaterThan(column === "refund" ? 300 : 495);
  expect(changes[0].row).toBeLessThanOrEqual(501);
});

test("a change late in a long stream is found, with its size", () => {
  const rows = stream.slice(3000).map((row, i) => (i < 19_000 ? row : { ...row, change: 1000 * row.change }));
  const [{ amount, row, message }] = changesOf(model, rows);
  expect(amount / 1000).toBeCloseTo(1, 0);
  expect(row - 19_000).toBeLessThan(800);
  expect(message).toMatch(/"change".*about (900|1,000) times larger/);
});

test("a merged model knows the categories and sizes of all its parts, and still names a change", () => {
  const east = orders(600, 3);
  const west = orders(600, 4).map((row) => ({ ...row, city: row.city.toUpperCase(), price: 100 * row.price }));
  const merged = load(save(merge([learned(east), learned(west)])), { as: TableModel });
  expect([changesOf(merged, east), changesOf(merged, west)]).toEqual([[], []]);
  const lost = east.map((row) => ({ ...row, city: null }));
  expect(changesOf(merged, lost)).toMatchObject([{ column: "city", kind: "missing" }]);
});

test("ever new categories do not make the file grow", () => {
  const size = (count) => {
    const rows = stream.slice(0, count).map(({ id, y }) => ({ id, y }));
    return JSON.stringify(JSON.parse(save(feed(modelOf(rows[0]), rows))).content.state.history.profile).length;
  };
  expect(size(9000)).toBeLessThan(1.02 * size(3000));
});
