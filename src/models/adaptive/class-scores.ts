/** What a softmax asks of an ensemble's scores. */
import type { Ensemble } from "../../filter/ensemble.js";

/** A class that has not been seen in so many rows starts out rare, but not so rare that it is slow to learn. */
export function newClassIntercept(rows: number): number {
  return -Math.min(Math.log1p(rows) / 2, 2);
}

export function addClass(ensemble: Ensemble): void {
  const { filters, encoder } = ensemble;
  if (ensemble.scores === 1) {
    // The one score of two classes is split evenly between them.
    for (const [member, second] of ensemble.addScore().entries()) {
      second.imitate(filters[member], 0.5, encoder.tail.size);
      filters[member].imitate(second, -1, encoder.tail.size);
    }
  }
  for (const filter of ensemble.addScore()) filter.weights[0] = newClassIntercept(encoder.rows);
}

/** What the classes' intercepts have in common changes no probability, but would creep up without end. */
export function centreIntercepts({ filters, members }: Ensemble): void {
  for (let member = 0; member < members; member++) {
    let sum = 0;
    for (let i = member; i < filters.length; i += members) sum += filters[i].weights[0];
    for (let i = member; i < filters.length; i += members) filters[i].weights[0] -= (members * sum) / filters.length;
  }
}
