import {
  accessSync,
  constants,
  createReadStream,
  existsSync,
  fstatSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, resolve } from "node:path";
import type { Readable } from "node:stream";
import { getSystemErrorMap } from "node:util";
import { InputError, printable } from "../core/errors.js";

/** The path that stands for standard input or output. */
export const STANDARD = "-";

/** Runs `action`, and words a failure of the system as "Cannot read x: no such file or directory." */
export function onFile<Result>(verb: "read" | "write", path: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    throw reason ? new InputError(`Cannot ${verb} ${printable(path)}: ${reason}.`, { cause: error }) : error;
  }
}

export interface Input {
  /** What messages call it. */
  readonly name: string;
  readonly stream: Readable;
  /** Its size in bytes, unless it is a pipe. */
  readonly size: number | undefined;
}

/** Opens a file, or standard input for "-". */
export function openFile(path: string): Input {
  if (path === STANDARD) {
    const input = fstatSync(0);
    return { name: "standard input", stream: process.stdin, size: input.isFile() ? input.size : undefined };
  }
  const stats = onFile("read", path, () => {
    accessSync(path, constants.R_OK);
    return statSync(path);
  });
  if (stats.isDirectory()) throw new InputError(`Cannot read ${printable(path)}: it is a folder.`);
  return { name: path, stream: createReadStream(path), size: stats.isFile() ? stats.size : undefined };
}

/** Reads a whole file, once `checkSize` has passed its size. */
export function readText(path: string, checkSize: (bytes: number) => void): string {
  return onFile("read", path, () => {
    const stats = statSync(path);
    if (!stats.isFile()) throw new InputError("It is not a regular file.");
    checkSize(stats.size);
    return readFileSync(path, "utf8");
  });
}

function real(path: string): string {
  return existsSync(path) ? realpathSync(path) : resolve(path);
}

/**
 * Replaces a file whole or not at all, even if the disk fills or the process is killed.
 * (The `atomically` package takes a short write for a whole one, and hooks the signals of whoever imports it.)
 */
export function writeText(path: string, text: string): void {
  onFile("write", path, () => {
    const old = statSync(path, { throwIfNoEntry: false });
    // A device or a pipe, such as /dev/null, must not be replaced by a file.
    if (old && !old.isFile()) return writeFileSync(path, text);
    const temporary = `${real(path)}.${process.pid}.tmp`;
    try {
      writeFileSync(temporary, text, { flush: true, mode: old?.mode });
      renameSync(temporary, real(path));
    } finally {
      rmSync(temporary, { force: true });
    }
  });
}

/** Refuses, before a long run rather than after it, outputs that cannot be written or would destroy another file. */
export function checkOutputs(inputs: readonly (string | undefined)[], outputs: readonly (string | undefined)[]): void {
  const isFile = (path: string | undefined): path is string => path !== undefined && path !== STANDARD;
  const taken = inputs.filter(isFile);
  const redirected = inputs.includes(STANDARD) ? fstatSync(0) : undefined;
  for (const path of outputs.filter(isFile)) {
    const stats = onFile("write", path, () => statSync(path, { throwIfNoEntry: false }));
    if (stats?.isDirectory()) throw new InputError(`Cannot write ${printable(path)}: it is a folder.`);
    if (stats && !stats.isFile()) continue;
    const isRedirected = stats !== undefined && stats.dev === redirected?.dev && stats.ino === redirected.ino;
    if (isRedirected || taken.some((other) => real(other) === real(path))) {
      throw new InputError(`Cannot write ${printable(path)}: this run already uses that file. Choose another name.`);
    }
    onFile("write", path, () => accessSync(dirname(real(path)), constants.W_OK));
    taken.push(path);
  }
}
