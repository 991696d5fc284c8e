import type { Migration } from "../migrate.js";
import { banditFromVersion2 } from "./bandit.js";
import { withColumnOrders } from "./column-profile.js";

/** What turns a kind's version 2 state into version 3. A kind that is not here has kept its state. */
export function fromVersion2(): Readonly<Record<string, Migration>> {
  return { TableModel: withColumnOrders, Bandit: banditFromVersion2 };
}
