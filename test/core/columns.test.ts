import { DuckDBInstance } from "@duckdb/node-api";
import * as arrow from "apache-arrow";
import { AdaptiveClassifier, AdaptiveRegressor, LinearRegression, save, TableModel } from "online-newton";
import { expect, test } from "vitest";

const COUNT = 60;
const records = Array.from({ length: COUNT }, (_, i) => ({
  day: new Date(Date.UTC(2024, 0, 1 + i)),
  at: new Date(Date.UTC(2024, 0, 1, 7 * i, 30)),
  price: (25 * ((i * 7) % 31) - 150) / 100,
  count: i % 9 === 4 ? null : i % 5,
  town: i % 11 === 3 ? null : ["Oslo", "Bergen", "Bodø"][i % 3],
}));
const targets = records.map(({ price }, i) => 3 * price + (i % 3));
const column = (name) => records.map((record) => record[name]);

function learned(rows) {
  const model = new AdaptiveRegressor();
  model.learnMany(rows, targets);
  return model;
}

function expectSameAsRecords(rows) {
  const model = learned(records);
  expect(save(learned(rows))).toBe(save(model));
  expect(model.predictMany(rows)).toEqual(model.predictMany(records));
}

test("an object of columns is the records with those fields", () => {
  const columns = Object.fromEntries(Object.keys(records[0]).map((name) => [name, column(name)]));
  expectSameAsRecords({ ...columns, price: Float32Array.from(columns.price) });
});

test("an Arrow table is those records too, with its dates, decimals, 64-bit numbers and dictionaries", () => {
  const cents = new Int32Array(4 * COUNT);
  for (const [i, price] of column("price").entries())
    cents.fill(price < 0 ? -1 : 0, 4 * i, 4 * i + 4)[4 * i] = 100 * price;
  const data = new Uint32Array(cents.buffer);
  const table = new arrow.Table({
    day: arrow.vectorFromArray(column("day"), new arrow.DateDay()),
    at: arrow.vectorFromArray(column("at"), new arrow.TimestampMicrosecond()),
    price: arrow.makeVector(arrow.makeData({ type: new arrow.Decimal(2, 9, 128), length: COUNT, data })),
    count: arrow.vectorFromArray(column("count").map((count) => (count === null ? null : BigInt(count)))),
    town: arrow.vectorFromArray(column("town")),
  });
  expectSameAsRecords(arrow.tableFromIPC(arrow.tableToIPC(table)));
});

test("rows taken out of an Arrow table, which have lost its types, are refused with what to do", () => {
  const rows = arrow.tableFromArrays({ price: Float64Array.of(1, 2) }).toArray();
  expect(() => new AdaptiveRegressor().learnMany(rows, [1, 2])).toThrow(/^Row 1: .* Pass the Arrow table/);
});

test("Arrow's dates, decimals and lists mean the same inside a struct, a list, a map or a dictionary", () => {
  const field = (name, type) => new arrow.Field(name, type, true);
  const places = Int32Array.from({ length: COUNT + 1 }, (_, i) => i);
  const data = new Uint32Array(4 * COUNT).map((_, i) => (i % 4 === 0 ? i : 0));
  const price = arrow.makeData({ type: new arrow.Decimal(2, 9, 128), length: COUNT, data });
  const nested = (type, parts) => arrow.makeVector(arrow.makeData({ type, length: COUNT, ...parts }));
  const moment = new arrow.TimestampMillisecond();
  const rows = records.map(({ at, day, town }, i) => ({
    order: { price: (4 * i) / 100 },
    prices: [(4 * i) / 100],
    coded: (4 * i) / 100,
    visit: i % 7 === 2 ? null : { at, towns: [town ?? "Moss", "Oslo"] },
    days: new Map([[i % 2 ? "sent" : "paid", day]]),
  }));
  const vector = (name, type) =>
    arrow.vectorFromArray(
      rows.map((row) => row[name]),
      type,
    );
  const towns = new arrow.List(field("town", new arrow.Utf8()));
  const entries = new arrow.Struct([field("key", new arrow.Utf8()), field("value", moment)]);
  const table = new arrow.Table({
    order: nested(new arrow.Struct([field("price", price.type)]), { children: [price] }),
    prices: nested(new arrow.List(field("price", price.type)), { valueOffsets: places, child: price }),
    coded: nested(new arrow.Dictionary(price.type, new arrow.Int32()), {
      data: places.slice(0, COUNT),
      dictionary: arrow.makeVector(price),
    }),
    visit: vector("visit", new arrow.Struct([field("at", moment), field("towns", towns)])),
    days: vector("days", new arrow.Map_(field("entries", entries))),
  });
  expect(save(learned(arrow.tableFromIPC(arrow.tableToIPC(table))))).toBe(save(learned(rows)));
});

test("DuckDB's rows and columns are those records too, in its own classes or as plain values", async () => {
  const connection = await (await DuckDBInstance.create()).connect();
  const result = await connection.runAndReadAll(`
    select date '2024-01-01' + i::integer as "day",
      timestamp '2024-01-01 00:30' + to_hours(7 * i) as "at",
      ((25 * ((i * 7) % 31) - 150) / 100)::decimal(9, 2) as price,
      case when i % 9 != 4 then i % 5 end as count,
      case when i % 11 != 3 then ['Oslo', 'Bergen', 'Bodø'][1 + i % 3] end as town
    from range(${COUNT}) as rows(i) order by i`);
  for (const rows of [result.getRowObjects(), result.getRowObjectsJS(), result.getColumnsObject()])
    expectSameAsRecords(rows);

  const types = { day: "date", at: "date", price: "number", count: "number", town: "category" };
  const schema = {
    target: "y",
    task: "regression",
    columns: Object.entries(types).map(([name, type]) => ({ name, type })),
  };
  const [ofRecords, ofRows] = [records, result.getRowObjects()].map((rows) => {
    const table = new TableModel({ schema: structuredClone(schema) });
    for (const [i, row] of rows.entries()) table.learnOne(row, targets[i]);
    return table.predictOne(records[7]);
  });
  expect(ofRows).toEqual(ofRecords);

  const nested = await connection.runAndReadAll("select ['a', 'b'] as tags, {'age': 30, 'scores': [1.5, 2]} as user");
  const [wrapped, plain] = [nested.getRowObjects()[0], { tags: ["a", "b"], user: { age: 30, scores: [1.5, 2] } }].map(
    (x) => {
      const model = new AdaptiveRegressor();
      model.learnOne(x, 1);
      return save(model);
    },
  );
  expect(wrapped).toBe(plain);
  connection.closeSync();
});

test.each([
  [{ a: [1, 2], b: [1] }, 'The column "b" must have an item for each row: 2, not 1.'],
  [{ a: [1, 2], b: 2 }, 'The column "b" must be an array with an item for each row, not 2.'],
  [{ a: [1, 2], b: [1, Number.POSITIVE_INFINITY] }, 'Row 2: The feature "b" must be between'],
])("the columns %j are refused, and nothing is learned", (columns, message) => {
  const model = new LinearRegression();
  expect(() => model.learnMany(columns, [1, 2])).toThrow(message);
  expect(save(model)).toBe(save(new LinearRegression()));
});

test("an object may hold Arrow columns", () => {
  const columns = Object.fromEntries(Object.keys(records[0]).map((name) => [name, column(name)]));
  const day = arrow.vectorFromArray(columns.day, new arrow.DateDay());
  expectSameAsRecords({ ...columns, day, town: arrow.vectorFromArray(columns.town) });
});

test.each([AdaptiveRegressor, AdaptiveClassifier])("labels may be an Arrow column or 64-bit integers: %o", (Kind) => {
  const saved = (labels) => {
    const model = new Kind();
    model.learnMany(records, labels);
    return save(model);
  };
  const labels = records.map((_, i) => i % 3);
  const long = BigInt64Array.from(labels, BigInt);
  for (const form of [long, [...long], arrow.makeVector(long), arrow.vectorFromArray(labels)]) {
    expect(saved(form)).toBe(saved(labels));
  }
  const withGap = [...long].with(4, null);
  for (const form of [withGap, arrow.vectorFromArray(withGap)]) expect(() => saved(form)).toThrow(/Row 5.*null/);
});
