import {
  closeSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";

const TEMPORARY = /^\.[0-9a-f]{12}\.tmp$/;

/** Where a file is written before it is put in place. Threads and containers share process IDs, so it is random. */
export function temporaryPath(path: string): string {
  return `${path}.${crypto.randomUUID().slice(-12)}.tmp`;
}

/** Clears away what a writer of `path` left when it was killed. */
export function removeTemporaries(path: string): void {
  const [folder, name] = [dirname(path), basename(path)];
  ifSupported(() => {
    for (const file of readdirSync(folder)) {
      if (file.startsWith(name) && TEMPORARY.test(file.slice(name.length))) rmSync(join(folder, file), { force: true });
    }
  });
}

export function withOpen<Result>(
  path: string,
  flags: string,
  use: (descriptor: number) => Result,
  mode?: number,
): Result {
  const descriptor = openSync(path, flags, mode);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Windows cannot flush a folder, some file systems have no modes, and only root may give a file away. */
function ifSupported(action: () => void): void {
  try {
    action();
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    if (!["EPERM", "EACCES", "EISDIR", "EINVAL", "ENOSYS", "ENOTSUP"].includes(code)) throw error;
  }
}

/** The failure to put a whole new file in place. That file is `kept`. */
export class NotReplaced extends Error {
  constructor(
    readonly kept: string,
    cause: unknown,
  ) {
    super(`The new file is kept as ${kept}.`, { cause });
  }
}

/**
 * A file that is a mount point, or another user's in a shared folder, can be written but not replaced. The whole new
 * file stays beside it until the copy has ended, under a name that no later run clears away.
 */
function overwrite(path: string, temporary: string): void {
  const kept = temporary.replace(/tmp$/, "new");
  renameSync(temporary, kept);
  const copy = (from: number, to: number): void => {
    const piece = Buffer.allocUnsafe(2 ** 20);
    for (let size = readSync(from, piece); size > 0; size = readSync(from, piece)) {
      writeFileSync(to, piece.subarray(0, size));
    }
    fsyncSync(to);
  };
  try {
    // Not `copyFileSync`, which also sets the mode, and removes the file if it fails.
    withOpen(kept, "r", (from) => withOpen(path, "w", (to) => copy(from, to)));
  } catch (error) {
    throw new NotReplaced(kept, error);
  }
  rmSync(kept);
}

/**
 * Replaces a file whole or not at all, even if the disk fills, the process is killed or the power fails.
 * (The `atomically` package takes a short write for a whole one, and hooks the signals of whoever imports it.)
 */
export function replaceFile(path: string, fill: (write: (text: string) => void) => void): void {
  const old = statSync(path, { throwIfNoEntry: false });
  const pour = (descriptor: number): void => fill((text) => writeFileSync(descriptor, text));
  // A device or a pipe, such as /dev/null, must not be replaced by a file.
  if (old && !old.isFile()) {
    withOpen(path, "w", pour);
    return;
  }
  const temporary = temporaryPath(path);
  const write = (descriptor: number): void => {
    if (old) {
      ifSupported(() => fchownSync(descriptor, process.getuid?.() === 0 ? old.uid : -1, old.gid));
      // The mode given to `open` has lost the bits of the umask.
      ifSupported(() => fchmodSync(descriptor, old.mode));
    }
    pour(descriptor);
    fsyncSync(descriptor);
  };
  try {
    withOpen(temporary, "wx", write, old?.mode);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
  try {
    renameSync(temporary, path);
  } catch {
    overwrite(path, temporary);
  }
  // The new name is on the disk only once its folder is.
  ifSupported(() => withOpen(dirname(path), "r", fsyncSync));
}
