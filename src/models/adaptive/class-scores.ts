import { EMPTY, withRoom } from "../../core/arrays.js";
import { type Bank, SPEEDS } from "./bank.js";
import { type Blend, SIGNALS } from "./blend.js";
import type { Filter } from "./filter.js";

/** MacKay's factor: how much a score with this filter's variance shrinks once it is averaged through a sigmoid. */
function moderation(filter: Filter): number {
  return 1 / Math.sqrt(1 + (Math.PI / 8) * filter.variance);
}

/** The arithmetic between the filters' scores and probabilities. One is reused by every classifier. */
export class ClassScores {
  /** How many scores there are. A single one is the log-odds of class 1 against class 0. */
  count = 0;
  /**
   * For each speed, its filters' mean `moderation`. A softmax ignores what all scores have in common, so nothing holds
   * that part in check. Shrunk by a factor for each class, it would pass for evidence, and feed on itself.
   */
  readonly moderations: Float64Array = new Float64Array(SPEEDS);
  /** For each filter, its own `moderation`. */
  private own: Float64Array = EMPTY;
  /** For each score, the blend's signals: each filter's distance from their mean, then that mean. */
  signals: Float64Array = EMPTY;
  /** For each score, its log-odds or, after `normalize`, its class's probability. */
  values: Float64Array = EMPTY;
  private readonly direction: Float64Array = new Float64Array(2 * SIGNALS);
  private serial = -1;

  /** Reads a bank that has measured a row. */
  read({ filters, serial }: Bank): void {
    if (serial === this.serial) return;
    this.serial = serial;
    this.count = filters.length / SPEEDS;
    this.own = withRoom(this.own, filters.length);
    this.signals = withRoom(this.signals, SIGNALS * this.count);
    this.values = withRoom(this.values, this.count);
    const { count, moderations, own, signals } = this;
    for (let speed = 0; speed < SPEEDS; speed++) {
      let sum = 0;
      for (let i = speed; i < filters.length; i += SPEEDS) {
        own[i] = moderation(filters[i]);
        sum += own[i];
      }
      moderations[speed] = sum / count;
    }
    for (let first = 0, at = 0; first < filters.length; first += SPEEDS, at += SIGNALS) {
      let sum = 0;
      for (let i = 0; i < SPEEDS; i++) {
        signals[at + i] = moderations[i] * filters[first + i].mean;
        sum += signals[at + i];
      }
      signals[at + SPEEDS] = sum / SPEEDS;
      for (let i = 0; i < SPEEDS; i++) signals[at + i] -= signals[at + SPEEDS];
    }
  }

  /** Sets `values` to the blended probabilities. */
  combine({ coefficients }: Blend, signals: Float64Array): void {
    for (let score = 0, at = 0; score < this.count; score++, at += SIGNALS) {
      let sum = signals[at + SPEEDS];
      for (let i = 0; i < SIGNALS; i++) sum += coefficients[i] * signals[at + i];
      this.values[score] = sum;
    }
    this.normalize();
  }

  /** One Newton step for the blend, on the log loss of `signals` when the class is `actual`. */
  judge(blend: Blend, signals: Float64Array, actual: number, { weight }: Bank): void {
    const { count, values, direction } = this;
    this.combine(blend, signals);
    // A heavy row would overshoot, as the log loss is nearly straight where it is badly wrong.
    const share = Math.min(weight, 10);
    if (count === 1) {
      blend.curvature = share * values[0] * (1 - values[0]);
      blend.gain = share * (actual - values[0]);
      blend.learn(signals);
    } else {
      for (let i = 0; i < SIGNALS; i++) {
        direction[SIGNALS + i] = 0;
        for (let score = 0; score < count; score++)
          direction[SIGNALS + i] += values[score] * signals[SIGNALS * score + i];
      }
      // The Hessian is the signals' covariance over the classes. The true class goes last, and takes the step.
      for (let turn = 1; turn <= count; turn++) {
        const score = (actual + turn) % count;
        for (let i = 0; i < SIGNALS; i++) direction[i] = signals[SIGNALS * score + i] - direction[SIGNALS + i];
        blend.curvature = share * values[score];
        blend.gain = score === actual ? share : 0;
        blend.learn(direction);
      }
    }
    blend.drift();
  }

  /** Sets each filter's gain and curvature from its own probability, as a moment-matched logistic update. */
  instruct(filters: readonly Filter[], actual: number, { weight }: Bank): void {
    const { count, values, moderations, own } = this;
    for (let speed = 0; speed < SPEEDS; speed++) {
      for (let score = 0, i = speed; score < count; score++, i += SPEEDS)
        values[score] = moderations[speed] * filters[i].mean;
      this.normalize();
      for (let score = 0, i = speed; score < count; score++, i += SPEEDS) {
        const filter = filters[i];
        const kappa = own[i];
        const miss = (count === 1 ? actual : score === actual ? 1 : 0) - values[score];
        const c = kappa * kappa * values[score] * (1 - values[score]);
        const h = c / (1 - c * filter.variance);
        filter.gain = kappa * miss;
        filter.curvature = h;
        if (weight === 1) continue;
        // Beyond the first copy of a row, curvature is kept in step with the miss, which bounds the move.
        filter.curvature =
          weight < 1 ? weight * h : h + (weight - 1) * Math.max(h, (kappa * kappa * Math.abs(miss)) / 4);
        filter.gain *= (weight * (1 + h * filter.variance)) / (1 + filter.curvature * filter.variance);
      }
    }
  }

  private normalize(): void {
    const { count, values } = this;
    if (count === 1) {
      values[0] = 1 / (1 + Math.exp(-values[0]));
      return;
    }
    let highest = values[0];
    for (let score = 1; score < count; score++) highest = Math.max(highest, values[score]);
    let total = 0;
    for (let score = 0; score < count; score++) {
      values[score] = Math.exp(values[score] - highest);
      total += values[score];
    }
    for (let score = 0; score < count; score++) values[score] /= total;
  }
}
