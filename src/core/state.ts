import { type Range, refuse } from "./check.js";
import { InputError, quote } from "./errors.js";

/** What a saved state may hold. Numbers keep their bits, infinities and -0 included. */
export type Data =
  | null
  | undefined
  | boolean
  | number
  | string
  | Float64Array
  | Saveable
  | readonly Data[]
  | { readonly [field: string]: Data };

/** An object's state as data. Field names are the class's own: users' names belong in arrays of strings. */
export interface Snapshot {
  readonly kind: string;
  readonly state: { readonly [field: string]: Data };
}

/** Something that `save` takes. The snapshot may point at live arrays, as it is written out at once. */
export interface Saveable {
  snapshot(): Snapshot;
}

/** A class that `load` can bring back. */
export interface Restorable {
  readonly kind: string;
  restore(state: State): unknown;
}

export type Class<Instance> = abstract new (...options: never[]) => Instance;

function isRecord(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);
}

/** Reads a snapshot's fields, refusing any that is not what the class expects. */
export class State {
  private readonly fields: Readonly<Record<string, unknown>>;
  private readonly path: string;
  private readonly classes: readonly Restorable[];

  /** @internal */
  constructor(fields: unknown, path: string, classes: readonly Restorable[]) {
    this.fields = isRecord(fields) ? fields : refuse(path, fields, "an object");
    this.path = path;
    this.classes = classes;
  }

  /** The field as it is, for the caller to check. */
  raw(field: string): unknown {
    return Object.hasOwn(this.fields, field) ? this.fields[field] : undefined;
  }

  /** Whether the field is neither absent nor null. */
  has(field: string): boolean {
    return (this.raw(field) ?? null) !== null;
  }

  /** Refuses the field unless `holds`. */
  expect(field: string, holds: boolean, expected: string): void {
    if (!holds) throw new InputError(`${this.path}.${field} must be ${expected}.`, { code: "damaged-model" });
  }

  number(field: string, range?: Range): number {
    const value = this.raw(field);
    this.expect(field, typeof value === "number" && (range?.holds(value) ?? true), range?.words ?? "a number");
    return value as number;
  }

  string(field: string): string {
    this.expect(field, typeof this.raw(field) === "string", "a string");
    return this.raw(field) as string;
  }

  boolean(field: string): boolean {
    this.expect(field, typeof this.raw(field) === "boolean", "true or false");
    return this.raw(field) as boolean;
  }

  /** A copy of an array of finite numbers, of the given length if there is one. */
  numbers(field: string, length?: number): Float64Array {
    const value = this.raw(field);
    const fits = value instanceof Float64Array && value.length === (length ?? value.length);
    this.expect(field, fits && value.every(Number.isFinite), `an array of ${length ?? "any number of"} finite numbers`);
    return (value as Float64Array).slice();
  }

  list(field: string): readonly unknown[] {
    this.expect(field, Array.isArray(this.raw(field)), "a list");
    return this.raw(field) as unknown[];
  }

  /** A copy of a list of strings, all different. */
  names(field: string): string[] {
    const list = this.list(field);
    const fits = list.every((name) => typeof name === "string") && new Set(list).size === list.length;
    this.expect(field, fits, "a list of different strings");
    return list.slice() as string[];
  }

  /** A nested group of fields. */
  part(field: string): State {
    return new State(this.raw(field), `${this.path}.${field}`, this.classes);
  }

  parts(field: string): State[] {
    return this.list(field).map((part, i) => new State(part, `${this.path}.${field}[${i}]`, this.classes));
  }

  /** Restores a nested saveable, anew on every call. It must be a `base` if one is given. */
  child<Child>(field: string, base?: Class<Child>): Child {
    return this.part(field).revive(base);
  }

  children<Child>(field: string, base?: Class<Child>): Child[] {
    return this.parts(field).map((part) => part.revive(base));
  }

  /** @internal Restores the snapshot whose `kind` and `state` these fields are. */
  revive<Child>(base?: Class<Child>): Child {
    const kind = this.string("kind");
    const found = this.classes.find((candidate) => candidate.kind === kind);
    if (found === undefined) {
      throw new InputError(`${this.path} is of the unknown kind ${quote(kind)}. Pass its class to load in "classes".`, {
        code: "unknown-kind",
      });
    }
    const child = found.restore(new State(this.raw("state"), kind, this.classes));
    if (base !== undefined && !(child instanceof base)) {
      throw new InputError(`${this.path} is of the kind ${quote(kind)}, which does not belong there.`, {
        code: "damaged-model",
      });
    }
    return child as Child;
  }
}

/** The default `snapshot` of the base classes, so that a user's class needs one only if it is to be saved. */
export function cannotSave(what: string): never {
  throw new InputError(
    `This ${what} cannot be saved. Give its class snapshot(), a static kind and a static restore().`,
    { code: "cannot-save" },
  );
}

/** The name of a thing's class, as `save` would write it. */
export function kindOf(thing: object): string {
  const maker = thing.constructor;
  return Object.hasOwn(maker, "kind") ? String((maker as Partial<Restorable>).kind) : maker.name;
}
