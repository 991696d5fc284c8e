// The process that warm.ts starts. A byte on descriptor 3 asks for a command, and two on 4 give its status.
import { readFileSync, readSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pathToFileURL } from "node:url";

const [folder, main] = process.argv.slice(2);
const isAsked = () => readSync(3, new Uint8Array(1)) > 0;

/** A command may end the process, as --help does. The folder then stays until its output has been read. */
function onExit(status) {
  writeSync(4, Uint8Array.of(status, 0));
  isAsked();
  rmSync(folder, { recursive: true });
}

process.on("exit", onExit);
for (let count = 0; isAsked(); count++) {
  const { words, cwd } = JSON.parse(readFileSync(join(folder, "request"), "utf8"));
  const stdin = Readable.from([readFileSync(join(folder, "stdin"))], { objectMode: false });
  Object.defineProperty(process, "stdin", { value: stdin, configurable: true });
  process.chdir(cwd);
  process.argv = [process.execPath, main, ...words];
  // The query makes Node run the entry anew. What that imports stays loaded.
  await import(`${pathToFileURL(main)}?${count}`);
  // Queued writes reach their files, and the command's handlers go.
  await new Promise(setImmediate);
  for (const event of ["exit", "SIGINT", "SIGTERM", "SIGHUP"]) process.removeAllListeners(event);
  process.stderr.removeAllListeners("error");
  process.on("exit", onExit);
  writeSync(4, Uint8Array.of(process.exitCode ?? 0, 1));
  process.exitCode = undefined;
}
process.off("exit", onExit);
rmSync(folder, { recursive: true });
