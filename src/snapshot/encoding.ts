import { refuse } from "../core/check.js";
import { InputError, quote } from "../core/errors.js";
import type { Data, Saveable } from "../core/state.js";

/** JSON has no NaN, infinity or -0. */
const SPECIAL: ReadonlyMap<unknown, number> = /* @__PURE__ */ new Map([
  ["NaN", Number.NaN],
  ["Infinity", Number.POSITIVE_INFINITY],
  ["-Infinity", Number.NEGATIVE_INFINITY],
  ["-0", -0],
]);

/** Few enough bytes to be a call's arguments, and a multiple of three, so that the pieces join without padding. */
const PIECE = 3 * 4096;

function toBase64(numbers: Float64Array): string {
  const bytes = new Uint8Array(numbers.buffer, numbers.byteOffset, numbers.byteLength);
  let text = "";
  for (let at = 0; at < bytes.length; at += PIECE) {
    text += btoa(Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, at + PIECE)));
  }
  return text;
}

function fromBase64(text: unknown): Float64Array {
  const binary =
    typeof text === "string" && !/[^A-Za-z0-9+/=]|=[^=]|===/.test(text) && text.length % 4 === 0 && atob(text);
  if (binary === false || binary.length % 8 !== 0) throw new InputError("An array of numbers is not valid base64.");
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Float64Array(bytes.buffer);
}

/** A subclass that inherits its kind or its snapshot would come back as its parent, without a word. */
function checkOwnKind(maker: unknown, kind: string): void {
  if (typeof maker !== "function" || !("kind" in maker)) return;
  if (Object.hasOwn(maker, "kind") && maker.kind === kind) return;
  throw new InputError(
    `The class ${quote(maker.name)} would be loaded as ${quote(kind)}. Give it its own snapshot(), static kind and static restore().`,
  );
}

/** State as values that JSON keeps exactly. */
export function encode(data: Data): unknown {
  if (typeof data === "number") {
    if (Object.is(data, -0)) return { $number: "-0" };
    return Number.isFinite(data) ? data : { $number: String(data) };
  }
  if (data === undefined || data === null) return null;
  if (typeof data === "string" || typeof data === "boolean") return data;
  if (data instanceof Float64Array) return { $f64: toBase64(data) };
  if (Array.isArray(data)) return data.map(encode);
  if (typeof (data as Saveable).snapshot === "function") {
    const { kind, state } = (data as Saveable).snapshot();
    checkOwnKind(data.constructor, kind);
    return { kind, state: encode(state) };
  }
  // A Map or a Date would be written as nothing, and come back as nothing.
  if (typeof data !== "object" || Object.prototype.toString.call(data) !== "[object Object]") {
    throw new InputError(`A snapshot holds ${quote(data)}. Use numbers, strings, lists, records and Float64Arrays.`);
  }
  const fields = Object.entries(data as Record<string, Data>).filter(([, value]) => value !== undefined);
  if (fields.some(([field]) => field === "$f64" || field === "$number")) {
    throw new InputError("A snapshot has a field named $f64 or $number, which the format keeps for itself.");
  }
  return Object.fromEntries(fields.map(([field, value]) => [field, encode(value)]));
}

/** The reverse of `encode`, except that nested snapshots stay data. */
export function decode(json: unknown): unknown {
  if (typeof json !== "object" || json === null) return json;
  if (Array.isArray(json)) return json.map(decode);
  if ("$f64" in json) return fromBase64(json.$f64);
  if ("$number" in json) return SPECIAL.get(json.$number) ?? refuse("$number", json.$number, "NaN, ±Infinity or -0");
  return Object.fromEntries(Object.entries(json).map(([field, value]) => [field, decode(value)]));
}
