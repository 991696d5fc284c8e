import { InputError, printable, quote } from "../core/errors.js";

/**
 * A fault that has yet to be placed in a file. The message of one that spoils a single row has no
 * final full stop, since the table adds how to skip such rows.
 */
export class Problem extends InputError {
  constructor(
    message: string,
    readonly column?: string,
    readonly line?: number,
  ) {
    super(message);
  }
}

/** A column that is asked for and that the input lacks. */
export class AbsentColumn extends Problem {
  constructor(what: string, columns: Iterable<string>) {
    super(`${what}. The columns are ${list([...columns], 200)}.`);
  }
}

/** The error that a user sees: where, what, and what to do. */
export function locate(error: Error, file: string, line?: number, advice = ""): InputError {
  const problem = error instanceof Problem ? error : undefined;
  const place = [printable(file)];
  const at = problem?.line ?? line;
  if (at !== undefined) place.push(`line ${at}`);
  if (problem?.column !== undefined) place.push(`column ${quote(problem.column)}`);
  return new InputError(`${place.join(", ")}: ${error.message}${advice}`, { cause: error });
}

/** Names or values for a message, cut short when there are many. */
export function list(items: readonly string[], limit = 12): string {
  const shown = items
    .slice(0, limit)
    .map((item) => quote(item))
    .join(", ");
  return items.length > limit ? `${shown} and ${items.length - limit} more` : shown;
}
