import { setTimeout as sleep } from "node:timers/promises";
import { InputError, printable } from "../core/errors.js";

type Failure = Error & { code?: unknown; apiId?: string; needsRejoin?: boolean };

/** An error and all that it wraps, outermost first. Of a series of attempts, only the last counts. */
function causes(error: unknown): Failure[] {
  if (!(error instanceof Error)) return [];
  const attempts = error instanceof AggregateError && / failed \d+ times\.$/.test(error.message);
  const inner = error instanceof AggregateError ? error.errors.slice(attempts ? -1 : 0) : [error.cause];
  return [error, ...inner.flatMap(causes)];
}

/** Whether a broker answered with this error, such as "OFFSET_OUT_OF_RANGE". */
export function isAnswer(error: unknown, name: string): boolean {
  return causes(error).some(({ apiId }) => apiId === name);
}

export function isStaleMembership(error: unknown): boolean {
  return causes(error).some(({ needsRejoin }) => needsRejoin);
}

function isFromClient(error: unknown): boolean {
  return causes(error).some(({ code }) => String(code).startsWith("PLT_KFK_"));
}

const PERMANENT_CODES = /^PLT_KFK_(AUTHENTICATION|UNSUPPORTED)/;
const PERMANENT_ANSWERS =
  /AUTHORIZATION_FAILED|TOO_LARGE|UNSUPPORTED|INCONSISTENT_GROUP|INVALID_(RECORD|GROUP_ID|\w+_TIMEOUT)/;

function isTransient(error: unknown): boolean {
  const permanent = ({ code, apiId = "" }: Failure): boolean =>
    PERMANENT_CODES.test(String(code)) || PERMANENT_ANSWERS.test(apiId);
  return isFromClient(error) && !causes(error).some(permanent);
}

/** Only messages are passed on: the client's errors also hold requests and settings, and so perhaps a secret. */
function describe(error: unknown): string {
  const plain = causes(error).filter((cause) => !(cause instanceof AggregateError));
  return printable(
    [...new Set(plain.map(({ apiId, message }) => (apiId ? `${apiId}: ${message}` : message)))].join(" "),
  );
}

/** The client's error as one that is safe to show. Others pass as they are. */
export function presentable(error: unknown): unknown {
  return isFromClient(error) ? new InputError(`Kafka: ${describe(error)}`) : error;
}

/** Runs `attempt` again after each failure that waiting can cure, until it returns or `signal` aborts. */
export async function persist(
  attempt: () => Promise<void>,
  signal: AbortSignal,
  log: (message: string) => void,
): Promise<void> {
  while (!signal.aborted) {
    try {
      return await attempt();
    } catch (error) {
      if (error === signal.reason) return;
      if (!isTransient(error)) throw error;
      log(signal.aborted ? describe(error) : `${describe(error)} Trying again.`);
      await sleep(1000, undefined, { signal }).catch(() => {});
    }
  }
}
