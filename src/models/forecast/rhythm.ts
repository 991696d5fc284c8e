import { COUNT } from "../../core/check.js";
import { type Fields, number, numbers, type Stored } from "../../core/fields.js";
import { between, within } from "./ranges.js";

/** How many cycles a phase remembers. */
const MEMORY = 40;
/** The phases begin to count once they differ by this many standard deviations more than chance, and do so fully at twice as many. */
const DOUBT = 3;

/** How many times the usual sales a step has, and how many times the usual chance of any. */
export interface Phase {
  readonly amount: number;
  readonly often: number;
}

export const USUAL_PHASE: Phase = { amount: 1, often: 1 };

/**
 * How rare sales are shared among the phases of the shortest season. Each phase's mean is shrunk towards that of all by
 * 1 ÷ F, from an analysis of variance. That is of the sales' roots, so that one large order does not make a season.
 */
export class Rhythm implements Stored {
  /** For each phase, how many values it has had, their mean, the mean of their roots, and the share that sold. */
  visits: Float64Array;
  means: Float64Array;
  roots: Float64Array;
  selling: Float64Array;
  /** The variance of the roots within a phase, and how many it rests on. */
  noise = 0;
  count = 0;
  /** The means of all phases, and how far their own are trusted. */
  private usual = 0;
  private usualSelling = 0;
  private trust = 0;

  constructor(season: number) {
    this.visits = new Float64Array(season);
    this.means = new Float64Array(season);
    this.roots = new Float64Array(season);
    this.selling = new Float64Array(season);
  }

  fields(): Fields<Rhythm> {
    return {
      ...{ visits: numbers(), means: numbers(), roots: numbers(), selling: numbers() },
      ...{ noise: number(), count: number(COUNT) },
    };
  }

  restored(): void {
    this.weigh();
  }

  at(step: number): Phase {
    const phase = step % this.means.length;
    if (!(this.trust > 0 && this.visits[phase] > 0)) return USUAL_PHASE;
    return {
      amount: between(1, this.means[phase] / this.usual || 0, this.trust),
      often: between(1, this.selling[phase] / this.usualSelling || 0, this.trust),
    };
  }

  update(step: number, value: number, isZero: boolean): void {
    const { visits, means, roots } = this;
    const [phase, sold] = [step % means.length, isZero ? 0 : Math.max(0, value)];
    const [rate, error] = [1 / Math.min(++visits[phase], MEMORY), Math.sqrt(sold) - roots[phase]];
    if (rate < 1)
      this.noise += ((1 - rate) * error * error - this.noise) / Math.min(++this.count, MEMORY * means.length);
    means[phase] += rate * (sold - means[phase]);
    roots[phase] += rate * error;
    this.selling[phase] += rate * (Number(!isZero) - this.selling[phase]);
    this.weigh();
  }

  private weigh(): void {
    const { visits, means, roots } = this;
    let [phases, total, sum, selling, rooted, squares] = [0, 0, 0, 0, 0, 0];
    for (let phase = 0; phase < means.length; phase++) {
      const weight = Math.min(visits[phase], MEMORY);
      phases += Math.sign(weight);
      total += weight;
      sum += means[phase];
      selling += this.selling[phase];
      rooted += weight * roots[phase];
      squares += weight * roots[phase] ** 2;
    }
    [this.usual, this.usualSelling] = [sum / phases, selling / phases];
    const among = squares - (rooted * rooted) / total;
    const [variance, f] = [(among + (total - phases) * this.noise) / (total - 1), among / (phases - 1) / this.noise];
    // F itself is huge whenever a few values happen to repeat. Over the whole variance, the sum is near χ² even then.
    const deviations = (among / variance - (phases - 1)) / Math.sqrt(2 * (phases - 1));
    this.trust = (1 - 1 / f) * within(deviations / DOUBT - 1, 0, 1) || 0;
  }
}
