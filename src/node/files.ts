import {
  accessSync,
  type BigIntStats,
  constants,
  existsSync,
  fstatSync,
  lstatSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join, sep } from "node:path";
import { getSystemErrorMap } from "node:util";
import { InputError, printable } from "../core/errors.js";
import { phrase, setting } from "../core/phrase.js";
import { NotReplaced, replaceFile, temporaryPath } from "./replace.js";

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
export function systemError(verb: Verb, path: string, error: unknown, sequel = ""): unknown {
  const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
  return reason ? fileError(verb, path, reason + sequel, undefined, error) : error;
}

/** Runs `action`, and words a failure of the system as "Cannot read x: no such file or directory." */
export function onFile<Result>(verb: Verb, path: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw systemError(verb, path, error);
  }
}

export function isFolder(path: string): boolean {
  return path !== STANDARD && existsSync(path) && statSync(path).isDirectory();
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

/**
 * The file that the system would open for a path, whether or not it exists yet. Nothing here may tidy the path as
 * `resolve` and the plain `realpathSync` do: after a symbolic link, ".." is the parent of the link's target.
 */
export function realPath(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  // A pipe behind /dev/stdout has no path of its own.
  if (stats) return stats.isFile() || stats.isDirectory() ? realpathSync.native(path) : path;
  const folder = realpathSync.native(dirname(path));
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return join(folder, basename(path));
  const target = readlinkSync(path);
  return realPath(isAbsolute(target) ? target : folder + sep + target);
}

/** Replaces a file, whole or not at all, by the pieces of text that `fill` writes. */
export function writePieces(path: string, fill: (write: (text: string) => void) => void): void {
  try {
    replaceFile(realPath(path), fill);
  } catch (error) {
    if (!(error instanceof NotReplaced)) throw systemError("write", path, error);
    throw systemError("write", path, error.cause, `. What was to be written is kept as ${printable(error.kept)}`);
  }
}

export function writeText(path: string, text: string): void {
  writePieces(path, (write) => write(text));
}

/** What two names of one file have in common, be they symbolic or hard links. Some file systems have no inodes. */
function identity(path: string): string {
  let stats: BigIntStats | undefined;
  if (path === STANDARD) stats = fstatSync(0, { bigint: true });
  else if (existsSync(path)) stats = statSync(path, { bigint: true });
  if (stats?.ino) return `${stats.dev}:${stats.ino}`;
  try {
    return realPath(path);
  } catch {
    // Whoever opens it will say what is wrong with it.
    return path;
  }
}

/** Refuses "-" and "" for these options, whose output cannot go to standard output. */
export function checkNamed(paths: Readonly<Record<string, string | undefined>>): void {
  for (const [option, path] of Object.entries(paths)) {
    if (path !== STANDARD && path !== "") continue;
    throw new InputError(phrase`${setting(option)} needs the name of a file.`, { code: "invalid-value" });
  }
}

/** A file that is merely write-protected can still be replaced. */
function refuseReadOnlyMount(path: string): void {
  try {
    accessSync(path, constants.W_OK);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EROFS") throw error;
  }
}

/** Refuses, before a long run rather than after it, outputs that cannot be written or would destroy another file. */
export function checkOutputs(inputs: readonly (string | undefined)[], outputs: readonly (string | undefined)[]): void {
  const taken = inputs.filter((path) => path !== undefined).map(identity);
  const folders = inputs.flatMap((path) => (path !== undefined && isFolder(path) ? realPath(path) + sep : []));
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
    onFile("write", path, () => {
      if (folders.some((folder) => realPath(path).startsWith(folder))) {
        throw fileError("write", path, "this run reads all of that folder. Choose a name outside it", "file-in-use");
      }
      if (stats) refuseReadOnlyMount(path);
      const trial = temporaryPath(realPath(path));
      writeFileSync(trial, "", { flag: "wx" });
      rmSync(trial, { force: true });
    });
    taken.push(identity(path));
  }
}
