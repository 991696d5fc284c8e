import type { Task } from "../io/schema.js";

/** What a run came to, as plain data whose size has a bound. The report and the playground draw it. */
export interface Results {
  readonly task: Task;
  readonly target: string;
  /** The class whose probability a binary learner gives. */
  readonly positive?: string;
  /** The rows that the curves cover. */
  readonly rows: number;
  /** The rows that each point of a rolling curve covers. */
  readonly window: number;
  /** After how many rows each point of the curves stands. */
  readonly checkpoints: readonly number[];
  /** The best first, and those that stopped early last. */
  readonly learners: readonly LearnerResult[];
  /** What could mislead a reader of the ranking, in sentences. */
  readonly caveats: readonly string[];
  /** What was inferred or skipped, in sentences. */
  readonly notes: readonly string[];
  /** The settings that the learners were given. */
  readonly settings?: readonly string[];
  /** The rows that each learner's `recentLoss` covers. */
  readonly recentRows?: number;
  /** For a model with a key column. */
  readonly keys?: KeyResults;
}

export interface KeyResults {
  readonly by: string;
  readonly count: number;
  /** The key with the most rows. The features shown are those of its model. */
  readonly largest: string;
  /** A key with fewer rows than this is not ranked, as its loss is mostly luck. */
  readonly fewestRows: number;
  /** The lowest loss first. With few keys these are all of them, and `worst` is empty. */
  readonly best: readonly KeyResult[];
  /** The highest loss first. */
  readonly worst: readonly KeyResult[];
}

export interface KeyResult {
  readonly key: string;
  readonly rows: number;
  readonly loss: number;
}

export interface LearnerResult extends Curves {
  readonly name: string;
  /** A learner that "diverged" blew up. One that "stopped" refused a row for another reason, such as a limit. */
  readonly status: "ok" | "diverged" | "stopped";
  /** What went wrong, unless the status is "ok". */
  readonly problem?: string;
  /** The rows that it learned. */
  readonly rows: number;
  /** Its log loss, or its RMSE in a regression. */
  readonly loss: number;
  /** The loss to expect of its frozen view, on rows that come without labels. */
  readonly expectedLoss?: number;
  /** Its loss on the latest rows. */
  readonly recentLoss?: number;
  /** The loss comes first. */
  readonly metrics: readonly { readonly name: string; readonly value: number; readonly percent: boolean }[];
  /** Of the frozen model. A weight is 0 where no single one speaks for a feature. */
  readonly strongest: readonly { readonly feature: string; readonly weight: number; readonly strength: number }[];
  /** Whether those weights are for a standard deviation of their feature, rather than for a unit. */
  readonly standardized: boolean;
  readonly calibration?: readonly CalibrationBin[];
  readonly confusion?: ConfusionMatrix;
  /** A uniform sample of a regression's rows. */
  readonly sample?: readonly (readonly [actual: number, predicted: number])[];
  /** For a regressor that gives distributions: its intervals, and how its quantiles held. */
  readonly band?: Band;
  readonly quantiles?: readonly QuantileShare[];
  /** Where the positive class is rare. */
  readonly precisionRecall?: PrecisionRecall;
  /** For a boosted model, how its prediction moves with each of its strongest fields. */
  readonly dependence?: readonly Dependence[];
  /** With a key column, the key whose model those curves show. */
  readonly dependenceKey?: string;
}

/** A regressor's intervals against its predictions. `low` and `high` are medians over rows of like prediction. */
export interface Band {
  readonly level: number;
  /** The size of the uniform sample that it comes from. */
  readonly rows: number;
  /** Some of those rows, by rising prediction. */
  readonly points: readonly Readonly<Record<"prediction" | "actual" | "low" | "high", number>>[];
  /** Equal parts of the sample, each with its range of predictions and the share that its own intervals cover. */
  readonly parts: readonly Readonly<Record<"from" | "to" | "low" | "high" | "coverage", number>>[];
}

/** The shares of targets under the quantile `p`. They differ where targets equal it, as whole numbers and zeros do. */
export interface QuantileShare {
  readonly p: number;
  readonly below: number;
  readonly atOrBelow: number;
}

/** What comes of calling a row positive from this probability up. */
export interface OperatingPoint {
  readonly threshold: number;
  readonly precision: number;
  readonly recall: number;
}

export interface PrecisionRecall {
  /** By rising recall. */
  readonly curve: readonly OperatingPoint[];
  /** The point with the best F1. */
  readonly best: OperatingPoint;
  /** The positive class's share of the rows, which is the precision of a guess. */
  readonly prevalence: number;
}

/** Of a field's categories, so many with the highest predictions are kept, and so many with the lowest. */
export const ENDS = 4;

/** The mean prediction with one field set to each of some values, and the others as they came. */
export interface Dependence {
  readonly field: string;
  /** The class whose probability this is, where there are more than two. */
  readonly label?: string;
  /** Whether the values are dates, as days since 1970. */
  readonly dates?: boolean;
  /** Rising numbers, or the categories with the highest and lowest predictions. */
  readonly points: readonly { readonly value: number | string; readonly prediction: number }[];
}

/** The loss at each checkpoint, or null where no row was scored. */
export interface Curves {
  readonly cumulative: readonly (number | null)[];
  readonly rolling: readonly (number | null)[];
}

/** Rows with about the same predicted probability, and the share of them for which the prediction came true. */
export interface CalibrationBin {
  readonly predicted: number;
  readonly observed: number;
  readonly rows: number;
}

export interface ConfusionMatrix {
  /** The commonest classes. If there are others, the counts have one more row and column for them all. */
  readonly classes: readonly string[];
  /** By actual class, then by predicted class. */
  readonly counts: readonly (readonly number[])[];
}
