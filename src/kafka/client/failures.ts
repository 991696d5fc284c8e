import { setTimeout as sleep } from "node:timers/promises";
import { InputError, printable } from "../../core/errors.js";
import type { Phrase } from "../../core/phrase.js";

/** The one code of the failures that waiting can cure. */
export const UNAVAILABLE = "kafka-unavailable";

interface Details {
  readonly code?: string;
  readonly answer?: string;
  readonly retriable?: boolean;
}

/** A failed request. It keeps none of the client's error, which holds requests and settings, and so perhaps a secret. */
export class KafkaError extends InputError {
  /** The broker's name for it, such as "OFFSET_OUT_OF_RANGE". There is none if no broker answered. */
  readonly answer: string | undefined;
  /** Whether the broker invites the same request again. */
  readonly retriable: boolean;

  constructor(message: string | Phrase, { code = UNAVAILABLE, answer, retriable = false }: Details = {}) {
    super(message, { code });
    this.answer = answer;
    this.retriable = retriable;
  }
}

type Cause = Error & { code?: unknown; apiId?: string; canRetry?: boolean; serverErrorMessage?: string | null };

/** An error and all that it wraps, outermost first. */
export function causes(error: unknown): Cause[] {
  if (!(error instanceof Error)) return [];
  return [error, ...(error instanceof AggregateError ? error.errors : [error.cause]).flatMap(causes)];
}

/** What waiting cannot cure, by the broker's name for it or the client's code. */
const LASTING: readonly (readonly [RegExp, string])[] = [
  [/^(SASL_AUTHENTICATION_FAILED|UNSUPPORTED_SASL_MECHANISM|ILLEGAL_SASL_STATE)$/, "kafka-login-refused"],
  [/_AUTHORIZATION_FAILED$/, "kafka-not-authorized"],
  [/_TOO_LARGE$/, "kafka-too-large"],
  [/^(PLT_KFK_)?UNSUPPORTED/, "kafka-unsupported"],
  [/^(INCONSISTENT_GROUP_PROTOCOL|POLICY_VIOLATION)$/, "kafka-refused"],
  [/^INVALID_(RECORD|GROUP_ID|CONFIG|TOPIC_EXCEPTION|REPLICATION_FACTOR|\w+_TIMEOUT)$/, "kafka-refused"],
];

function codeOf(all: readonly Cause[]): string {
  const lasting = LASTING.find(([names]) => all.some(({ apiId, code }) => names.test(apiId ?? String(code))));
  if (lasting) return lasting[1];
  // The client also calls it a failed login when a broker falls silent during one, and then a timeout is inside.
  const innermost = all.findLast(({ code }) => String(code).startsWith("PLT_KFK_"));
  return innermost?.code === "PLT_KFK_AUTHENTICATION" ? "kafka-login-refused" : UNAVAILABLE;
}

/** The client's error as our own. */
export function translate(error: unknown, broker: string): KafkaError {
  if (error instanceof KafkaError) return error;
  // In a request about several partitions, the others are merely not attempted.
  const all = causes(error).filter(
    (cause) => !(cause instanceof AggregateError) && cause.apiId !== "OPERATION_NOT_ATTEMPTED",
  );
  const sentences = all.map(({ apiId, message, serverErrorMessage }) =>
    `${apiId ? `${apiId}: ` : ""}${serverErrorMessage || message}`.replace(/\.?$/, "."),
  );
  const answered = all.find(({ apiId }) => apiId);
  return new KafkaError(printable(`Kafka at ${broker}: ${[...new Set(sentences)].join(" ")}`), {
    code: codeOf(all),
    answer: answered?.apiId,
    retriable: answered?.canRetry,
  });
}

export function isAnswer(error: unknown, ...names: string[]): boolean {
  return error instanceof KafkaError && names.some((name) => name === error.answer);
}

/** Whether the group has moved on from the generation that a request named. */
export function isStaleMembership(error: unknown): boolean {
  return isAnswer(error, "REBALANCE_IN_PROGRESS", "ILLEGAL_GENERATION", "UNKNOWN_MEMBER_ID");
}

export function isOutage(error: unknown): error is KafkaError {
  return error instanceof KafkaError && error.code === UNAVAILABLE;
}

/**
 * Tries again for some milliseconds while `again` accepts the failure. It is quick at first, because a broker asks for
 * a retry each time that it is still finishing the previous transaction.
 */
export async function retry<Result>(
  attempt: () => Promise<Result>,
  again: (error: KafkaError) => boolean,
  patience: number,
): Promise<Result> {
  const deadline = performance.now() + patience;
  for (let pause = 4; ; pause = Math.min(2 * pause, 500)) {
    try {
      return await attempt();
    } catch (error) {
      if (!isOutage(error) || !again(error) || performance.now() > deadline) throw error;
    }
    await sleep(pause);
  }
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
      if (!isOutage(error)) throw error;
      log(signal.aborted ? error.message : `${error.message} Trying again.`);
      await sleep(1000, undefined, { signal }).catch(() => {});
    }
  }
}
