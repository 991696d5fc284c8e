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
  ["a placeholder among numbers", range(40, (i) => ({ ...order(i, day(i)), phone: i % 2 && 447_700_900_000 + i })), {}],
  ["a slip among numbers", range(40, (i) => ({ ...order(i, day(i)), phone: i === 7 ? 1.5 : 447_700_900_000 + i })), {}],
  [
    "a last order that has no amount",
    range(40, (i) => ({
      ...{ ...order(i, day(i)), y: i < 39 ? 1 : "", phone: 447_700_900_000 + ((7 * i) % 40) },
      note: i % 13 ? "" : `leave at door ${i}`,
    })),
    { aggregate: "sum" },
  ],
  [
    "rows of the future",
    range(40, (i) => ({ ...order(i, day(i)), y: i < 38 ? 1 : "", phone: 447_700_900_000 + i })),
    {},
  ],
])("IDs and free text are not saved, and categories are: %s", async (_, rows, options) => {
  const { saved, notes } = await saving().run(rows, options);
  expect(saved).not.toMatch(PERSONAL);
  expect(saved).toContain('"sun"');
  expect(notes).toContain("withheld-columns");
});

test.each([
  ["a price that is marked down each week", (i) => 100 - 4 * Math.floor(i / 7), { aggregate: "sum" }],
  ["a large, round amount", (i) => (i % 10 < 2 ? 2e9 : 0), {}],
])("%s is no ID", async (_, cell, options) => {
  const rows = range(72, (i) => ({ t: day(i), y: i < 70 ? 5 + (i % 3) : "", x: cell(i) }));
  expect((await saving().run(rows, options)).notes).not.toContain("withheld-columns");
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
  const rows = range(21, (i) => ({ ...order(i, day(i)), phone: 447_700_900_000 + i }));
  await run(rows.slice(0, 20), { categorical: ["order", "email", "card", "note"], numeric: ["phone"] });
  const path = join(cwd, "m.json");
  const model = loadFile(path);
  model.withheld.chosen = [];
  saveFile(path, model);
  expect((await run(rows.slice(20), GO_ON)).saved).not.toMatch(PERSONAL);
});

test("free text is not saved though its column was blank in the first file, and a late category is", async () => {
  const { run } = saving();
  const row = (i, note, sky) => ({ t: day(i), y: 1, note, sky });
  await run(range(20, (i) => row(i, "", "")));
  const later = range(12, (i) => row(20 + i, i % 4 ? "" : `please call Mrs Okafor${i} first`, "light rain"));
  const { saved } = await run(later, GO_ON);
  expect(saved).not.toMatch(/okafor/i);
  expect(saved).toContain("light rain");
});

test("an order's serial number is found out after first files that were too short to tell", async () => {
  const { run } = saving();
  const rows = (from, to) => range(to - from, (i) => ({ t: day(from + i), y: 1, n: 777_000 + from + i }));
  await run(rows(0, 6), { aggregate: "sum" });
  await run(rows(6, 12), GO_ON);
  const { saved } = await run(rows(12, 60), GO_ON);
  expect(saved).not.toMatch(/7770\d\d\b/);
  expect(saved).toContain('"ids":["n"]');
});

test("a note says when a long series still holds what it learned of such a column", async () => {
  const { cwd, run } = saving();
  const rows = range(840, (i) => ({ t: day(i), y: 1 + (i % 3), email: `p${i % 40}@example.com` }));
  await run(rows.slice(0, 800), { categorical: ["email"] });
  const model = loadFile(join(cwd, "m.json"));
  model.withheld.chosen = [];
  saveFile(join(cwd, "m.json"), model);
  const { saved, notes } = await run(rows.slice(800), GO_ON);
  expect(saved).toMatch(PERSONAL);
  expect(notes).toEqual(["withheld-columns", "learned-before"]);
});
