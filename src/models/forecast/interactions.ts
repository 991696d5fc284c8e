/** Two-way interactions of the columns known ahead, so that a price cut may sell more when it is advertised. */
import { MAX_MAGNITUDE } from "../../core/check.js";
import { type Covariate, cellsOf, type Entries } from "./covariates.js";
import { within } from "./ranges.js";
import { DERIVED } from "./recurrences.js";

/** The pairs of more covariates than this would cost more in noise than they explain. */
const MOST = 4;
const PRODUCT = `${DERIVED}×`;

/** A row's columns, and the centred product of each two that are not both flags. */
export function withInteractions(known: readonly Covariate[], entries: Entries): Entries {
  const own = [...known.keys()].filter((i) => !known[i].name.startsWith(DERIVED));
  if (own.length < 2 || own.length > MOST) return entries;
  const cells = cellsOf(known, entries);
  const centred = (i: number): number => known[i].read(cells) - known[i].mean;
  const products = own.flatMap((i) =>
    own
      .filter((j) => j < i && !(known[i].isFlag && known[j].isFlag))
      .map((j): Entries[number] => [
        PRODUCT + [j, i].join(),
        within(centred(i) * centred(j), -MAX_MAGNITUDE, MAX_MAGNITUDE),
      ]),
  );
  return [...entries, ...products];
}

/** A product that has been small so far may not stay so. Its unit is at least the product of its factors' units. */
export function leastUnit({ name }: Covariate, units: Float64Array): number {
  if (!name.startsWith(PRODUCT)) return 0;
  const [j, i] = name.slice(PRODUCT.length).split(",").map(Number);
  return units[j] * units[i];
}
