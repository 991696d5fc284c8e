import { setImmediate } from "node:timers/promises";

const SLICE_MS = 50;

/** Calls `step` on each item until it gives false, pausing now and then so that heartbeats go out. */
export async function paced<Item>(items: Iterable<Item>, step: (item: Item) => unknown): Promise<void> {
  let due = performance.now() + SLICE_MS;
  for (const item of items) {
    if (step(item) === false) return;
    if (performance.now() < due) continue;
    await setImmediate();
    due = performance.now() + SLICE_MS;
  }
}
