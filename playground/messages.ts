import type { Phrase } from "../src/core/phrase.js";
import type { TableOptions } from "../src/io/index.js";
import type { RaceOptions, Results } from "../src/report/index.js";

export type Sample = "phishing" | "drift" | "greenhouse";

export interface Settings {
  readonly source: Sample | File;
  /** A target that is not one of the columns stands for the last. */
  readonly reading: TableOptions;
  readonly racing: RaceOptions;
  /** Undefined shuffles only a file that is sorted by its class, as the command line does. */
  readonly shuffle: boolean | undefined;
  /** Whether to slow the first rows down enough to watch. */
  readonly paced: boolean;
}

/** A learner in the list of downloads. */
export interface Offer {
  readonly name: string;
  /** Why it cannot be downloaded, in a few words. */
  readonly obstacle?: string;
}

/** To the worker, which runs one race in its life. */
export type Order = { kind: "start"; settings: Settings } | { kind: "stop" } | { kind: "save"; learner: string };

/** From the worker. */
export type News =
  | { kind: "columns"; names: readonly string[]; target: string }
  /** The file is sorted by its class, and will be shuffled. */
  | { kind: "sorted" }
  | { kind: "results"; results: Results; progress: number; offers: readonly Offer[] }
  | { kind: "ended"; rows: number; complete: boolean }
  | { kind: "failed"; phrase: Phrase }
  /** The last column would not do as the target. */
  | { kind: "no-target"; phrase: Phrase }
  | { kind: "saved"; text: string };
