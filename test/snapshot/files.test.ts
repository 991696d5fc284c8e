import * as fs from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { SGD, save } from "online-newton";
import { saveFile } from "online-newton/node";
import { afterEach, describe, expect, test, vi } from "vitest";
import { isPackage } from "../../scripts/build-cli.js";
import { Sink } from "../../src/node/sink.js";
import { workspace } from "../cli/run.js";

vi.mock("node:fs", { spy: true });
afterEach(() => vi.resetAllMocks());

const real = await vi.importActual("node:fs");

function notPermitted() {
  throw Object.assign(new Error("operation not permitted"), { code: "EPERM" });
}

function fail(code) {
  throw Object.assign(new Error(code), { code, errno: -constants.errno[code] });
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

describe("a file that is a mount point", () => {
  function mounted() {
    const space = workspace({ "m.json": "old".repeat(1000) });
    const path = join(space.cwd, "m.json");
    vi.mocked(fs.renameSync).mockImplementation((from, to) =>
      to === path ? fail("EBUSY") : real.renameSync(from, to),
    );
    return { ...space, path };
  }

  test("is written in place", () => {
    const { cwd, path, read } = mounted();
    const { ino } = fs.statSync(path);
    saveFile(path, new SGD());
    expect([read("m.json"), fs.statSync(path).ino, fs.readdirSync(cwd)]).toEqual([save(new SGD()), ino, ["m.json"]]);
  });

  test("and cannot be written leaves the model beside it, and the error says where", () => {
    const { cwd, path, read } = mounted();
    vi.mocked(fs.openSync).mockImplementation((name, ...rest) =>
      name === path ? fail("EROFS") : real.openSync(name, ...rest),
    );
    expect(() => saveFile(path, new SGD())).toThrow(
      /m\.json: read-only file system\. .* kept as .*m\.json\.\w+\.new\.$/,
    );
    expect(read(fs.readdirSync(cwd).find((name) => name.endsWith(".new")))).toBe(save(new SGD()));
  });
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
