import {
  closeSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";

/** Where a process writes a file before it puts it in place. */
export function temporaryPath(path: string, pid: number): string {
  return `${path}.${pid}.tmp`;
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
  const temporary = temporaryPath(path, process.pid);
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
    withOpen(temporary, "w", write, old?.mode);
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
  // The new name is on the disk only once its folder is.
  ifSupported(() => withOpen(dirname(path), "r", fsyncSync));
}
