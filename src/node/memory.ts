import { totalmem } from "node:os";
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { InputError } from "../core/errors.js";

const MEGABYTE = 2 ** 20;
/** The share of the heap that a model may fill. Saving it, and later freezing it, need the rest. */
const HEAP_SHARE = 0.55;
/** Garbage is collected to find that out only past this share, so that it happens a few times at most. */
const SUSPECT_SHARE = 0.7;
/** The share of the machine's or container's memory that the process may take. */
const MACHINE_SHARE = 0.75;
/** Asking the system for that is slow, and in so many milliseconds a model cannot outgrow the rest. */
const PAUSE_MS = 10;

/** The room for lasting objects. V8's own figure adds the young generation, which is most of a small heap. */
function heapLimit(): number {
  const given = [
    ...`${process.env.NODE_OPTIONS} ${process.execArgv}`.matchAll(/max[-_]old[-_]space[-_]size=(\d+)/g),
  ].at(-1);
  return Number(given?.[1]) * MEGABYTE || getHeapStatistics().heap_size_limit;
}

function collectGarbage(): void {
  setFlagsFromString("--expose-gc");
  (runInNewContext("gc") as () => void)();
}

function refusal(limit: number, whose: string, remedy: string): InputError {
  const what = `The model is outgrowing ${whose} ${Math.round(limit / MEGABYTE)} MB of memory.`;
  return new InputError(`${what} Learn fewer keys, classes or columns, or ${remedy}.`, { code: "out-of-memory" });
}

/** Refuses to go on while there is still room to save: a process that runs out of memory is killed without a word. */
export class MemoryGuard {
  private readonly heap = heapLimit();
  private readonly machine = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  private askedAt = Number.NEGATIVE_INFINITY;

  check(): void {
    const { heap, machine } = this;
    const isOverMachine = (): boolean => process.memoryUsage.rss() > MACHINE_SHARE * machine;
    const isDue = performance.now() - this.askedAt >= PAUSE_MS;
    if (isDue) this.askedAt = performance.now();
    if (getHeapStatistics().used_heap_size < SUSPECT_SHARE * heap && !(isDue && isOverMachine())) return;
    collectGarbage();
    if (isOverMachine()) throw refusal(machine, "this machine's", "move to a larger machine");
    if (getHeapStatistics().used_heap_size < HEAP_SHARE * heap) return;
    const more = Math.round((4 * heap) / MEGABYTE);
    throw refusal(heap, "Node's", `give Node more with NODE_OPTIONS=--max-old-space-size=${more}`);
  }
}
