import * as fs from "node:fs";
import { join } from "node:path";
import { SGD, save } from "online-newton";
import { saveFile } from "online-newton/node";
import { afterEach, expect, test, vi } from "vitest";
import { isPackage } from "../../scripts/build-cli.js";
import { Sink } from "../../src/node/sink.js";
import { workspace } from "../cli/run.js";

vi.mock("node:fs", { spy: true });
afterEach(() => vi.resetAllMocks());

const real = await vi.importActual("node:fs");

function notPermitted() {
  throw Object.assign(new Error("operation not permitted"), { code: "EPERM" });
}

test.each([0o664, 0o600, 0o666])("saving over a file keeps its mode, here %i", (mode) => {
  const path = join(workspace({ "m.json": "old" }).cwd, "m.json");
  fs.chmodSync(path, mode);
  saveFile(path, new SGD());
  expect(fs.statSync(path).mode & 0o777).toBe(mode);
});

test("the file is flushed before it is put in place, and its folder after", () => {
  const { cwd, read } = workspace({ "m.json": "old" });
  const flushed = [];
  vi.mocked(fs.fsyncSync).mockImplementation((descriptor) => {
    flushed.push([fs.fstatSync(descriptor).isDirectory(), read("m.json")]);
  });
  saveFile(join(cwd, "m.json"), new SGD());
  expect(flushed).toEqual([
    [false, "old"],
    [true, save(new SGD())],
  ]);
});

test("saving works where a folder cannot be flushed, as on Windows", () => {
  const { cwd, read } = workspace();
  vi.mocked(fs.fsyncSync).mockImplementation((descriptor) => fs.fstatSync(descriptor).isDirectory() && notPermitted());
  saveFile(join(cwd, "m.json"), new SGD());
  expect(read("m.json")).toBe(save(new SGD()));
});

test("a resumed sink cuts its file where one opened to append cannot be cut, as on Windows", async () => {
  const { cwd, read } = workspace({ "p.csv": "kept\nlost\n" });
  vi.mocked(fs.ftruncateSync).mockImplementation((descriptor, length) => {
    const opened = vi.mocked(fs.openSync).mock;
    const [, flags] = opened.calls[opened.results.findLastIndex(({ value }) => value === descriptor)];
    return flags === "a" ? notPermitted() : real.ftruncateSync(descriptor, length);
  });
  const sink = new Sink(join(cwd, "p.csv"), 5);
  sink.add("ä");
  sink.add(Buffer.from("b\n"));
  await sink.persist();
  sink.close();
  expect([read("p.csv"), sink.bytes]).toEqual(["kept\näb\n", 9]);
});

test("the command line's bundle takes in our files on any system, and leaves packages out", () => {
  const ours = ["./flags.js", "../core/row.js", "/repo/src/a.ts", "C:\\repo\\src\\a.ts", "D:/a.ts", "\\\\host\\a.ts"];
  const theirs = ["commander", "node:fs", "@platformatic/kafka"];
  expect([...ours, ...theirs].filter(isPackage)).toEqual(theirs);
});
