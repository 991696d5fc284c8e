import { DuckDBInstance } from "@duckdb/node-api";
import * as arrow from "apache-arrow";
import { AdaptiveRegressor, LinearRegression, save, TableModel } from "online-newton";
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
