/** Input that was refused: a setting, a value, a label or a file. Whatever threw it is as it was before. */
export class InputError extends Error {
  override name = "InputError";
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
export function located(error: unknown, place: string): unknown {
  return error instanceof InputError ? new InputError(`${place}: ${error.message}`, { cause: error }) : error;
}
