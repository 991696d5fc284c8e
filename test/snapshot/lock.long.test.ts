import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, symlinkSync, utimesSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { buildSync } from "esbuild";
import { SGD, save } from "online-newton";
import { loadFile, saveFile } from "online-newton/node";
import { expect, onTestFinished, test } from "vitest";
import { lockModel } from "../../src/node/model-lock.js";
import { PHISHING, workspace } from "../cli/run.js";

function folder() {
  const space = workspace();
  return { ...space, path: join(space.cwd, "m.json"), files: () => readdirSync(space.cwd).sort() };
}

/** Another process that holds the lock, and then runs `then`. */
async function holder(path, then) {
  const program = `import { lockModel } from "./dist/node/model-lock.js";
    await lockModel(${JSON.stringify(path)}); console.log("held"); ${then}`;
  const child = spawn(process.execPath, ["--input-type=module", "--eval", program]);
  onTestFinished(() => void child.kill("SIGKILL"));
  const ended = once(child, "exit");
  await once(child.stdout, "data");
  return { child, ended };
}

const BLOCK = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)";

test("a second lock is refused, also through a link, and a released one leaves nothing behind", async () => {
  const { cwd, path, files, read } = folder();
  const listeners = process.listenerCount("SIGINT");
  const lock = await lockModel(path);
  expect(process.listenerCount("SIGINT")).toBe(listeners);
  lock.save(new SGD());
  symlinkSync(path, join(cwd, "link.json"));
  await expect(lockModel(join(cwd, "link.json"))).rejects.toMatchObject({ code: "model-locked" });
  await lock.release();
  await (await lockModel(path)).release();
  expect(files()).toEqual(["link.json", "m.json"]);
  expect(read("m.json")).toBe(save(new SGD()));
});

test("a blocked holder keeps a lock that is touched, and once killed leaves nothing in the way", async () => {
  const { path, files, write } = folder();
  const { child, ended } = await holder(path, BLOCK);
  utimesSync(`${path}.lock`, new Date(), new Date());
  // The contender waits for the touched lock to go stale, which it would unless the holder took it back.
  await expect(lockModel(path)).rejects.toMatchObject({ code: "model-locked" });
  write("m.json.0123456789ab.tmp", "half a model");
  write("m.json.notes.tmp", "the user's");
  child.kill("SIGKILL");
  await ended;
  utimesSync(`${path}.lock`, 0, 0);
  await (await lockModel(path)).release();
  expect(files()).toEqual(["m.json.notes.tmp"]);
});

test("a program that exits without releasing leaves nothing behind", async () => {
  const { path, files } = folder();
  await (await holder(path, "")).ended;
  expect(files()).toEqual([]);
});

test("a living holder is not robbed because its process cannot be seen, as from another container", async () => {
  const { path, write } = folder();
  const lock = await lockModel(path);
  write("m.json.lock.owner", `${spawnSync("true").pid}\n${hostname()}\ntoken`);
  await expect(lockModel(path)).rejects.toMatchObject({ code: "model-locked" });
  await lock.release();
});

test("a run whose file another has replaced saves aside, and one whose file was only touched does not", async () => {
  const { path, files, read } = folder();
  const [ours, theirs] = [new SGD({ lr: 0.1 }), new SGD({ lr: 0.2 })];
  const lock = await lockModel(path);
  lock.save(ours);
  utimesSync(path, 0, 0);
  lock.save(ours);
  saveFile(path, theirs);
  expect(() => lock.save(ours)).toThrow(/taken it over.*saved as .*m\.json\.\w{8}\.$/);
  await lock.release();
  expect(files().map(read)).toEqual([save(theirs), save(ours)]);
});

test("two threads that save to one path leave a whole file each time", async () => {
  const { path, files } = folder();
  const program = `const { workerData: { entry, path, size } } = require("node:worker_threads");
    import(entry).then(({ saveFile }) => {
      const value = { snapshot: () => ({ kind: "Zeros", state: { zeros: new Float64Array(size) } }) };
      for (let i = 0; i < 30; i++) saveFile(path, value), JSON.parse(require("node:fs").readFileSync(path, "utf8"));
    });`;
  const entry = pathToFileURL("dist/node/index.js").href;
  const threads = [20_000, 30_000].map(
    (size) => new Worker(program, { eval: true, workerData: { entry, path, size } }),
  );
  expect(await Promise.all(threads.map((thread) => once(thread, "exit")))).toEqual([[0], [0]]);
  expect(files()).toEqual(["m.json"]);
});

test.each([
  ["esm", "app.mjs"],
  ["cjs", "app.cjs"],
])("a program bundled as %s learns and saves, far from any package", (format, name) => {
  const { cwd, path, files } = folder();
  const contents = `import { learnFile } from "./dist/node/index.js";
    learnFile(${JSON.stringify(PHISHING)}, { target: "is_phishing", optimizer: "sgd", save: "m.json" });`;
  const outfile = join(cwd, name);
  buildSync({
    stdin: { contents, resolveDir: "." },
    bundle: true,
    platform: "node",
    format,
    outfile,
    logLevel: "error",
  });
  expect(spawnSync(process.execPath, [name], { cwd, encoding: "utf8" })).toMatchObject({ status: 0, stderr: "" });
  expect([loadFile(path).rows, files()]).toEqual([1250, [name, "m.json"]]);
});
