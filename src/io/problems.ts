import { InputError, type Place, printable, quote } from "../core/errors.js";
import { type Phrase, phrase, setting } from "../core/phrase.js";

export type Wording = string | Phrase;

/** A fault that ends the reading, and has yet to be placed in a file. */
export class ReadError extends InputError {
  constructor(code: string, message: Wording, place: Place = {}) {
    super(message, { code, place });
  }
}

/** "a, b, or c" */
export function alternatives(choices: readonly Wording[]): Phrase {
  return choices.flatMap((choice, i) => phrase`${i === 0 ? "" : i === choices.length - 1 ? ", or " : ", "}${choice}`);
}

/** A fault that spoils a single row. Its remedies stay apart, since skipping the row may be one more. */
export class BadRow extends InputError {
  constructor(
    code: string,
    readonly fault: string,
    readonly remedies: readonly Wording[],
    field?: string,
  ) {
    super(phrase`${fault}. ${alternatives(remedies)}.`, { code, place: field === undefined ? {} : { field } });
  }
}

/** The remedy of using a setting. The verb fits a flag, an option and a control. */
export function use(...parts: Parameters<typeof setting>): Phrase {
  return phrase`use ${setting(...parts)}`;
}

/** A column that is asked for and that the input lacks. */
export function absentColumn(what: Wording, columns: Iterable<string>): ReadError {
  return new ReadError("absent-column", phrase`${what}. The columns are ${list([...columns], 200)}.`);
}

/** The error that a user sees: where, what, and what to do. */
export function locate(error: InputError, where: Place, message: Phrase = error.phrase): InputError {
  const place = { ...where, ...error.place };
  const { file, line, row, field } = place;
  const parts = [
    file === undefined ? [] : printable(file),
    line === undefined ? [] : `line ${line}`,
    row === undefined ? [] : `row ${row}`,
    field === undefined ? [] : `column ${quote(field)}`,
  ].flat();
  const prefix = parts.length > 0 ? `${parts.join(", ")}: ` : "";
  return new InputError([prefix, ...message], { cause: error, code: error.code, place });
}

/** Locates a row's fault. If it stops the run, the message says how to skip such rows. */
export function locateRow(error: InputError, where: Place, skipped: boolean): InputError {
  if (skipped) return locate(error, where);
  const skip = setting("onError", "skip");
  if (!(error instanceof BadRow)) return locate(error, where, phrase`${error.phrase} ${skip} passes over such rows.`);
  return locate(error, where, phrase`${error.fault}. ${alternatives([...error.remedies, phrase`use ${skip}`])}.`);
}

/** An `InputError` as plain data, which can cross threads. */
export type Refusal = Pick<InputError, "code" | "place"> & { readonly phrase: Phrase };

export function toRefusal(error: InputError): Refusal {
  const { code, phrase, place } = error;
  return { code, phrase, place };
}

export function fromRefusal({ code, phrase, place }: Refusal): InputError {
  return new InputError(phrase, { code, place });
}

/** Names or values for a message, cut short when there are many. */
export function list(items: readonly string[], limit = 12): string {
  const shown = items
    .slice(0, limit)
    .map((item) => quote(item))
    .join(", ");
  return items.length > limit ? `${shown} and ${items.length - limit} more` : shown;
}
