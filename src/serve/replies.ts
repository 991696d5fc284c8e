import { InputError } from "../core/errors.js";

/** An HTTP status, and a body of JSON. */
export interface Reply {
  readonly status: number;
  readonly body: string;
}

export function failure(status: number, code: string, message: string, field?: string): Reply {
  return { status, body: JSON.stringify({ error: { code, message, field } }) };
}

/** The events that are well formed, but clash with the model's state or with themselves. */
const CONFLICTS = /^(too-many-(keys|classes|actions)|repeated-\w+|diverged)$/;

/** The reply to an event that was refused. Any other error is the model's fault, and has left it as it was. */
export function refusal(error: unknown): Reply {
  if (!(error instanceof InputError)) return failure(500, "model-failed", String(error));
  return failure(CONFLICTS.test(error.code) ? 409 : 400, error.code, error.message, error.place.field);
}
