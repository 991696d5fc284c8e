import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { SGD, save } from "online-newton";
import { expect, onTestFinished, test, vi } from "vitest";
import { STALE } from "../../src/node/lock-keeper.js";
import { lockModel } from "../../src/node/model-lock.js";
import { workspace } from "../cli/run.js";

function folder() {
  const space = workspace();
  return { ...space, path: join(space.cwd, "m.json"), files: () => readdirSync(space.cwd).sort() };
}

/** Another process that holds the lock, and then runs `then`. */
async function holder(path, then) {
  const program = `import { lockModel } from "./src/node/model-lock.ts";
    await lockModel(${JSON.stringify(path)}); console.log("held"); ${then}`;
  const child = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "--eval", program]);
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

test("a holder whose thread is blocked keeps the lock, and once killed leaves nothing in the way", async () => {
  const { path, files, write } = folder();
  const { child, ended } = await holder(path, BLOCK);
  await new Promise((resolve) => setTimeout(resolve, STALE + 1500));
  await expect(lockModel(path)).rejects.toMatchObject({ code: "model-locked" });
  write(`m.json.${child.pid}.tmp`, "half a model");
  child.kill("SIGKILL");
  await ended;
  const looks = vi.spyOn(process, "kill");
  await (await lockModel(path)).release();
  expect(looks).toHaveBeenCalledOnce();
  looks.mockRestore();
  expect(files()).toEqual([]);
});

test("a program that exits without releasing leaves nothing behind", async () => {
  const { path, files } = folder();
  await (await holder(path, "")).ended;
  expect(files()).toEqual([]);
});

test("a lock left by another host is taken once it has gone untouched", async () => {
  const { path, files, write } = folder();
  mkdirSync(`${path}.lock`);
  write("m.json.lock.owner", `${process.pid}\nanother-host\ntoken`);
  await (await lockModel(path)).release();
  expect(files()).toEqual([]);
});

test("a run that has lost its lock saves aside, and leaves the new holder's files alone", async () => {
  const { path, files, write, read } = folder();
  const lock = await lockModel(path);
  write("m.json", "theirs");
  write("m.json.lock.owner", "1\nanother-host\ntoken");
  expect(() => lock.save(new SGD())).toThrow(/taken it over.*saved as .*m\.json\.\w{8}\.$/);
  await lock.release();
  const aside = files().find((name) => /\.\w{8}$/.test(name));
  expect([read("m.json"), read(aside)]).toEqual(["theirs", save(new SGD())]);
  expect(files()).toEqual(expect.arrayContaining(["m.json.lock", "m.json.lock.owner"]));
});
