/** Records small folders as a killed server leaves them, and what that server would have said, for samples.test.ts. */
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { mock } from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { TableModel } from "../../../src/index.js";
import { Database, VERSION } from "../../../src/serve/database.js";
import { openService, type ServiceOptions } from "../../../src/serve/index.js";
import { VERSION as FORMAT } from "../../../src/snapshot/format.js";

const CENTURY = 100 * 365 * 24 * 60 * 60 * 1000;
const ROWS = 60;
/** The events of so many last rows are only in the journal, and as many rows are left without a label. */
const LAST = 5;

const featuresOf = (i: number) => ({ price: (7 * i) % 10, town: ["Oslo", "Rome", "NA"][i % 3] });
const isDear = (i: number): boolean => featuresOf(i).price + (i % 4) > 5;

function table(): TableModel {
  const columns = [
    { name: "price", type: "number" as const },
    { name: "town", type: "category" as const },
  ];
  const model = new TableModel({ schema: { target: "paid", task: "regression", columns } });
  for (let i = 0; i < ROWS; i++) model.learnOne(featuresOf(i), 3 * featuresOf(i).price + Math.sin(i));
  return model;
}

interface Sample {
  readonly options: ServiceOptions;
  readonly keys: readonly string[];
  label(row: number): boolean | number;
}

const SAMPLES: Record<string, Sample> = {
  clicks: { options: { task: "binary" }, keys: ["", 'the "shop"'], label: isDear },
  // With a default label, the labels that have come wait beside their rows.
  prices: { options: { load: table(), defaultLabel: 0 }, keys: [""], label: (i) => 3 * featuresOf(i).price },
  offers: { options: { task: "bandit", actions: ["a", "b"], epsilon: 0.2, seed: 1 }, keys: [""], label: isDear },
};

async function open(folder: string, options: ServiceOptions = {}) {
  const service = await openService(folder, options);
  const address = await service.listen();
  const ask = async (path: string, body?: object) =>
    (await fetch(address + path, body && { method: "POST", body: JSON.stringify(body) })).json();
  return { ask, close: service.close };
}

async function record(
  { options, keys, label }: Sample,
  scratch: string,
): Promise<[tables: Buffer, journal: Buffer, said: object]> {
  const [folder, killed] = [join(scratch, "service"), join(scratch, "killed")];
  const rowOf = (i: number) => ({ key: keys[i % keys.length], id: i, features: featuresOf(i) });
  const labelOf = (i: number) => ({ key: keys[i % keys.length], id: i, label: label(i) });
  const steps = Array.from({ length: ROWS }, (_, i) => (i < LAST ? [rowOf(i)] : [rowOf(i), labelOf(i - LAST)]));
  const [events, journal] = [steps.slice(0, -LAST).flat(), steps.slice(-LAST).flat()];

  const first = await open(folder, { ...options, maxAge: CENTURY, retention: CENTURY, port: 0 });
  const answers = await first.ask("/events", events);
  await first.close();
  const { ask, close } = await open(folder);
  await ask("/events", journal);
  cpSync(folder, killed, { recursive: true });
  const { task, rows, waiting, keys: keyCount, counts, quality } = await ask("/status");
  const next = [
    ...Array.from({ length: LAST }, (_, i) => labelOf(ROWS - LAST + i)),
    ...Array.from({ length: 6 }, (_, i) => rowOf(ROWS + i)),
  ];
  const status = { task, rows, waiting, keys: keyCount, counts, quality };
  const said = { events, answers, status, next, nextAnswers: await ask("/events", next) };
  await close();

  const database = Database.open(killed);
  if (!database.isBehind) throw new Error("The sample has nothing in its journal.");
  for (const file of [database, database.journal]) file.emptyLog();
  database.close();
  return [readFileSync(join(killed, "service.db")), readFileSync(join(killed, "journal.db")), said];
}

/** Writes the current version's missing folders, or with `force` all of them. Returns the names written. */
export async function writeFolders(force: boolean): Promise<string[]> {
  const home = fileURLToPath(new URL(`v${VERSION}-format-${FORMAT}`, import.meta.url));
  mkdirSync(home, { recursive: true });
  const names = Object.keys(SAMPLES).filter((name) => force || !existsSync(join(home, `${name}.db.gz`)));
  // With the clock stopped, no checkpoint empties the journal, and the same code writes the same bytes.
  mock.timers.enable({ apis: ["Date", "setInterval"], now: Date.UTC(2025, 0, 1) });
  for (const name of names) {
    const scratch = mkdtempSync(join(tmpdir(), "serve-sample-"));
    const [tables, journal, said] = await record(SAMPLES[name], scratch).finally(() =>
      rmSync(scratch, { recursive: true }),
    );
    writeFileSync(join(home, `${name}.db.gz`), gzipSync(tables));
    writeFileSync(join(home, `${name}.journal.gz`), gzipSync(journal));
    writeFileSync(join(home, `${name}.json`), `${JSON.stringify(said)}\n`);
  }
  mock.timers.reset();
  return names;
}
