import { InputError } from "./errors.js";
import { type Data, type Restorable, type Saveable, State } from "./state.js";

/** A snapshot as `State` reads it, sharing no array with its source. Notes each class that it meets. */
function detach(data: Data, classes: Set<Restorable>): unknown {
  if (typeof data !== "object" || data === null) return data;
  if (data instanceof Float64Array) return data.slice();
  if (Array.isArray(data)) return data.map((item) => detach(item, classes));
  if (typeof (data as Saveable).snapshot !== "function") {
    return Object.fromEntries(Object.entries(data).map(([field, value]) => [field, detach(value, classes)]));
  }
  const { kind, state } = (data as Saveable).snapshot();
  const maker = data.constructor as Partial<Restorable>;
  // A subclass that inherits its kind would come back as its parent. `copyOf` catches this, so it needs no message.
  if (!Object.hasOwn(maker, "kind") || maker.kind !== kind || typeof maker.restore !== "function") {
    throw new InputError("", { code: "cannot-save" });
  }
  classes.add(maker as Restorable);
  return { kind, state: detach(state, classes) };
}

/** A copy, as saving and loading would make it. What cannot be saved cannot be copied, and stands for itself. */
export function copyOf<Thing extends Saveable>(thing: Thing): Thing {
  const classes = new Set<Restorable>();
  try {
    const fields = detach(thing, classes);
    return new State(fields, "copy", [...classes]).revive<Thing>();
  } catch (error) {
    if (error instanceof InputError && error.code === "cannot-save") return thing;
    throw error;
  }
}
