import { describe, expect, test } from "vitest";
import { hashText } from "../../src/core/hash.js";
import { save } from "../../src/index.js";
import { random } from "../cli/run.js";
import { unpacked } from "../snapshot/support.js";
import { feed, modelOf } from "./support.js";

function people(count) {
  const next = random(1);
  return Array.from({ length: count }, (_, i) => ({
    salary: 30_000 + 50_000 * next(),
    debt: -1000 * next(),
    bonus: i === 7 ? 98_765.4 : 0,
    email: `person${i}@example.org`,
    town: i === 9 ? "Hamlet" : ["Oslo", "Rome"][i % 2],
    y: 100 + next(),
  }));
}

function numbersIn(data) {
  if (typeof data === "number") return [data];
  if (typeof data !== "object" || data === null) return [];
  return "$f64" in data ? [...unpacked(data)] : Object.values(data).flatMap(numbersIn);
}

/** A frozen table's file, but for its learner. */
function tablePart(rows) {
  const { model, ...table } = JSON.parse(save(feed(modelOf(rows[0]), rows).freeze())).content.state;
  expect(model.kind).toMatch(/^Frozen/);
  return table;
}

describe.each([30, 101, 1260])("the columns, schema and results of a table frozen after %i rows", (count) => {
  const rows = people(count);

  test("hold no row's number, and no hash of a word that one row has", () => {
    const table = tablePart(rows);
    const saved = new Set(numbersIn(table).map(Math.abs));
    const cells = rows.flatMap(({ salary, debt, bonus, y }) => [salary, debt, bonus, y]).filter((cell) => cell !== 0);
    expect(cells.filter((cell) => saved.has(Math.abs(cell)))).toEqual([]);
    const isHashed = (word) => saved.has(Math.abs(hashText(word) >> 1));
    expect(["Oslo", "Hamlet", ...rows.map(({ email }) => email)].filter(isHashed)).toEqual(["Oslo"]);
    expect(JSON.stringify(table)).not.toMatch(/example\.org|Hamlet/);
  });

  test("do not tell a column's only number to within a hundredth", () => {
    const other = rows.map((row) => ({ ...row, bonus: 1.01 * row.bonus }));
    expect(tablePart(other).history.profile).toEqual(tablePart(rows).history.profile);
  });
});
