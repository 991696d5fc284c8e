import type { Results } from "online-newton/report";

export type Sample = "phishing" | "drift";

export interface Settings {
  readonly source: Sample | File;
  /** For a file. Without it the worker takes the last column. */
  readonly target?: string;
  readonly task?: Results["task"];
  readonly skipBadRows: boolean;
  readonly lr: number;
  readonly eps: number;
  readonly forgetting?: number;
  /** Whether to slow the first rows down enough to watch. */
  readonly paced: boolean;
}

/** To the worker, which runs one race in its life. */
export type Order = { kind: "start"; settings: Settings } | { kind: "stop" } | { kind: "save"; learner: string };

/** From the worker. */
export type News =
  | { kind: "columns"; names: readonly string[]; target: string }
  | { kind: "results"; results: Results; progress: number; saveable: readonly string[] }
  | { kind: "ended"; rows: number; complete: boolean }
  | { kind: "failed"; message: string }
  | { kind: "saved"; text: string };
