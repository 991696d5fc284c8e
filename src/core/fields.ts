/** Saving by a typed table: a part of a model lists its fields once, and that list both writes and checks them. */
import { FINITE, type Range } from "./check.js";
import type { Class, Data, Saveable, Snapshot, State } from "./state.js";

/** How one field is saved. `current` is its value in a new part, which gives it its shape. */
export interface Field<Value> {
  write(value: Value): Data;
  read(state: State, name: string, current: Value): Value;
}

/** Fields are read in this order, so the length of a later one may depend on an earlier one. */
export type Fields<Owner> = { readonly [Name in keyof Owner]?: Field<Owner[Name]> };

/** A part of a model. Its `fields` are those that learning changes. */
export interface Stored {
  fields(): object;
  /** Called once the fields are read, to check how they fit together and to rebuild what follows from them. */
  restored?(state: State): void;
}

function tableOf(part: Stored): [name: string, field: Field<unknown>][] {
  return Object.entries(part.fields());
}

export function stateOf(part: Stored): Snapshot["state"] {
  return Object.fromEntries(tableOf(part).map(([name, field]) => [name, field.write(Reflect.get(part, name))]));
}

/** Fills a new part with what `stateOf` gave. */
export function fill<Part extends Stored>(part: Part, state: State): Part {
  for (const [name, field] of tableOf(part)) Reflect.set(part, name, field.read(state, name, Reflect.get(part, name)));
  part.restored?.(state);
  return part;
}

function plain<Value extends Data>(read: Field<Value>["read"]): Field<Value> {
  return { write: (value) => value, read };
}

export function number(range: Range = FINITE): Field<number> {
  return plain<number>((state, name) => state.number(name, range));
}

export function flag(): Field<boolean> {
  return plain<boolean>((state, name) => state.boolean(name));
}

export function text(): Field<string> {
  return plain<string>((state, name) => state.string(name));
}

/** Different strings. */
export function names(): Field<string[]> {
  return plain<string[]>((state, name) => state.names(name));
}

/** Finite doubles: as many as a new part has, or "any" number, or the first `length()` of an array with spare room. */
export function numbers(length?: "any" | (() => number)): Field<Float64Array> {
  if (typeof length !== "function") {
    return plain<Float64Array>((state, name, current) => state.numbers(name, length ? undefined : current.length));
  }
  return { write: (value) => value.subarray(0, length()), read: (state, name) => state.numbers(name, length()) };
}

/** A list of plain values, each of which `holds`. */
export function list<Item extends Data>(holds: (item: unknown) => item is Item, words: string): Field<Item[]> {
  return plain<Item[]>((state, name) => {
    const items = state.list(name).slice();
    state.expect(name, items.every(holds), `a list of ${words}`);
    return items as Item[];
  });
}

/** A nested part: the one that a new owner has, or else what `make` gives. */
export function part<Part extends Stored>(make?: (state: State) => Part): Field<Part> {
  return {
    write: stateOf,
    read: (state, name, current) => fill(make?.(state.part(name)) ?? current, state.part(name)),
  };
}

/** A list of parts: those that a new owner has, or else any number of what `make` gives. */
export function parts<Part extends Stored>(make?: (state: State, index: number) => Part): Field<Part[]> {
  return {
    write: (items) => items.map(stateOf),
    read(state, name, current) {
      const saved = state.parts(name);
      state.expect(name, make !== undefined || saved.length === current.length, `a list of ${current.length}`);
      return saved.map((item, i) => fill(make?.(item, i) ?? current[i], item));
    },
  };
}

/** A nested snapshot, which names its own class. */
export function child<Child extends Saveable>(base: Class<Child>): Field<Child> {
  return plain<Child>((state, name) => state.child(name, base));
}

/** A field that is left out while it is not set. */
export function optional<Value>(field: Field<Value>): Field<Value | undefined> {
  return {
    write: (value) => (value === undefined ? undefined : field.write(value)),
    read: (state, name, current) => (state.has(name) ? field.read(state, name, current as Value) : undefined),
  };
}
