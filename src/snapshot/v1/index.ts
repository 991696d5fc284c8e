import type { Migration } from "../migrate.js";

/** What turns a kind's version 1 state into version 2. A kind that is not here has kept its state. */
export function fromVersion1(): Readonly<Record<string, Migration>> {
  return {};
}
