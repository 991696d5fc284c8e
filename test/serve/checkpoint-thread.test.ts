import { statSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
// As built, since a thread cannot start from TypeScript.
import { CheckpointThread } from "../../dist/serve/checkpoint-thread.js";
import { Connection } from "../../src/serve/connection.js";
import { Database } from "../../src/serve/database.js";
import { parts } from "./in-process.js";
import { newFolder, range, visit } from "./support.js";

async function withThread() {
  const database = Database.open(newFolder());
  const journal = parts(database, { task: "binary" });
  onTestFinished(() => journal.close().then(() => database.close()));
  journal.thread = new CheckpointThread(database.path);
  await expect.poll(() => journal.thread.isReady, { timeout: 20_000 }).toBe(true);
  const send = (value) => {
    let answer: object | undefined;
    journal.submit({ value, text: JSON.stringify(value) }, (reply) => {
      answer = reply;
    });
    journal.commit();
    return answer;
  };
  const count = (file, table) => file.get(`SELECT count(*) FROM ${table}`)[0];
  return { database, journal, send, counts: () => [count(database, "events"), count(database.journal, "journal")] };
}

const events = (from, count) => range(count, (i) => ({ id: from + i, ...visit(i) }));

test("events are answered while the thread writes a checkpoint, and the journal then keeps just those", async () => {
  const { database, journal, send, counts } = await withThread();
  const first = JSON.parse(send(events(0, 2000)).body);
  expect(journal.flight).toBeDefined();
  expect(JSON.parse(send(events(0, 3)).body)).toEqual(first.slice(0, 3));
  send(events(2000, 5));
  await journal.flight;
  expect(counts()).toEqual([2000, 2]);
  expect(parts(database, { task: "binary" }).state.counts).toEqual({ events: 2008, refused: 0, resent: 3 });
});

test("the write-ahead log is used again, although the main thread reads during every commit", async () => {
  const { database, journal, send } = await withThread();
  const sizes = [];
  for (let round = 0; round < 4; round++) {
    journal.savingMs = 0;
    send(events(2000 * round, 2000));
    database.transaction(() => {
      database.meta("line");
      const observer = new Connection(database.path);
      while (observer.get("SELECT count(*) FROM events")[0] === 2000 * round);
      observer.close();
    });
    await journal.flight;
    sizes.push(statSync(`${database.path}-wal`).size);
  }
  expect(sizes[3]).toBeLessThan(2 * sizes[0]);
});

test("a checkpoint that the thread cannot write stops events, and is written whole once it can be", async () => {
  const { database, journal, send, counts } = await withThread();
  database.exec("CREATE TRIGGER fault BEFORE INSERT ON events BEGIN SELECT raise(ROLLBACK, 'no room'); END");
  send(events(0, 2000));
  send(events(2000, 5));
  await journal.flight;
  expect(send(events(3000, 1))).toMatchObject({ status: 503, body: expect.stringContaining("no room") });
  expect([journal.checkpoint(), ...counts()]).toEqual([false, 0, 2]);
  database.exec("DROP TRIGGER fault");
  expect([journal.checkpoint(), ...counts()]).toEqual([true, 2005, 0]);
  expect(send(events(3000, 1)).status).toBe(200);
});

test("events wait for a checkpoint once the next is due, and are then answered", async () => {
  const { journal, send } = await withThread();
  send(events(0, 2000));
  send(events(2000, 2000));
  expect(send(events(4000, 1))).toBeUndefined();
  await journal.flight;
  expect(journal.state.counts.events).toBe(4001);
});
