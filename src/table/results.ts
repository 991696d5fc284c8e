import { COUNT } from "../core/check.js";
import { refuseFrozen } from "../core/model.js";
import type { Snapshot, State } from "../core/state.js";
import { Metric } from "../metrics/metric.js";

/** What the running metrics do not tell. Losses are in the unit of the first metric: LogLoss or RMSE. */
export interface Outlook {
  /** The loss to expect from the frozen model, on a quarter as many new rows as it has learned. */
  readonly expectedLoss?: number;
  /** The live model's loss on the last `recentRows` rows. */
  readonly recentLoss?: number;
  readonly recentRows: number;
  /** The loss of repeating the previous row's label. */
  readonly lastLabelLoss?: number;
  /** For a regression: the share of targets that lay within the live model's intervals, and the level of those. */
  readonly coverage?: number;
  readonly level?: number;
  /** For two classes: the threshold that would have given the best F1, and that F1. */
  readonly threshold?: number;
  readonly thresholdF1?: number;
}

const OPTIONAL = [
  "expectedLoss",
  "recentLoss",
  "lastLabelLoss",
  "coverage",
  "level",
  "threshold",
  "thresholdF1",
] as const;

/** A metric's last value, without the sums and scores that it was made from. */
class FinalMetric extends Metric {
  constructor(
    readonly name: string,
    readonly needs: Metric["needs"],
    override readonly percent: boolean,
    private readonly value: number,
  ) {
    super();
  }

  get(): number {
    return this.value;
  }

  reset(): never {
    return refuseFrozen();
  }

  protected add(): never {
    return refuseFrozen();
  }
}

/** How a model had done when it was frozen. */
export class FinalResults {
  private constructor(
    readonly metrics: readonly Metric[],
    readonly outlook: Outlook,
  ) {}

  static of(metrics: readonly Metric[], outlook: Outlook): FinalResults {
    const values = metrics.map((metric) => new FinalMetric(metric.name, metric.needs, metric.percent, metric.get()));
    return new FinalResults(values, outlook);
  }

  state(): Snapshot["state"] {
    const metrics = this.metrics.map((metric) => {
      return { name: metric.name, needs: metric.needs, percent: metric.percent, value: metric.get() };
    });
    const figures = Object.fromEntries(OPTIONAL.map((name) => [name, this.outlook[name]]));
    return { metrics, recentRows: this.outlook.recentRows, ...figures };
  }

  static restore(state: State): FinalResults {
    const metrics = state.parts("metrics").map((metric) => {
      const needs = metric.string("needs") as Metric["needs"];
      return new FinalMetric(metric.string("name"), needs, metric.boolean("percent"), metric.number("value"));
    });
    const figures = OPTIONAL.filter((name) => state.has(name)).map((name) => [name, state.number(name)]);
    return new FinalResults(metrics, { ...Object.fromEntries(figures), recentRows: state.number("recentRows", COUNT) });
  }
}
