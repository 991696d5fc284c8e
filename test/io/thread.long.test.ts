import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { openBlocks } from "../../dist/io/open.js";
import { OpenTable } from "../../dist/io/table.js";
import { FileSource } from "../../dist/node/file-source.js";
import { openOnThread } from "../../dist/node/read-thread.js";
import { MAIN, workspace } from "../cli/run.js";
import { times } from "./support.js";

/** More rows than the ring of blocks holds, with a column that gains its type late and a bad row now and then. */
const rows = (count, note = "") =>
  `id,x,town,late,note,y\n${times(count, (i) => {
    const x = i % 15_000 === 14_999 ? "oops" : ((i * 37) % 1000) / 8;
    return `r${i},${x},town ${(i % 7) + (i >> 12)},${i > 1500 ? i % 5 : ""},${note},${(i * 37) % 1000 > 400}\n`;
  }).join("")}`;
const FLAGS = "--target y --drop id,note --on-error skip --optimizer sgd --categorical town";
/** Past the size from which a file is read on a thread. */
const large = () => rows(40_000, "-".repeat(150));

function job(contents, options) {
  const path = join(workspace({ input: contents }).cwd, "input");
  return { path, size: statSync(path).size, options: { target: "y", drop: ["note"], ...options } };
}

async function contentsOf(blocks, options) {
  const seen = [];
  const table = new OpenTable(blocks, { ...options, onSkip: (error, ...rest) => seen.push([error.message, rest]) });
  try {
    for await (const batch of table.batches()) {
      while (batch.next()) seen.push([batch.row.entries(), batch.label, batch.line, batch.kept, table.position]);
    }
  } catch ({ name, message, code, place }) {
    seen.push({ name, message, code, place });
  }
  return { seen: seen.map((item) => JSON.stringify(item)), schema: table.schema, notes: table.notes };
}

test.each([
  ["skipped rows", rows(40_000), { onError: "skip" }, 40_000, /r39999/],
  ["a bad row that stops it", gzipSync(rows(20_000)), {}, 15_000, /InputError.*line 15001.*not-a-number/],
  ["a quote that never closes", `${rows(3000)}"r,1\n`, {}, 3001, /InputError.*line 3002.*open-quote/],
])("a thread gives the rows, notes and positions of a file with %s", async (_, contents, more, count, last) => {
  const { path, size, options } = job(contents, { keep: ["id"], track: true, ...more });
  const threaded = await contentsOf(await openOnThread({ path, size, options }), options);
  expect(threaded.seen).toHaveLength(count);
  expect(threaded.seen.at(-1)).toMatch(last);
  expect(threaded).toEqual(await contentsOf(await openBlocks(new FileSource(path, size), options), options));
});

test("a thread's refusal of a file keeps its code", async () => {
  await expect(openOnThread(job(rows(5), { target: "z" }))).rejects.toMatchObject({ code: "absent-column" });
});

test("an abort ends the reading with an error, and closing ends a read that waits", async () => {
  const stop = new AbortController();
  const aborted = await openOnThread(job(rows(5000), {}), stop.signal);
  await aborted.next();
  stop.abort();
  await expect(aborted.next()).rejects.toMatchObject({ name: "AbortError" });
  aborted.close();
  const closed = await openOnThread(job(rows(5), {}));
  await closed.next();
  await closed.next();
  const waiting = closed.next();
  closed.close();
  expect(await waiting).toBeUndefined();
});

test("the command line learns a large file on a thread, to the model that a pipe gives", () => {
  const text = large();
  const { ok, read, cwd } = workspace({
    "a.csv": text,
    "watch.cjs": `require("node:os").availableParallelism = () => 2;
      process.on("worker", (worker) => worker.once("message", ({ kind }) => console.log(kind)));`,
  });
  const words = ["-r", "./watch.cjs", MAIN, ...`learn a.csv ${FLAGS} --predictions file.csv`.split(" ")];
  expect(execFileSync(process.execPath, words, { cwd, encoding: "utf8", stdio: "pipe" })).toMatch(/^opening\n/);
  ok(`learn - ${FLAGS} --predictions pipe.csv`, text);
  expect(read("file.csv") === read("pipe.csv")).toBe(true);
});

test("a bundled program, which lacks the thread's file, reads a large file by itself", () => {
  const { cwd } = workspace({ "a.csv": large() });
  const contents = `import { openTableFile } from "./dist/node/reading.js";
    const { table } = await openTableFile("a.csv", { target: "y", onError: "skip" });
    let count = 0;
    for await (const batch of table.batches()) while (batch.next()) count++;
    console.log(count);`;
  const outfile = join(cwd, "program.mjs");
  buildSync({ stdin: { contents, resolveDir: "." }, bundle: true, platform: "node", format: "esm", outfile });
  expect(execFileSync(process.execPath, [outfile], { cwd, encoding: "utf8" })).toBe("39998\n");
});
