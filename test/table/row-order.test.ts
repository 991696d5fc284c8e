import { openTable } from "online-newton/stream";
import { expect, test } from "vitest";
import { reasonToShuffle } from "../../src/table/row-order.js";
import { csv, random } from "../cli/run.js";

const next = random(1);

/** The columns that each second opening reads, and the number of rows that the table itself then gives. */
async function looks(make) {
  const text = csv(Array.from({ length: 5000 }, (_, i) => make(i)));
  const table = await openTable([text], { target: "y" });
  const opened = [];
  const reopen = (schema) => {
    opened.push(schema.columns.filter(({ type }) => type !== "ignored").map(({ name }) => name));
    return openTable([text], { schema });
  };
  expect(await reasonToShuffle(table, reopen, [""])).toBeUndefined();
  let rows = 0;
  for await (const _ of table) rows++;
  return [opened, rows];
}

test.each([
  ["classes", () => Number(next() < 0.3)],
  ["quantities", next],
])("an ordinary table of %s is not opened a second time, and loses no row", async (_, label) => {
  const row = (id) => ({ id, time: 1.7e9 + 7 * id, flag: 0, x: next(), town: next() < 0.5 ? "a" : "b", y: label() });
  expect(await looks(row)).toEqual([[], 5000]);
});

test("a second opening reads only the columns that the first rows leave in doubt", async () => {
  expect(await looks(() => ({ x: next(), land: "NO", y: next() }))).toEqual([[["land"]], 5000]);
});
