/**
 * Runs the built command line again and again in one Node process, since starting Node and loading the code takes far
 * longer than most commands do. With FRESH_PROCESSES=1, as in one of CI's runs, each command gets its own.
 */
import { execFileSync, spawn, spawnSync } from "node:child_process";
import {
  closeSync,
  mkdtempSync,
  openSync,
  readFileSync,
  readSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const MAIN = resolve("dist/cli/main.js");

/** Both ends of a new pipe. Unlike those of `spawn`, they can be waited on without an event loop. */
function pipe(path) {
  execFileSync("mkfifo", [path]);
  const write = openSync(path, "r+");
  return { write, read: openSync(path, "r") };
}

function startHost() {
  const folder = mkdtempSync(join(tmpdir(), "host-"));
  const [requests, replies] = ["requests", "replies"].map((name) => pipe(join(folder, name)));
  const outputs = ["stdout", "stderr"].map((name) => openSync(join(folder, name), "a"));
  const stdio = ["ignore", ...outputs, requests.read, replies.write];
  spawn(process.execPath, [resolve("test/cli/warm-host.mjs"), folder, MAIN], { stdio }).unref();
  for (const descriptor of stdio.slice(1)) closeSync(descriptor);
  return { folder, requests: requests.write, replies: replies.read };
}

let host: ReturnType<typeof startHost> | undefined;

/** The exit status, standard output and standard error of `online-newton WORDS` in `cwd`. */
export function runCommand(words, cwd, input = "") {
  if (process.env.FRESH_PROCESSES) {
    return spawnSync(process.execPath, [MAIN, ...words], { cwd, input, encoding: "utf8", maxBuffer: 1e8 });
  }
  host ??= startHost();
  const { folder, requests, replies } = host;
  writeFileSync(join(folder, "stdin"), input);
  writeFileSync(join(folder, "request"), JSON.stringify({ words, cwd }));
  writeSync(requests, "\n");
  const reply = new Uint8Array(2);
  const hasReplied = readSync(replies, reply) > 0;
  const [stdout, stderr] = ["stdout", "stderr"].map((name) => {
    const text = readFileSync(join(folder, name), "utf8");
    truncateSync(join(folder, name));
    return text;
  });
  const [status, isAlive] = reply;
  if (!isAlive) {
    for (const descriptor of [requests, replies]) closeSync(descriptor);
    host = undefined;
  }
  return { status: hasReplied ? status : null, stdout, stderr };
}
