import { mix } from "../table/mix.js";

/**
 * A uniform sample of a stream. Taking every nth row instead would fall in step with hours and weekdays. The seed is
 * fixed, so all learners sample the same rows.
 *
 * @see Vitter (1985), Algorithm R
 */
export class Reservoir<Item> {
  private readonly items: Item[] = [];
  offered = 0;

  constructor(private readonly size: number) {}

  /** `make` is called only for an item that is taken. */
  offer(make: () => Item): void {
    const { offered, size } = this;
    const place = offered < size ? offered : Math.floor(mix(offered, 0) * (offered + 1));
    if (place < size) this.items[place] = make();
    this.offered++;
  }

  read(): Item[] {
    return this.items.slice();
  }
}
