/** How a service reads its events' values, and that the model which it gives out reads files alike. */
import { AdaptiveClassifier, AdaptiveRegressor, load, save, TableModel } from "online-newton";
import { readDecisions } from "online-newton/serve";
import { openTable } from "online-newton/stream";
import { describe, expect, test } from "vitest";
import { start } from "./in-process.js";
import { query, range } from "./support.js";

const moment = (i) => new Date(Date.UTC(2024, 0, 1) + i * 5 * 3_600_000);
const takings = (date) => (date.getUTCDay() % 6 === 0 ? 140 : 100);
const DATED = [{ name: "at", type: "date" }];
const modelOf = async ({ request }, key = "") => load((await request(`/model?key=${key}`)).text);

/** Opens a CSV file as `predict` does, which refuses one that lacks a column that the model needs. */
async function open({ schema }, text) {
  (await openTable([text], { schema })).close();
}

describe("ISO dates", () => {
  test("teach what Dates teach, nested or not, with labels early or late", async () => {
    const { post, service, folder } = await start({ task: "regression" });
    const model = new AdaptiveRegressor();
    const events = range(100, (id) => {
      const [features, label] = [{ at: moment(id), user: { since: moment(3 * id), n: id % 4 } }, takings(moment(id))];
      if (id % 2 === 0) model.learnOne(features, label);
      else model.learnPending(model.predictPending(features), label);
      return id % 2 === 0
        ? { features, label }
        : [
            { id, features },
            { id, label },
          ];
    });
    await post(events.flat());
    await service.close();
    expect(query(folder, "SELECT model FROM models")).toEqual([[save(model)]]);
  });

  test.each([
    ["in UTC", (date) => date.toISOString()],
    ["with an offset", (date) => date.toISOString().replace("Z", "-11:00")],
    ["without a time", (date) => date.toISOString().slice(0, 10)],
  ])("%s are read as a table's are, by the service and by GET /model", async (_, spell) => {
    const client = await start({ task: "regression" });
    const rows = range(900, (i) => ({ features: { at: spell(moment(i)) }, label: takings(moment(i)) + Math.sin(i) }));
    await client.post(rows);
    const learned = new TableModel({ schema: { target: "y", task: "regression", columns: DATED } });
    for (const { features, label } of rows) learned.learnOne(features, label);
    const served = await modelOf(client);
    for (const day of [new Date("2024-07-06T20:00Z"), new Date("2024-07-10T20:00Z")]) {
      const features = { at: spell(day) };
      const { prediction } = await client.post({ features });
      expect(prediction).toBeCloseTo(takings(day), -1);
      expect(prediction).toBe(learned.predictOne(features).prediction);
      expect(served.predictOne(features).prediction).toBe(learned.freeze().predictOne(features).prediction);
    }
    expect((await client.status()).changes).toEqual([]);
  });

  test("stay dates after a stray word", async () => {
    const client = await start({ task: "regression" });
    const rows = range(300, (i) => ({ features: { at: moment(i) }, label: takings(moment(i)) + Math.sin(i) }));
    await client.post(rows.with(2, { features: { at: "never" }, label: 100 }));
    expect((await modelOf(client)).schema.columns).toEqual(DATED);
    expect((await client.post({ features: { at: "2024-03-09T12:00Z" } })).prediction).toBeCloseTo(140, -1);
  });

  test("stay categories in a field that a saved model knows so", async () => {
    const model = new AdaptiveRegressor();
    const features = (i) => ({ release: `2024-01-0${1 + (i % 3)}` });
    for (let i = 0; i < 90; i++) model.learnOne(features(i), 10 * (i % 3));
    const client = await start({ load: model });
    expect((await client.post({ features: features(2) })).prediction).toBe(model.predictOne(features(2)));
    expect((await modelOf(client)).predictOne(features(2)).prediction).toBe(model.freeze().predictOne(features(2)));
  });

  test("are dates in a bandit's context", async () => {
    const { post, folder } = await start({ task: "bandit", actions: ["a", "b"] });
    await post([
      { id: 1, features: { at: "2024-07-06T12:00:00Z" } },
      { id: 1, label: 1 },
    ]);
    expect([...readDecisions(folder)][0].x).toMatchObject({ "at:weekday": "Sat", "at:hour": "12" });
  });
});

describe("labels that are written alike", () => {
  test.each([
    [[0, 1, 2], undefined],
    [["maybe", true, false], undefined],
    [
      [5, 6, 7],
      ["5", 6, "7"],
    ],
  ])("are one class, among %j with the classes %j", async (labels, classes) => {
    const client = await start({ task: "multiclass", classes, maxClasses: classes ? undefined : 3 });
    const events = range(90, (id) => {
      const [features, label] = [{ x: "abc"[id % 3] }, id % 2 ? labels[id % 3] : String(labels[id % 3])];
      return id % 5
        ? { features, label }
        : [
            { id, features },
            { id, label },
          ];
    });
    await client.post(events.flat());
    const { counts, quality } = await client.status();
    expect(counts.refused).toBe(0);
    expect(quality.overall.accuracy).toBeGreaterThan(0.8);
    const features = { x: "b" };
    for (const said of [await client.post({ features }), (await modelOf(client)).predictOne(features).toJSON()]) {
      expect(Object.keys(said.probabilities)).toHaveLength(3);
      expect(said.probabilities[labels[1]]).toBeGreaterThan(0.9);
    }
  });

  test("lose no probability in the answers of a saved model that has both", async () => {
    const client = await start({ load: new AdaptiveClassifier({ classes: [1, "1", 2] }) });
    for (const said of [await client.post({ features: {} }), (await modelOf(client)).predictOne({}).toJSON()]) {
      expect(said.probabilities[1] + said.probabilities[2]).toBeCloseTo(1, 10);
    }
  });
});

describe("the columns of GET /model", () => {
  const house = (i) => ({ features: { rooms: i % 5, garden: i % 2 === 0 }, label: 10 * (i % 5) + (i % 2 ? 0 : 30) });
  const COLUMNS = [
    { name: "rooms", type: "number" },
    { name: "garden", type: "boolean" },
  ];

  test("owe nothing to rows that were not learned", async () => {
    const client = await start({ task: "regression" });
    await client.post([{ features: { rooms: "many", garden: 1 } }, ...range(100, house)]);
    await client.post([{ features: { romos: 3, garden: "shared" } }, { id: 1, features: { floor: 2, garden: 7 } }]);
    expect((await modelOf(await client.restart())).schema.columns).toEqual(COLUMNS);
  });

  test("are needed only if most rows held them, and are read if they are there", async () => {
    const client = await start({ task: "regression" });
    await client.post([
      ...range(100, house),
      { id: 1, features: { romos: 3, garden: "shared" } },
      { id: 1, label: 60 },
    ]);
    await client.post(range(10, (i) => ({ key: "flats", features: { floor: i }, label: i })));
    const table = await modelOf(client);
    expect(table.schema.columns.slice(0, 3)).toEqual([...COLUMNS, { name: "romos", type: "number", optional: true }]);
    await open(table, "rooms,garden\n3,true\n");
    await expect(open(table, "romos,garden\n3,true\n")).rejects.toThrow(/needs "rooms"/);
    const flats = await modelOf(client, "flats");
    await open(flats, "floor\n3\n");
    const direct = new AdaptiveRegressor();
    for (let i = 0; i < 10; i++) direct.learnOne({ floor: i }, i);
    expect(flats.predictOne({ floor: 8 }).prediction).toBe(direct.freeze().predictOne({ floor: 8 }));
  });
});
