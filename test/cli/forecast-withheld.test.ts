/** What a saved forecaster must not hold. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadFile, saveFile } from "../../src/node/model-file.js";
import { day, forecast, range } from "./forecasting.js";
import { csv, workspace } from "./run.js";

const PERSONAL = /ORD\d|example\.com|4111\d{12}|at door|447700900/;
const GO_ON = { load: "m.json", save: "m.json" };

const order = (i, t, customer = i) => ({
  ...{ t, y: 1 + (i % 3), order: `ORD${i}`, email: `p${customer}@example.com` },
  ...{
    card: `4111${String(7919 * customer).padStart(12, "0")}`,
    note: `leave at door ${i}`,
    sky: i % 4 ? "sun" : "rain",
  },
});

function saving() {
  const { cwd } = workspace();
  const run = async (rows, options) => {
    const results = await forecast(csv(rows), { save: "m.json", ...options }, cwd);
    return { ...results, saved: readFileSync(join(cwd, "m.json"), "utf8") };
  };
  return { cwd, run };
}

test.each([
  ["summed orders", range(120, (i) => order(i, day(Math.floor(i / 3)))), { aggregate: "sum" }],
  ["counted IDs", range(40, (i) => order(i, day(i >> 1))), { aggregate: "count", target: "order" }],
  ["regular customers", range(200, (i) => order(i, day(i >> 2), i % 40)), { aggregate: "sum" }],
  ["orders of several lines", range(48, (i) => order(i >> 2, day(i >> 2))), { aggregate: "sum" }],
  [
    "numbers",
    range(20, (i) => ({ ...order(i, day(i)), phone: 447_700_900_000 + ((7 * i) % 20) })),
    { aggregate: "sum" },
  ],
  ["a plain series", range(40, (i) => ({ ...order(i, day(i)), phone: 447_700_900_000 + i })), {}],
  ["rows of the future", range(40, (i) => ({ ...order(i, day(i)), y: i < 38 ? 1 : "" })), {}],
])("IDs and free text are not saved, and categories are: %s", async (_, rows, options) => {
  const { saved, notes } = await saving().run(rows, options);
  expect(saved).not.toMatch(PERSONAL);
  expect(saved).toContain('"sun"');
  expect(notes).toContain("withheld-columns");
});

test("short files save no ID either, and go on with the categories", async () => {
  const { run } = saving();
  const rows = (from, to) => range(to - from, (i) => order(from + i, day(from + i)));
  expect((await run(rows(0, 2), {})).saved).not.toMatch(PERSONAL);
  await run(rows(2, 14), GO_ON);
  const { saved } = await run([{ ...order(14, day(14)), sky: "fog" }, order(14, day(15))], GO_ON);
  expect(saved).not.toMatch(PERSONAL);
  expect(saved).toContain('"fog"');
});

test("a number that has been learned stays, though it only rises in a later file", async () => {
  const { run } = saving();
  await run(
    range(20, (i) => ({ t: day(i), y: 1, heat: i % 5 })),
    { aggregate: "mean" },
  );
  const { notes } = await run(
    range(12, (i) => ({ t: day(20 + i), y: 1, heat: i })),
    GO_ON,
  );
  expect(notes).not.toContain("withheld-columns");
});

test("a column that the user names is learned, in later files too, and so are rare events that are known ahead", async () => {
  const { run } = saving();
  const row = (i, y) => ({ t: day(i), y, code: `C${i}`, event: i % 9 === 2 ? `Feast number ${i}` : "" });
  const first = await run([...range(20, (i) => row(i, 1)), row(20, "")], { categorical: ["code"] });
  expect(first.knownAhead.toSorted()).toEqual(["code", "event"]);
  expect((await run([row(20, 1)], GO_ON)).saved).toMatch(/C20.*Feast number 20/);
});

test("the IDs in the rows of an earlier release's model are gone once it is saved again", async () => {
  const { cwd, run } = saving();
  const rows = range(21, (i) => order(i, day(i)));
  await run(rows.slice(0, 20), { categorical: ["order", "email", "card", "note"] });
  const path = join(cwd, "m.json");
  const model = loadFile(path);
  model.withheld.chosen = [];
  saveFile(path, model);
  expect((await run(rows.slice(20), GO_ON)).saved).not.toMatch(PERSONAL);
});
