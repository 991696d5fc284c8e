import type { Phrase, Setting } from "./phrase.js";

/** Where in the input a fault stands, as far as that is known. */
export interface Place {
  readonly file?: string;
  readonly line?: number;
  readonly row?: number;
  readonly field?: string;
}

interface InputErrorOptions extends ErrorOptions {
  code?: string;
  place?: Place;
}

/** Input that was refused: a setting, a value, a label or a file. Whatever threw it is as it was before. */
export class InputError extends Error {
  override name = "InputError";
  /** The kind of fault, for programs to decide on. Messages may be reworded, and codes are not. */
  readonly code: string;
  readonly place: Place;
  /** @internal The message, with its settings yet to be named. */
  readonly phrase: Phrase;

  constructor(message: string | Phrase = "", options: InputErrorOptions = {}) {
    const parts = Array.isArray(message) ? message : [String(message)];
    super(word(parts), options);
    this.code = options.code ?? "invalid-input";
    this.place = options.place ?? {};
    this.phrase = parts;
  }

  /** The options that the message names, which are those that cure the fault. */
  get settings(): Setting[] {
    return this.phrase.filter((part) => typeof part !== "string");
  }
}

function asOption({ option, value }: Setting): string {
  if (value === undefined) return option;
  return `${option}: ${Array.isArray(value) ? `[${value.map(quote).join(", ")}]` : quote(value)}`;
}

/** A phrase as text. The library names a setting as an option; a front end passes its own `name`. */
export function word(phrase: Phrase, name: (setting: Setting) => string = asOption): string {
  return phrase.map((part) => (typeof part === "string" ? part : name(part))).join("");
}

const LONGEST_QUOTE = 80;

/** Writes control and direction characters as escapes, so that users' text cannot drive a terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A user's value as it should stand in a message: short, printable, and in quotes if it is text. */
export function quote(value: unknown): string {
  if (typeof value === "string") {
    return printable(JSON.stringify(value.length > LONGEST_QUOTE ? `${value.slice(0, LONGEST_QUOTE)}…` : value));
  }
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (Array.isArray(value)) return "an array";
  if (value instanceof Date) return "a Date";
  return typeof value === "object" && value !== null ? "an object" : printable(String(value));
}

/** The same refusal, saying where it happened. Other errors are faults of the program and pass as they are. */
export function located(error: unknown, where: string, place: Place = {}): unknown {
  if (!(error instanceof InputError)) return error;
  const options = { cause: error, code: error.code, place: { ...error.place, ...place } };
  return new InputError([`${where}: `, ...error.phrase], options);
}
