import type { SampledRow } from "./dependence.js";
import { Reservoir } from "./reservoir.js";

const SAMPLED_ROWS = 200;
const SAMPLED_KEYS = 8;

/**
 * A sample of rows for each of the few keys with the most rows, taken since the key joined them. One sample of all the
 * rows would hold too few of any key's. A model without keys has the one key "".
 */
export class KeySamples {
  private readonly samples = new Map<string, Reservoir<SampledRow>>();

  constructor(private readonly rowsOf: (key: string) => number) {}

  offer(key: string, make: () => SampledRow): void {
    const { samples, rowsOf } = this;
    if (!samples.has(key)) {
      if (samples.size === SAMPLED_KEYS) {
        const least = [...samples.keys()].reduce((a, b) => (rowsOf(b) <= rowsOf(a) ? b : a));
        if (rowsOf(key) <= rowsOf(least)) return;
        samples.delete(least);
      }
      samples.set(key, new Reservoir(SAMPLED_ROWS));
    }
    samples.get(key)?.offer(make);
  }

  /** The sample of `wanted`, unless that key came to the fore so late that another's is far larger. */
  read(wanted: string): { key: string; rows: SampledRow[] } {
    const sizeOf = (key: string): number => Math.min(SAMPLED_ROWS, this.samples.get(key)?.offered ?? 0);
    const fullest = [...this.samples.keys()].reduce((a, b) => (sizeOf(b) > sizeOf(a) ? b : a), wanted);
    const key = 2 * sizeOf(wanted) >= sizeOf(fullest) ? wanted : fullest;
    return { key, rows: this.samples.get(key)?.read() ?? [] };
  }
}
