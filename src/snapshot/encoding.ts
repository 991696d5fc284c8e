import { refuse } from "../core/check.js";
import { InputError, quote } from "../core/errors.js";
import type { Data, Saveable } from "../core/state.js";
import { damaged } from "./format.js";

/** JSON has no NaN, infinity or -0. */
const SPECIAL: ReadonlyMap<unknown, number> = /* @__PURE__ */ new Map([
  ["NaN", Number.NaN],
  ["Infinity", Number.POSITIVE_INFINITY],
  ["-Infinity", Number.NEGATIVE_INFINITY],
  ["-0", -0],
]);

/** The most doubles in one string of base64: few enough for their bytes to be a call's arguments. */
const PIECE = 1536;

const UNSAVEABLE = { code: "cannot-save" };

function toBase64(numbers: Float64Array): string {
  const bytes = new Uint8Array(numbers.buffer, numbers.byteOffset, numbers.byteLength);
  return btoa(Reflect.apply(String.fromCharCode, undefined, bytes));
}

export function fromBase64(text: unknown): Float64Array {
  const binary =
    typeof text === "string" && !/[^A-Za-z0-9+/=]|=[^=]|===/.test(text) && text.length % 4 === 0 && atob(text);
  if (binary === false || binary.length % 8 !== 0) throw damaged("An array of numbers is not valid base64.");
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Float64Array(bytes.buffer);
}

/** Joins the pieces of a long array, which take up at most `characters` in all. */
export function fromPieces(pieces: Iterable<unknown>, characters: number): Float64Array {
  const numbers = new Float64Array(Math.ceil((characters * 6) / 64));
  let length = 0;
  for (const piece of pieces) {
    const part = fromBase64(piece);
    numbers.set(part, length);
    length += part.length;
  }
  return numbers.subarray(0, length);
}

/** A subclass that inherits its kind or its snapshot would come back as its parent, without a word. */
function checkOwnKind(maker: unknown, kind: string): void {
  if (typeof maker !== "function" || !("kind" in maker)) return;
  if (Object.hasOwn(maker, "kind") && maker.kind === kind) return;
  throw new InputError(
    `The class ${quote(maker.name)} would be loaded as ${quote(kind)}. Give it its own snapshot(), static kind and static restore().`,
    UNSAVEABLE,
  );
}

type Write = (text: string) => void;

function encodeDoubles(numbers: Float64Array, write: Write): void {
  if (numbers.length <= PIECE) {
    write(`{"$f64":"${toBase64(numbers)}"}`);
    return;
  }
  for (let at = 0; at < numbers.length; at += PIECE) {
    write(`${at === 0 ? '{"$f64":[' : ","}"${toBase64(numbers.subarray(at, at + PIECE))}"`);
  }
  write("]}");
}

function encodeList(list: readonly Data[], write: Write): void {
  write("[");
  for (let i = 0; i < list.length; i++) {
    if (i > 0) write(",");
    encode(list[i], write);
  }
  write("]");
}

function encodeRecord(record: Readonly<Record<string, Data>>, write: Write): void {
  // A Map or a Date would be written as nothing, and come back as nothing.
  if (Object.prototype.toString.call(record) !== "[object Object]") {
    const message = `A snapshot holds ${quote(record)}. Use numbers, strings, lists, records and Float64Arrays.`;
    throw new InputError(message, UNSAVEABLE);
  }
  let separator = "";
  write("{");
  for (const field of Object.keys(record)) {
    const value = record[field];
    if (value === undefined) continue;
    if (field === "$f64" || field === "$number") {
      throw new InputError(
        "A snapshot has a field named $f64 or $number, which the format keeps for itself.",
        UNSAVEABLE,
      );
    }
    write(`${separator}${JSON.stringify(field)}:`);
    encode(value, write);
    separator = ",";
  }
  write("}");
}

/** Writes state as JSON that keeps it exactly. A nested object's snapshot is taken when its turn comes, and let go. */
export function encode(data: Data, write: Write): void {
  if (typeof data === "number") {
    if (Object.is(data, -0)) write('{"$number":"-0"}');
    else write(Number.isFinite(data) ? String(data) : `{"$number":"${data}"}`);
  } else if (data === undefined || data === null) write("null");
  else if (typeof data === "string" || typeof data === "boolean") write(JSON.stringify(data));
  else if (data instanceof Float64Array) encodeDoubles(data, write);
  else if (Array.isArray(data)) encodeList(data, write);
  else if (typeof (data as Saveable).snapshot === "function") {
    const { kind, state } = (data as Saveable).snapshot();
    checkOwnKind(data.constructor, kind);
    encodeRecord({ kind, state }, write);
  } else encodeRecord(data as Record<string, Data>, write);
}

function decodeDoubles(json: unknown): Float64Array {
  if (!Array.isArray(json)) return fromBase64(json);
  const characters = json.reduce((sum: number, piece) => sum + (typeof piece === "string" ? piece.length : 0), 0);
  return fromPieces(json, characters);
}

/** Turns parsed JSON back into state, in place where it can. Nested snapshots stay data. */
export function decode(json: unknown): unknown {
  if (typeof json !== "object" || json === null) return json;
  if (Array.isArray(json)) return json.map(decode);
  if ("$f64" in json) return decodeDoubles(json.$f64);
  if ("$number" in json) return SPECIAL.get(json.$number) ?? refuse("$number", json.$number, "NaN, ±Infinity or -0");
  const record = json as Record<string, unknown>;
  // The fields exist already, so even one named __proto__ is set as a field.
  for (const field of Object.keys(record)) record[field] = decode(record[field]);
  return record;
}
