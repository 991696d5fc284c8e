import { AdaptiveClassifier, AdaptiveRegressor, LabelJoin, load, save, TableModel } from "online-newton";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { answerOf } from "../../src/processor/event.js";
import { start } from "./in-process.js";
import { query, range, visit } from "./support.js";

const classifier = () => new AdaptiveClassifier({ classes: [false, true], maxClasses: 2 });
const said = (model, features) => {
  const { prediction, probabilities } = model.predictPending(features).toJSON();
  return { prediction, probabilities };
};

describe("POST /events", () => {
  test("answers the four forms as the library does, with a model for each key, across a restart", async () => {
    let client = await start({ task: "binary" });
    const joins = {
      "": new LabelJoin({ model: classifier() }),
      "shop\0\ud800": new LabelJoin({ model: classifier() }),
    };
    for (let i = 0; i < 40; i++) {
      const key = Object.keys(joins)[i % 2];
      const join = joins[key];
      const { features, label } = visit(i);
      const events = [{ features }, { id: i, features }, { features, label, weight: 2 }, { id: i - 6, label: !label }];
      const before = said(join.model, features);
      join.predict(i, features);
      join.model.learnOne(features, label, 2);
      const expected = [before, { id: i, ...before }, before, { id: i - 6, status: join.label(i - 6, !label).status }];
      expect(await client.post(events.map((event) => ({ key: key || null, ...event })))).toEqual(expected);
      if (i === 20) client = await client.restart();
    }
    expect(await client.status()).toMatchObject({ rows: 74, waiting: 6, keys: 2, counts: { events: 160, unknown: 6 } });
    await client.service.close();
    const models = query(client.folder, "SELECT model FROM models").map(([text]) => text);
    expect(models).toEqual(Object.values(joins).map(({ model }) => save(model)));
  });

  test("gives a regressor's interval, and tells how often it held", async () => {
    const { post, status } = await start({ task: "regression" });
    const model = new AdaptiveRegressor();
    const rows = range(400, (i) => ({ features: { size: i % 10 }, label: 3 * (i % 10) + Math.sin(i * i) }));
    await post(rows);
    for (const { features, label } of rows) model.learnOne(features, label);
    const expected = { prediction: model.predictOne({ size: 4 }), interval: model.predictInterval({ size: 4 }) };
    expect(await post({ features: { size: 4 } })).toEqual(expected);
    expect(await post({ id: "a", features: { size: 4 } })).toEqual({ id: "a", ...expected });
    expect((await status()).quality.overall.coverage).toBeCloseTo(0.9, 1);
    // Late labels are held to the intervals that their rows got.
    await post(range(400, (id) => ({ id, features: { size: 4 } })));
    await post(range(400, (id) => ({ id, label: expected.interval[1] + 1 })));
    expect((await status()).quality.overall.coverage).toBeCloseTo(0.45, 1);
  });

  test("learns a resent event once, and gives it its first answer again, also after a restart", async () => {
    let client = await start({ task: "binary" });
    const events = [
      { id: "a", features: { n: 1 } },
      { id: "a", label: true },
      { id: "b", features: { n: 2 }, label: true },
    ];
    const first = await client.post(events);
    for (let round = 0; round < 2; round++) {
      await client.post(range(5, visit));
      expect(await client.post(events)).toEqual(first);
      expect(await client.post(' {"features": {"n": 1.0}, "id": "a", "label": null}')).toEqual(first[0]);
      expect(await client.post({ id: "a", label: false })).toEqual({ id: "a", status: "repeated" });
      expect(await client.post({ ...events[2], label: false })).toEqual({ ...first[2], status: "repeated" });
      expect((await client.post({ id: "a", label: "maybe" })).error.field).toBe("label");
      client = await client.restart();
    }
    expect(await client.status()).toMatchObject({ rows: 12, counts: { resent: 12 } });
  });

  test("knows an ID that JSON must escape, after a restart", async () => {
    const first = await start({ task: "binary" });
    const events = ['"', "\\", "\n", "\0", "\ud800", "é", 7].flatMap((id) => [
      { id, features: {} },
      { id, label: true },
    ]);
    const answers = await first.post(events);
    const { post, status } = await first.restart();
    expect(await post(events)).toEqual(answers);
    expect((await status()).counts).toMatchObject({ learned: 7, resent: 14 });
  });

  test("names each class by its text, whatever that is", () => {
    const probabilities = new Map([7, "__proto__", "7", "valueOf"].map((label) => [label, 0.25]));
    expect(JSON.stringify(answerOf(1, { prediction: 7, probabilities }, true))).toBe(
      '{"id":1,"prediction":7,"probabilities":{"7":0.5,"__proto__":0.25,"valueOf":0.25}}',
    );
  });

  test("takes a label that came too early when it is sent again", async () => {
    const { post } = await start({ task: "binary" });
    const label = { id: 1, label: true };
    const [early, , late] = await post([label, { id: 1, features: {} }, label]);
    expect([early.status, late.status]).toEqual(["unknown", "learned"]);
  });

  test("takes an empty ID for none, so that such events are not all one", async () => {
    const { post, status } = await start({ task: "binary" });
    await post(range(5, (i) => ({ id: "", ...visit(i) })));
    expect(await status()).toMatchObject({ rows: 5, counts: { resent: 0 } });
  });

  test("refuses a bad event by its field, changes nothing, and lets the rest of a list go on", async () => {
    const { send, post, request } = await start({ task: "binary", maxKeys: 1 });
    await post([...range(20, visit), { id: "w", features: {} }]);
    const before = (await request("/model")).text;
    const bad = [
      [{ features: {}, lable: true }, "lable"],
      [{ features: "price" }, "features"],
      [{ id: "x" }, "features"],
      [{ label: true }, "id"],
      [{ id: "", label: true }, "id"],
      [{ id: 1e30, label: true }, "id"],
      [{ key: "k".repeat(1001), features: {} }, "key"],
      [{ features: { price: 1e200 }, label: true }, "price"],
      [{ features: {}, label: "maybe" }, "label"],
      [{ id: "w", label: [] }, "label"],
      [{ id: "w", label: true, weight: -1 }, "weight"],
      [{ features: {}, weight: 2 }, "weight"],
      [{ features: {}, actions: ["a"] }, "actions"],
      [{ key: "second", features: {}, label: true }, "key", 409],
    ];
    for (const [event, field, status = 400] of bad) {
      expect(await send(event), JSON.stringify(event)).toMatchObject({ status, body: { error: { field } } });
    }
    for (const body of ["{oops", "", "7", Buffer.of(0x22, 0xff, 0x22)]) expect((await send(body)).status).toBe(400);
    expect((await request("/model")).text).toBe(before);
    const answers = await post([bad[0][0], null, { id: "w", label: "yes" }]);
    expect(answers).toMatchObject([{ error: { field: "lable" } }, { error: {} }, { status: "learned" }]);
  });

  test("refuses any label but the given classes", async () => {
    const { post } = await start({ task: "multiclass", classes: ["cat", "dog", 3] });
    expect((await post({ features: {}, label: 3 })).probabilities).toHaveProperty("dog");
    const { error } = await post({ features: {}, label: "Cat" });
    expect(error).toMatchObject({
      code: "unknown-class",
      field: "label",
      message: expect.stringContaining('"cat", "dog", 3'),
    });
  });

  test("reads columns, dates and labels as the table of a loaded model did", async () => {
    const columns = [
      { name: "price", type: "number", unit: "$" },
      { name: "day", type: "date", dateOrder: "dmy" },
    ];
    const table = new TableModel({
      schema: { target: "kind", task: "binary", positive: "spam", negative: "ham", columns },
    });
    const row = (i) => ({
      features: { price: `$${i % 10}`, day: `0${1 + (i % 9)}/03/2024` },
      label: i % 10 > 4 ? "Spam" : "ham",
    });
    for (const { features, label } of range(30, row)) table.learnOne(features, label);
    const client = await (await start({ load: table })).restart({ load: table });
    for (const { features, label } of range(10, row)) {
      expect(await client.post({ features, label })).toEqual(table.predictOne(features).toJSON());
      table.learnOne(features, label);
    }
    expect((await client.request("/model")).text).toBe(save(table.freeze()));
    expect(
      await client.post([
        { id: 1, features: row(9).features },
        { id: 1, label: "eggs" },
        { id: 1, label: "spam" },
      ]),
    ).toMatchObject([{ prediction: "spam" }, { error: { field: "label" } }, { status: "learned" }]);
    expect((await client.post({ features: { price: "dear" } })).error.field).toBe("price");
    await expect(client.restart({ load: table })).rejects.toThrow(/started from another model/);
  });
});

/** Puts the service's clock and its timer in the test's hands. Gives the function that moves both. */
function useClock() {
  vi.useFakeTimers({ toFake: ["Date", "setInterval", "clearInterval", "performance"], now: Date.UTC(2025, 0, 1) });
  onTestFinished(() => void vi.useRealTimers());
  return (seconds) => {
    vi.setSystemTime(Date.now() + 1000 * seconds);
    vi.advanceTimersByTime(3000);
  };
}

describe("the clock", () => {
  test("gives waiting rows the default label when no traffic comes, or no server runs, and they count", async () => {
    const pass = useClock();
    let client = await start({ task: "binary", defaultLabel: false, maxAge: 60_000, maxWaiting: 3 });
    const answers = await client.post(range(4, (id) => ({ id, features: { id } })));
    expect(answers.map(({ kept }) => kept)).toEqual([undefined, undefined, undefined, false]);
    expect((await client.status()).warnings).toMatchObject([{ code: "full" }]);
    pass(10);
    expect(await client.post([1, 3].map((id) => ({ id, label: true })))).toMatchObject([
      { status: "learned" },
      { status: "dropped" },
    ]);
    expect(await client.status()).toMatchObject({ rows: 0, waiting: 3 });
    pass(60);
    const loss = { rows: 3, value: expect.closeTo(Math.LN2, 10) };
    expect(await client.status()).toMatchObject({ waiting: 0, counts: { defaulted: 2 }, quality: { overall: loss } });

    await client.post({ id: "last", features: {} });
    await client.service.close();
    pass(600);
    client = await client.restart();
    expect(await client.status()).toMatchObject({ rows: 4, waiting: 0 });
  });

  test.each([undefined, false])("learns an ID once if its label repeats the features (default %s)", async (given) => {
    const pass = useClock();
    const { post, status } = await start({ task: "binary", defaultLabel: given, maxAge: 60_000 });
    const features = { n: 1 };
    await post(["a", "b", "late"].map((id) => ({ id, features })));
    const answers = await post([
      { id: "a", features, label: true },
      { id: "a", label: true },
      { id: "b", label: true },
      { id: "b", features, label: true },
    ]);
    expect(answers.map(({ status }) => status)).toEqual(["learned", "repeated", "learned", "repeated"]);
    expect(answers[0]).toHaveProperty("probabilities");
    pass(70);
    // Without a default label this row has left unlearned, so the event is the first to teach it.
    expect((await post({ id: "late", features, label: true })).status).toBe(given === false ? "expired" : undefined);
    const { rows, waiting, counts } = await status();
    expect([rows, waiting, counts.defaulted]).toEqual([3, 0, given === false ? 1 : undefined]);
  });

  test.each([undefined, false])("learns an ID once if its bare row comes afterwards (default %s)", async (given) => {
    const pass = useClock();
    const first = await start({ task: "binary", defaultLabel: given, maxAge: 60_000 });
    await first.post({ id: "a", features: { n: 1 }, label: true });
    const { post, status } = await first.restart();
    expect(await post({ id: "a", features: { n: 1 } })).toHaveProperty("probabilities");
    expect(await post({ id: "a", label: true })).toEqual({ id: "a", status: "repeated" });
    pass(70);
    expect(await status()).toMatchObject({ rows: 1, waiting: 0, counts: { repeated: 2 } });
  });

  test("drops old events and IDs from the folder", async () => {
    const pass = useClock();
    const { post, folder } = await start({ task: "binary", maxAge: 60_000, retention: 3_600_000 });
    await post([{ id: 1, features: { name: "Ada" } }, visit(1)]);
    const counts = () => query(folder, "SELECT count(*) FROM events UNION ALL SELECT count(*) FROM entries").flat();
    pass(0);
    expect(counts()).toEqual([2, 1]);
    pass(100);
    pass(100);
    expect(counts()).toEqual([2, 0]);
    pass(3600);
    expect(counts()).toEqual([0, 0]);
  });
});

describe("GET /status", () => {
  test("gives the loss of the answers beside a constant's, overall and lately", async () => {
    const { post, status } = await start({ task: "binary" });
    const rows = range(1200, visit);
    const answers = [...(await post(rows.slice(0, 600))), ...(await post(rows.slice(600)))];
    const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
    const losses = rows.map(({ label }, i) => -Math.log(answers[i].probabilities[label]));
    const share = mean(rows.map(({ label }) => Number(label)));
    const { quality, strongest, warnings } = await status();
    expect(quality.overall.value).toBeCloseTo(mean(losses), 10);
    expect(quality.recent).toMatchObject({ rows: 1000, value: expect.closeTo(mean(losses.slice(200)), 10) });
    expect(quality.overall.constant).toBeCloseTo(-share * Math.log(share) - (1 - share) * Math.log(1 - share), 1);
    expect([strongest[0].feature, warnings]).toEqual(["price", []]);
  });

  test.each([
    [{ task: "binary" }, ["no-labels"]],
    [{ task: "bandit", actions: ["a", "b"] }, ["no-labels"]],
    [{ task: "binary", defaultLabel: false }, ["long-wait"]],
    [{ task: "binary", defaultLabel: false, maxAge: 600_000 }, []],
  ])("with %j and labels for clicks alone, warns of %j", async (options, expected) => {
    const { post, status } = await start(options);
    for (const from of [0, 505]) await post(range(505, (i) => ({ id: from + i, features: {} })));
    await post(range(10, (id) => ({ id, label: true })));
    expect((await status()).warnings.map(({ code }) => code)).toEqual(expected);
  });

  test("names the columns that have changed, and remembers them over a restart", async () => {
    let client = await start({ task: "binary" });
    await client.post(range(900, visit));
    client = await client.restart();
    await client.post(
      range(200, (i) => ({ features: { ...visit(i).features, price: 100 * visit(i).features.price, town: null } })),
    );
    const { changes } = await (await client.restart()).status();
    expect(changes.map(({ column, kind }) => `${column} ${kind}`).sort()).toEqual(["price larger", "town missing"]);
  });

  test.each([
    ["other numerals of the same size", (price) => (price + 0.5).toFixed(2), []],
    ["numbers", (price) => price, []],
    ["cents", (price) => String(100 * price), ["price larger"]],
    ["words", (price) => `${price},50 €`, ["price unseen"]],
  ])("watches numerals as numbers, when they turn into %s", async (_, spell, expected) => {
    const { post, status, request } = await start({ task: "binary" });
    const spelt = (how) => (i) => ({ ...visit(i), features: { price: how(visit(i).features.price) } });
    await post(range(900, spelt(String)));
    expect(load((await request("/model")).text).schema.columns).toEqual([{ name: "price", type: "number" }]);
    await post(range(200, spelt(spell)));
    expect((await status()).changes.map(({ column, kind }) => `${column} ${kind}`)).toEqual(expected);
  });
});

test("GET /model is the frozen model of a key", async () => {
  const { post, request } = await start({ task: "binary" });
  const model = classifier();
  const rows = range(100, visit);
  await post(rows.map((row) => ({ key: "a/b", ...row })));
  for (const { features, label } of rows) model.learnOne(features, label);
  const frozen = load((await request("/model?key=a%2Fb")).text);
  const { features } = visit(2);
  expect(frozen.predictOne(features).probabilities.get("true")).toBe(
    model.freeze().predictProbaOne(features).get(true),
  );
  expect([(await request("/model")).status, (await request("/model?key=c")).status]).toEqual([404, 404]);
});

test("GET /metrics counts for Prometheus", async () => {
  const { post, request } = await start({ task: "binary" });
  await post([visit(1), { id: 1, features: {} }, {}]);
  const lines = (await request("/metrics")).text.split("\n");
  const expected = [
    'events_total{outcome="taken"} 2',
    'events_total{outcome="refused"} 1',
    "waiting_rows 1",
    "answer_seconds_count 1",
  ];
  expect(lines).toEqual(expect.arrayContaining(expected.map((line) => `online_newton_${line}`)));
});
