import { constants } from "node:os";

/** Ctrl+C, a request to end, and a terminal that was closed. */
export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * An abort signal for those, which also sets the exit status that a shell expects of them. With "once", a
 * second signal ends the process there and then, which suits a run that has nothing to save.
 */
export function interruption(listen: "on" | "once" = "on"): AbortSignal {
  const controller = new AbortController();
  for (const name of STOP_SIGNALS) {
    process[listen](name, () => {
      process.exitCode = 128 + constants.signals[name];
      controller.abort();
    });
  }
  return controller.signal;
}
