import { InputError, quote } from "../core/errors.js";
import type { Flatten } from "../core/input.js";
import { isList } from "../core/many.js";
import { packSet } from "../core/sets.js";
import { withThousands } from "../core/words.js";
import { dateFeatures } from "./dates.js";
import { fieldName } from "./paths.js";
import { unwrapped } from "./scalars.js";

export const MAX_DEPTH = 32;
/** Objects and arrays count too, since a few that share their parts can stand for billions. */
export const MAX_FIELDS = 100_000;

function refuseField(field: string, fault: string, code: string): never {
  throw new InputError(`The feature ${quote(field)} ${fault}.`, { code, place: { field } });
}

/** Whether a list is a set of strings, perhaps an empty one. Missing items are no members. */
export function holdsStrings(items: readonly unknown[]): boolean {
  return items.every((item) => typeof item === "string" || item === null || item === undefined);
}

const hasOwn = Object.prototype.hasOwnProperty;

/** The last row's names, which are known to differ. */
let checked: readonly string[] = [];

function refuseRepeats(names: readonly string[]): void {
  if (names.length === checked.length && names.every((name, i) => name === checked[i])) return;
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name)) {
      refuseField(name, "is the name of both a nested field and a flat one. Rename one", "repeated-feature");
    }
    seen.add(name);
  }
  checked = names;
}

class Flattener {
  readonly names: string[] = [];
  readonly values: unknown[] = [];
  private readonly ancestors: object[] = [];
  private count = 0;

  /** Adds the fields of a record, a Map or an array. False for any other object, which has none that mean anything. */
  addFields(parent: string | undefined, owner: object): boolean {
    this.ancestors.push(owner);
    if (owner instanceof Map) {
      for (const [key, value] of owner) this.add(parent, key, value);
    } else if (isList(owner)) {
      for (let i = 0; i < owner.length; i++) this.add(parent, i, owner[i]);
    } else if (Object.prototype.toString.call(owner) === "[object Object]") {
      // `for…in` reads the values straight from the object's shape.
      for (const key in owner) if (hasOwn.call(owner, key)) this.add(parent, key, owner[key as keyof object]);
    } else {
      return false;
    }
    this.ancestors.pop();
    return true;
  }

  private add(parent: string | undefined, key: unknown, given: unknown): void {
    const name = fieldName(parent, key);
    const value = unwrapped(given);
    this.spend(name, 1);
    if (typeof value !== "object" || value === null) this.set(name, value);
    else if (value instanceof Date) this.addDate(name, value);
    else if (value instanceof Set) this.addSet(name, value.size > MAX_FIELDS ? this.tooMany(name) : [...value]);
    else if (Array.isArray(value) && value.length <= MAX_FIELDS && holdsStrings(value)) this.addSet(name, value);
    else this.addNested(name, value);
  }

  private addDate(name: string, date: Date): void {
    if (Number.isNaN(date.getTime())) {
      refuseField(name, "is an invalid Date. Pass null for a date that is missing", "invalid-value");
    }
    for (const [part, value] of dateFeatures(name, date)) this.set(part, value);
  }

  private addSet(name: string, items: readonly unknown[]): void {
    if (!holdsStrings(items)) refuseField(name, "is a Set, and so must hold only strings", "invalid-value");
    this.spend(name, items.length);
    const members = items.filter((item) => typeof item === "string");
    // A list of nothing but gaps may as well be one of numbers.
    this.set(name, members.length === 0 && items.length > 0 ? undefined : packSet(members));
  }

  private addNested(name: string, value: object): void {
    if (this.ancestors.includes(value)) refuseField(name, "holds the object that holds it. Leave it out", "cycle");
    if (this.ancestors.length >= MAX_DEPTH) {
      refuseField(name, `is nested more than ${MAX_DEPTH} deep. Flatten it`, "too-deep");
    }
    if (this.addFields(name, value)) return;
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    refuseField(name, `is a ${kind}, which a model cannot read`, "invalid-value");
  }

  private set(name: string, value: unknown): void {
    this.names.push(name);
    this.values.push(value);
  }

  private spend(name: string, count: number): void {
    this.count += count;
    if (this.count > MAX_FIELDS) this.tooMany(name);
  }

  private tooMany(name: string): never {
    return refuseField(name, `is past the limit of ${withThousands(MAX_FIELDS)} values in a row`, "too-many-fields");
  }
}

/**
 * A row without objects in it. Nested fields are named by their path, as in "user.age" and "scores.0", a Date gives
 * its calendar features, and an array or Set of strings becomes one packed set. The row checks the values themselves.
 */
export function flattenRecord(x: object): ReturnType<Flatten> {
  const flattener = new Flattener();
  flattener.addFields(undefined, x);
  refuseRepeats(flattener.names);
  return flattener;
}
