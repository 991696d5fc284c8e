import { COUNT } from "../../core/check.js";
import { type Fields, number, numbers, type Stored } from "../../core/fields.js";
import { between, within } from "./ranges.js";

/** The CUSUM's allowance: our errors may be this many times a naive forecast's before the excess counts. */
const ALLOWANCE = 1.3;
/** Its decision limit, in our recent errors. Forecasts that overlap err together, so a long horizon needs more. */
const limitFor = (horizon: number): number => Math.max(2.5, horizon / 2 - 1);
/** A naive forecast that has long been behind by more than the allowance needs more proof: up to this many times the limit. */
const MOST_PROOF = 2;
/** How many steps the recent errors remember, and the usual ones. */
const MEMORY = 8;
const LONG_MEMORY = 100;
/** The dead band: this share of the limit comes by chance, and moves nothing. */
const DEAD_BAND = 0.2;
/** An error that we share with the seasonal forecast counts as at most this many recent ones, or the last value's. */
const LARGEST_SHARED = 2;

const [LAST, SEASONAL, OWN] = [0, 1, 2];

/**
 * A net under the forecasts. For the last value, and for the last at the same phase, it keeps the CUSUM
 *
 *     S ← max(0, S + our error − ALLOWANCE · its error)
 *
 * which is our excess over the worst stretch that ends now. As S nears its limit, that naive forecast takes the
 * place of ours. All lead times count, each by 1 ÷ its length, so the far ones need not wait for their own errors.
 *
 * @see Page (1954), Continuous inspection schemes
 */
export class Floor implements Stored {
  last = 0;
  byPhase: Float64Array;
  /** S for the two naive forecasts. */
  excesses: Float64Array = new Float64Array(2);
  /** The recent and the usual absolute errors of those and of ours. */
  recent: Float64Array = new Float64Array(3);
  usual: Float64Array = new Float64Array(3);
  count = 0;
  /** The step of the last shift. Which of the forecasts made before it came closest is luck, so they are not scored. */
  since = 0;
  /** The size of one sale, or the least change that the series can make. */
  lump = 0;
  /** The weighted errors of the step in hand, and the sum of their weights. */
  private readonly sums: Float64Array = new Float64Array(3);
  private weight = 0;
  private readonly limit: number;

  constructor(season: number, horizon: number) {
    this.byPhase = new Float64Array(season);
    this.limit = limitFor(horizon);
  }

  fields(): Fields<Floor> {
    return {
      last: number(),
      byPhase: numbers(),
      excesses: numbers(),
      recent: numbers(),
      usual: numbers(),
      count: number(COUNT),
      since: number(COUNT),
      lump: number(),
    };
  }

  seasonal(step: number): number {
    return this.byPhase[step % this.byPhase.length];
  }

  /** Takes in the value of `step`, whose phase gets `kept`. Those after the step `previous` have had none, and get the value. */
  remember(step: number, previous: number, value: number, kept = value): void {
    this.byPhase.fill(value, previous + 1)[step % this.byPhase.length] = kept;
    this.last = value;
  }

  /** Takes in the errors of the forecasts that were made `ahead` steps ago. */
  score(ahead: number, own: number, last: number, seasonal: number): void {
    const { sums } = this;
    sums[OWN] += Math.abs(own) / ahead;
    sums[LAST] += Math.abs(last) / ahead;
    sums[SEASONAL] += Math.abs(seasonal) / ahead;
    this.weight += 1 / ahead;
  }

  /** Ends a step, once every lead time has been scored. */
  update(): void {
    const { sums, weight, excesses, recent, usual } = this;
    if (weight === 0) return;
    // When we and the season repeat a spike that does not come, the last value wins that one step by luck.
    const shared = Math.min(sums[OWN], sums[SEASONAL]) - LARGEST_SHARED * Math.max(sums[LAST], weight * recent[OWN]);
    if (shared > 0 && this.count > 0) for (const i of [OWN, SEASONAL]) sums[i] -= shared;
    const count = ++this.count;
    for (let i = 0; i <= OWN; i++) {
      recent[i] += (sums[i] / weight - recent[i]) / Math.min(count, MEMORY);
      usual[i] += (sums[i] / weight - usual[i]) / Math.min(count, LONG_MEMORY);
    }
    for (let i = 0; i < OWN; i++) {
      const excess = excesses[i] + (sums[OWN] - ALLOWANCE * sums[i]) / weight;
      excesses[i] = Math.max(0, Math.min(this.limitOf(i), excess));
    }
    sums.fill(0);
    this.weight = 0;
  }

  hold(own: number, target: number): number {
    const [last, seasonal] = [this.shareOf(LAST), this.shareOf(SEASONAL)];
    // Until a season has passed the two have one record, which only the last value has earned.
    return last >= seasonal ? between(own, this.last, last) : between(own, this.seasonal(target), seasonal);
  }

  /** How far the seasonal naive forecast has taken over. */
  get seasonalShare(): number {
    return this.shareOf(SEASONAL);
  }

  private limitOf(naive: number): number {
    const proof = within(this.usual[naive] / this.usual[OWN] / ALLOWANCE || 1, 1, MOST_PROOF);
    // Two rare sales fall on one phase by chance, so the season has to lead by several of them.
    return proof * this.limit * Math.max(this.recent[OWN], naive === SEASONAL ? this.lump : 0);
  }

  private shareOf(naive: number): number {
    const { excesses, recent } = this;
    const alarm = (excesses[naive] / this.limitOf(naive) - DEAD_BAND) / (1 - DEAD_BAND);
    // A forecast that is far behind another can still be lucky for a few steps, so its share is cut by as much.
    const rival = Math.min(2 * recent[OWN], recent[SEASONAL]);
    return alarm > 0 ? alarm * (recent[naive] > rival ? rival / recent[naive] : 1) : 0;
  }
}
