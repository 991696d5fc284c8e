import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, rmdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { setTimeout } from "node:timers/promises";
import { printable } from "../core/errors.js";
import type { Saveable } from "../core/state.js";
import { fileError, realPath, systemError } from "./files.js";
import { LockKeeper, STALE } from "./lock-keeper.js";
import { saveFile } from "./model-file.js";
import { temporaryPath } from "./replace.js";

/** The sole right to write a model file, from before it is loaded until after it is last saved. */
export interface ModelLock {
  save(value: Saveable): void;
  release(): Promise<void>;
}

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

/** The lock is a folder beside the model, which has to stay empty. A file beside that says who holds it. */
class LockFiles {
  readonly folder: string;
  private readonly ownerFile: string;

  constructor(private readonly model: string) {
    this.folder = `${model}.lock`;
    this.ownerFile = `${model}.lock.owner`;
  }

  /** A process ID, a host and a token. */
  get owner(): string {
    try {
      return readFileSync(this.ownerFile, "utf8");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return "";
      throw error;
    }
  }

  /** Also clears away what the last owner was saving when it was killed. */
  sign(owner: string): void {
    rmSync(temporaryPath(this.model, Number.parseInt(this.owner, 10)), { force: true });
    rmSync(this.ownerFile, { force: true });
    writeFileSync(this.ownerFile, owner);
  }

  /**
   * A holder known to have ended is not waited for. Of any other, such as one in another container, only the lock
   * can tell: a living holder touches or removes it.
   */
  async isAbandoned(): Promise<boolean> {
    const touched = (): number | undefined => statSync(this.folder, { throwIfNoEntry: false })?.mtimeMs;
    const first = touched();
    for (let waited = 0; touched() === first; waited += 50) {
      const [pid, host] = this.owner.split("\n");
      if (first === undefined || waited > STALE || (host === hostname() && hasEnded(Number(pid)))) return true;
      await setTimeout(50);
    }
    return false;
  }

  unlock(): void {
    if (existsSync(this.folder)) rmdirSync(this.folder);
  }

  remove(): void {
    rmSync(this.ownerFile, { force: true });
    this.unlock();
  }
}

async function acquire(keeper: LockKeeper, files: LockFiles): Promise<boolean> {
  if (await keeper.take()) return true;
  if (!(await files.isAbandoned())) return false;
  files.unlock();
  return keeper.take();
}

/** Locks a model file, which need not exist yet. Refuses if another run has it. */
export async function lockModel(path: string): Promise<ModelLock> {
  if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) {
    return { save: (value) => saveFile(path, value), release: async () => {} };
  }
  const real = realPath(path);
  const files = new LockFiles(real);
  const keeper = new LockKeeper(real, files.folder);
  const token = randomUUID();
  const owner = [process.pid, hostname(), token].join("\n");
  try {
    if (!(await acquire(keeper, files))) {
      const reason = "another run is using that model. Wait for it to end, or save under another name";
      throw fileError("write", path, reason, "model-locked");
    }
    files.sign(owner);
  } catch (error) {
    await keeper.stop();
    throw systemError("write", path, error);
  }
  const remove = (): void => {
    if (files.owner === owner) files.remove();
  };
  process.once("exit", remove);
  return {
    save(value: Saveable): void {
      // A run that was suspended for long looks dead, and another may have gone on without it.
      const aside = files.owner === owner ? undefined : `${path}.${token.slice(0, 8)}`;
      saveFile(aside ?? path, value);
      if (aside === undefined) return;
      const reason = `another run has taken it over. This run's model is saved as ${printable(aside)}`;
      throw fileError("write", path, reason, "lock-lost");
    },
    async release(): Promise<void> {
      process.off("exit", remove);
      await keeper.stop();
      remove();
    },
  };
}
