import { type Fields, parts, type Stored } from "../../core/fields.js";
import { Covariate, cellsOf, type Entries, newCovariates } from "./covariates.js";
import { History } from "./history.js";

const LIMITS = { room: 24, share: 8 };
const LAGS = 3;

/** The columns known only so far, as leading indicators: each one's last three values and its recent average. */
export class Indicators implements Stored {
  covariates: Covariate[] = [];
  values: History[] = [];
  averages: History[] = [];

  constructor(private readonly horizon: number) {}

  fields(): Fields<Indicators> {
    return { covariates: parts(() => this.makeRoom(new Covariate())), values: parts(), averages: parts() };
  }

  get signals(): number {
    return (LAGS + 1) * this.covariates.length;
  }

  /** Takes in the row of the step `now`, `steps` after the last. A mean deviation is stored as `unit`. */
  learn(now: number, steps: number, entries: Entries, unit: number): void {
    const { covariates } = this;
    if (entries.length + covariates.length === 0) return;
    for (const covariate of newCovariates(covariates, entries, now, LIMITS)) covariates.push(this.makeRoom(covariate));
    const cells = cellsOf(covariates, entries);
    for (const [i, covariate] of covariates.entries()) {
      covariate.update(cells);
      for (let step = now - Math.min(steps, LAGS) + 1; step <= now; step++) {
        this.values[i].set(step, unit * covariate.inScales(covariate.value - covariate.mean));
      }
      this.averages[i].set(now, unit * covariate.inScales(covariate.recent - covariate.mean));
    }
  }

  /** Writes the signals as they were at the step `origin`, from position `at` on. */
  signal(origin: number, into: Float64Array, at: number): void {
    for (let i = 0, next = at; i < this.covariates.length; i++) {
      for (let lag = 0; lag < LAGS; lag++) into[next++] = this.values[i].at(origin - lag);
      into[next++] = this.averages[i].at(origin);
    }
  }

  private makeRoom(covariate: Covariate): Covariate {
    this.values.push(new History(this.horizon + LAGS));
    this.averages.push(new History(this.horizon + LAGS));
    return covariate;
  }
}
