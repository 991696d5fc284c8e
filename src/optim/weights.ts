import { refuse } from "../core/check.js";
import { InputError, quote } from "../core/errors.js";

/** Weights as users keep them. An array's features are named "0", "1" and so on. */
export type Weights = Record<string, number> | Map<string, number> | number[] | Float64Array | Float32Array;

type Vector = number[] | Float64Array | Float32Array;

function isVector(w: Weights): w is Vector {
  return Array.isArray(w) || ArrayBuffer.isView(w);
}

export function isRecord(w: Weights): w is Record<string, number> {
  return !isVector(w) && !(w instanceof Map);
}

export function checkWeights(w: Weights): void {
  const whole = ArrayBuffer.isView(w) && !(w instanceof Float64Array || w instanceof Float32Array);
  if (typeof w !== "object" || w === null || whole) {
    refuse("The weights", w, "a record, a Map, an array, a Float64Array or a Float32Array");
  }
}

export function weightNames(w: Weights): Iterable<string> {
  return w instanceof Map ? w.keys() : Object.keys(w);
}

/** The weight under a name, 0 if there is none. Refuses a name that `writeWeight` could not store. */
export function readWeight(w: Weights, name: string): number {
  const value: unknown = w instanceof Map ? w.get(name) : isVector(w) ? w[position(w, name)] : w[name];
  if (typeof value === "number" && Number.isFinite(value)) return value;
  // What a record inherits, such as `constructor`, is no weight.
  const absent = value === undefined || value === null || (!(w instanceof Map) && !Object.hasOwn(w, name));
  return absent || Number.isNaN(value) ? 0 : refuse(`The weight ${quote(name)}`, value, "a finite number");
}

export function writeWeight(w: Weights, name: string, value: number): void {
  if (w instanceof Map) w.set(name, value);
  else if (isVector(w)) w[Number(name)] = value;
  else if (name !== "__proto__") w[name] = value;
  else Object.defineProperty(w, name, { value, writable: true, enumerable: true, configurable: true });
}

function position(w: Vector, name: string): number {
  const index = Number(name) >>> 0;
  if (String(index) === name && (index < w.length || Array.isArray(w))) return index;
  throw new InputError(
    `The weights are an array of ${w.length}, with no place for the feature ${quote(name)}. ` +
      "Pass a longer array, a record or a Map.",
    { code: "wrong-length", place: { field: name } },
  );
}
