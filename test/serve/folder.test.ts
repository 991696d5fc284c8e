import { cpSync, existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { AdaptiveClassifier, LabelJoin, LinearRegression } from "online-newton";
import { openService, readDecisions } from "online-newton/serve";
import { expect, onTestFinished, test, vi } from "vitest";
import { Connection } from "../../src/serve/connection.js";
import { Database } from "../../src/serve/database.js";
import { QUEUE_EVENTS } from "../../src/serve/journal.js";
import { parts, start } from "./in-process.js";
import { newFolder, query, range, visit } from "./support.js";

test("a folder keeps its settings, lets its limits change, and refuses to change its models", async () => {
  const first = await start({ task: "multiclass", model: "boosted", classes: ["a", "b", "c"], maxKeys: 1 });
  const twoKeys = ["x", "y"].map((key) => ({ key, features: {}, label: "a" }));
  const second = await first.restart();
  expect(await second.post(twoKeys)).toMatchObject([{ prediction: "a" }, { error: { code: "too-many-keys" } }]);
  const third = await (await second.restart({ maxKeys: 2, task: "multiclass" })).restart();
  expect(await third.post(twoKeys)).toMatchObject([{ prediction: "a" }, { prediction: "a" }]);
  await expect(third.restart({ task: "binary" })).rejects.toThrow(/learn with task: "multiclass"/);
  await expect(third.restart({ defaultLabel: "d" })).rejects.toThrow(/^defaultLabel: .*not one of the classes/);
  expect((await (await third.restart()).status()).keys).toBe(2);
  expect(["", "service.db", "journal.db"].map((name) => statSync(join(first.folder, name)).mode & 0o077)).toEqual([
    0, 0, 0,
  ]);
});

test.each([
  [{}, /give task or load/],
  [{ task: "regression", classes: [1, 2] }, /classes does not go with/],
  [{ task: "binary", classes: ["a", "b", "c"] }, /two different labels/],
  [{ task: "binary", epsilon: 0.1 }, /epsilon does not go with/],
  [{ task: "regression", defaultLabel: "none" }, /^defaultLabel: /],
  [{ task: "bandit", actions: ["a", "a"] }, /twice/],
  [{ task: "binary", port: 70_000 }, /port must be/],
  [{ task: "binary", host: "::" }, /needs a token/],
  [{ task: "binary", load: new LinearRegression() }, /task is regression/],
  [{ load: new AdaptiveClassifier().freeze() }, /frozen model cannot learn/],
])("the options %j are refused, and leave no folder", async (options, message) => {
  const folder = newFolder();
  await expect(openService(folder, options)).rejects.toThrow(message);
  expect(existsSync(folder)).toBe(false);
});

test("a model's file is not taken for a folder", async () => {
  const file = newFolder();
  writeFileSync(file, "{}");
  await expect(openService(file)).rejects.toThrow(/is a file.*give the model as load/);
});

test("a second server, a newer folder and a damaged one are refused", async () => {
  const { folder, service, send } = await start({ task: "binary" });
  await expect(openService(folder)).rejects.toMatchObject({ code: "folder-in-use" });
  expect((await send(visit(1))).status).toBe(200);
  await service.close();
  const database = Database.open(folder);
  database.exec("PRAGMA user_version = 2");
  database.close();
  await expect(openService(folder)).rejects.toThrow(/newer version 2.*Upgrade/);
  const damaged = join(folder, "damaged");
  cpSync(join(folder, "lock"), join(damaged, "lock"));
  writeFileSync(join(damaged, "service.db"), "no database ".repeat(100));
  await expect(openService(damaged)).rejects.toThrow(/cannot be opened/);
});

test("events that only the journal holds are taken under the settings that answered them", async () => {
  const { folder, post } = await start({ task: "binary", maxKeys: 1 });
  await post(["a", "b"].map((key) => ({ key, ...visit(1) })));
  const copy = newFolder();
  cpSync(folder, copy, { recursive: true });
  expect(await (await start({ maxKeys: 5 }, copy)).status()).toMatchObject({
    keys: 1,
    counts: { events: 2, refused: 1 },
  });
});

test("a backup of the tables alone opens, as of its checkpoint, but not beside a later journal", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const first = await start({ task: "binary" });
  await first.post(range(5, visit));
  const running = await first.restart();
  const backup = newFolder();
  mkdirSync(backup);
  const user = new Connection(join(first.folder, "service.db"));
  user.run("VACUUM INTO ?", join(backup, "service.db"));
  user.close();
  await running.post(visit(6));
  const later = await running.restart();
  await later.post(visit(7));
  const mixed = newFolder();
  cpSync(backup, mixed, { recursive: true });
  for (const name of ["journal.db", "journal.db-wal"]) cpSync(join(first.folder, name), join(mixed, name));
  await expect(openService(mixed)).rejects.toThrow(/belongs to a later service.db/);
  const second = await start({}, backup);
  await second.post(visit(5));
  const killed = newFolder();
  cpSync(backup, killed, { recursive: true });
  expect((await (await start({}, killed)).status()).rows).toBe(6);
});

test("a bandit's log has the rewards that only the journal holds, as after a kill", async () => {
  // With no timer, no checkpoint empties the journal.
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const round = (from) =>
    range(20, (i) => [
      { id: from + i, features: { i } },
      { id: from + i - 5, label: i % 2 },
    ]).flat();
  const first = await start({ task: "bandit", actions: ["a", "b"], epsilon: 0.5 });
  await first.post(round(0));
  const { folder, post, service } = await first.restart();
  await post(round(20));
  const killed = newFolder();
  cpSync(folder, killed, { recursive: true });
  const live = [...readDecisions(folder)];
  await service.close();
  const whole = [...readDecisions(folder)];
  expect(whole).toHaveLength(35);
  expect([live, [...readDecisions(killed)]]).toEqual([whole, whole]);
  expect(query(killed, "SELECT count(*) FROM decisions")).toEqual([[15]]);
});

test("an event counts as resent for just the retention, whether or not its first copy has been deleted", () => {
  const database = Database.open(newFolder());
  onTestFinished(() => database.close());
  const journal = parts(database, { task: "binary", retention: 1e9 });
  const [event, now] = [{ id: 1, ...visit(1) }, Date.now()];
  const resentAfter = (time) => journal.state.take(event, undefined, now + time) && journal.state.counts.resent;
  expect([resentAfter(0), resentAfter(1e9 - 1), journal.checkpoint(), resentAfter(1e9 - 1)]).toEqual([0, 1, true, 2]);
  expect([resentAfter(1e9), resentAfter(1e9 + 1)]).toEqual([2, 3]);
});

test("a full queue gets 503, and what it holds is all answered", async () => {
  const database = Database.open(newFolder());
  onTestFinished(() => database.close());
  const journal = parts(database, { task: "binary" });
  const value = range(1000, (id) => ({ id, label: true }));
  const statuses = [];
  const fitting = Math.floor(QUEUE_EVENTS / 1000);
  journal.state.take = () => ({ status: 200 });
  for (let i = 0; i <= fitting; i++) journal.submit({ value, text: "[]" }, ({ status }) => statuses.push(status));
  await journal.close();
  expect(statuses).toEqual([503, ...range(fitting, () => 200)]);
});

test("new events and prompt labels cost no query of their own, and only the newest rows stay in memory", () => {
  const database = Database.open(newFolder());
  onTestFinished(() => database.close());
  const journal = parts(database, { task: "binary" });
  journal.state.entries.room = 25_000;
  const get = vi.spyOn(database, "get");
  /** Commits the events, and counts the rows that were asked for by their ID or their place. */
  function lookups(value) {
    get.mockClear();
    journal.submit({ value, text: JSON.stringify(value) }, ({ body }) => expect(body).not.toMatch(/error|unknown/));
    journal.commit();
    const count = get.mock.calls.filter(([sql]) => sql.includes("key = ?")).length;
    expect(journal.checkpoint()).toBe(true);
    return count;
  }
  const rows = (from) => range(10, (i) => ({ id: from + i, features: { note: "x".repeat(1000) } }));
  const labels = (from) => range(10, (i) => ({ id: from + i, label: true }));
  // From now on both queues' oldest entries are known.
  for (const events of [[{ id: "first", features: {} }], rows(0), rows(10), rows(20), labels(0)]) lookups(events);
  lookups([{ id: "whole", ...visit(0) }]);
  expect(lookups(labels(20))).toBe(0);
  expect([lookups(rows(30)), lookups(rows(40)), lookups(range(10, (i) => ({ id: 50 + i, ...visit(i) })))]).toEqual([
    0, 0, 0,
  ]);
  expect([lookups(labels(40)), lookups(labels(10))]).toEqual([0, 10]);
  expect(journal.state.processor.counts.learned).toBe(40);
});

test("a join on disk equals one in memory, wherever its checkpoints and restarts fall, and with wrong times", () => {
  const folder = newFolder();
  const database = Database.open(folder);
  onTestFinished(() => database.close());
  database.exec("PRAGMA synchronous = OFF");
  const step = fc.record({
    id: fc.oneof(fc.nat(30), fc.nat(4)),
    act: fc.constantFrom(
      "row",
      "row",
      "row",
      "row",
      "label",
      "label",
      "advance",
      "checkpoint",
      "restart",
      "stage",
      "stage",
      "stage",
    ),
    error: fc.constantFrom(...range(20, () => 0), 1e6, -1e6, 50),
  });
  const limits = fc.record({ defaultLabel: fc.constantFrom(0, undefined), maxWaiting: fc.constantFrom(4, 100) });
  // Memory has room for none of the written rows, for a few, or for all.
  const rooms = fc.constantFrom(0, 700, 1e6);
  const property = fc.property(
    fc.array(step, { minLength: 120, maxLength: 120 }),
    limits,
    rooms,
    (steps, options, room) => {
      for (const table of ["meta", "models", "ledgers", "entries", "events"]) database.exec(`DELETE FROM ${table}`);
      const inMemory = new LabelJoin({ model: new LinearRegression(), maxAge: 40, ...options });
      const open = () => parts(database, { task: "regression", maxAge: 40, ...options }, new LinearRegression());
      let journal = open();
      // A thread's checkpoint is sealed, committed and settled at three moments, with events in between.
      let stage = 0;
      const advanceStage = () => {
        if (stage === 0) journal.seal();
        else if (stage === 1) database.apply(journal.sealed.statements);
        else journal.settle();
        stage = (stage + 1) % 3;
      };
      const checkpoint = () => {
        if (stage === 2) advanceStage();
        stage = 0;
        expect(journal.checkpoint()).toBe(true);
      };
      for (const [n, { id, act, error }] of steps.entries()) {
        const time = n + error;
        const { processor, entries } = journal.state;
        entries.room = room;
        if (act === "row") {
          const features = { size: n / 100 };
          expect(processor.handle({ key: "", id, features }, time).prediction).toBe(
            inMemory.predict(id, features, { time }).prediction,
          );
        } else if (act === "label") {
          expect(processor.handle({ key: "", id, label: n }, time)).toBe(inMemory.label(id, n, { time }).status);
        } else if (act === "advance") {
          processor.ledgers.get("")?.advance(time);
          inMemory.advance(time);
        } else if (act === "stage") {
          advanceStage();
        } else {
          checkpoint();
          if (act === "restart") journal = open();
        }
      }
      checkpoint();
      expect([journal.state.processor.waiting, journal.state.processor.counts]).toEqual([
        inMemory.waiting,
        inMemory.counts,
      ]);
      expect(query(folder, "SELECT id, time FROM entries ORDER BY waits DESC, n")).toEqual(
        inMemory.snapshot().state.entries.map(({ id, time }) => [id, time]),
      );
    },
  );
  fc.assert(property, { seed: 1, numRuns: 20 });
});
