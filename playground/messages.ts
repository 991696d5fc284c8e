import type { RaceOptions, Results } from "online-newton/report";
import type { TableOptions } from "online-newton/stream";

export type Sample = "phishing" | "drift";

export interface Settings {
  readonly source: Sample | File;
  /** A target that is not one of the columns stands for the last. */
  readonly reading: TableOptions;
  readonly newton: RaceOptions;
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
