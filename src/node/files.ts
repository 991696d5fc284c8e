import { accessSync, type BigIntStats, constants, existsSync, fstatSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { getSystemErrorMap } from "node:util";
import { InputError, printable } from "../core/errors.js";
import { phrase, setting } from "../core/phrase.js";
import { replaceFile } from "./replace.js";

/** The path that stands for standard input or output. */
export const STANDARD = "-";

type Verb = "read" | "write";

/** "Cannot read x: it is a folder." */
export function fileError(
  verb: Verb,
  path: string,
  reason: string,
  code = `cannot-${verb}`,
  cause?: unknown,
): InputError {
  return new InputError(`Cannot ${verb} ${printable(path)}: ${reason}.`, { code, place: { file: path }, cause });
}

/** A failure of the system in the user's words. Any other error is returned as it is. */
export function systemError(verb: Verb, path: string, error: unknown): unknown {
  const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
  return reason ? fileError(verb, path, reason, undefined, error) : error;
}

/** Runs `action`, and words a failure of the system as "Cannot read x: no such file or directory." */
export function onFile<Result>(verb: Verb, path: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw systemError(verb, path, error);
  }
}

/** The bytes in a file, or in standard input for "-", unless it is a pipe. Refuses what cannot be read. */
export function inputSize(path: string): number | undefined {
  const stats = onFile("read", path, () => {
    if (path === STANDARD) return fstatSync(0);
    accessSync(path, constants.R_OK);
    return statSync(path);
  });
  if (stats.isDirectory()) throw fileError("read", path, "it is a folder");
  return stats.isFile() ? stats.size : undefined;
}

/** The path with its symbolic links followed, whether or not the file exists yet. */
export function realPath(path: string): string {
  // A pipe behind /dev/stdout has no path of its own.
  if (existsSync(path)) return statSync(path).isFIFO() ? path : realpathSync(path);
  const whole = resolve(path);
  return dirname(whole) === whole ? whole : join(realPath(dirname(whole)), basename(whole));
}

/** Replaces a file, whole or not at all, by the pieces of text that `fill` writes. */
export function writePieces(path: string, fill: (write: (text: string) => void) => void): void {
  onFile("write", path, () => replaceFile(realPath(path), fill));
}

export function writeText(path: string, text: string): void {
  writePieces(path, (write) => write(text));
}

/** What two names of one file have in common, be they symbolic or hard links. Some file systems have no inodes. */
function identity(path: string): string {
  let stats: BigIntStats | undefined;
  if (path === STANDARD) stats = fstatSync(0, { bigint: true });
  else if (existsSync(path)) stats = statSync(path, { bigint: true });
  return stats?.ino ? `${stats.dev}:${stats.ino}` : realPath(path);
}

/** Refuses "-" and "" for these options, whose output cannot go to standard output. */
export function checkNamed(paths: Readonly<Record<string, string | undefined>>): void {
  for (const [option, path] of Object.entries(paths)) {
    if (path !== STANDARD && path !== "") continue;
    throw new InputError(phrase`${setting(option)} needs the name of a file.`, { code: "invalid-value" });
  }
}

/** Refuses, before a long run rather than after it, outputs that cannot be written or would destroy another file. */
export function checkOutputs(inputs: readonly (string | undefined)[], outputs: readonly (string | undefined)[]): void {
  const taken = inputs.filter((path) => path !== undefined).map(identity);
  for (const path of outputs) {
    if (path === undefined || path === STANDARD) continue;
    if (path === "") throw new InputError("The name of a file to write is empty.", { code: "empty-file-name" });
    const stats = onFile("write", path, () => statSync(path, { throwIfNoEntry: false }));
    if (stats?.isDirectory() || path.endsWith("/") || path.endsWith(sep))
      throw fileError("write", path, "it is a folder");
    if (stats && !stats.isFile()) continue;
    if (taken.includes(identity(path))) {
      throw fileError("write", path, "this run already uses that file. Choose another name", "file-in-use");
    }
    onFile("write", path, () => accessSync(`${dirname(realPath(path))}${sep}`, constants.W_OK));
    taken.push(identity(path));
  }
}
