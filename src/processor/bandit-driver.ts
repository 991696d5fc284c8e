import { BOUNDED, checkNumber } from "../core/check.js";
import { withRow } from "../core/row.js";
import { flattenRecord } from "../features/records.js";
import { checkActions, readAction } from "../models/bandit/actions.js";
import type { Action, Bandit, Choice } from "../models/bandit/index.js";
import { withDates } from "./dates.js";
import type { Driver, RowEvent } from "./driver.js";
import { blaming, malformed, type Verdict } from "./event.js";

const RAW = { flatten: flattenRecord };

function verdictOf({ action, probability }: Choice): Verdict {
  return { action, probability };
}

/** Spares the cost of a second choice, and leaves the limit on their number to the first. */
function checkOffer(actions: readonly Action[]): void {
  checkActions(actions, Number.POSITIVE_INFINITY);
  for (const action of actions) readAction(action);
}

/** A bandit, whose answer is an action and whose label is the reward. `usual` are the actions of an event that has none. */
export function banditDriver(usual: readonly Action[] | undefined): Driver<Bandit, Choice> {
  function offering<Result>(bandit: Bandit, event: RowEvent, ask: (actions: readonly Action[]) => Result): Result {
    if (event.label !== undefined) {
      throw malformed('A reward belongs to a choice. Send it later, as an "id" and a "label" alone.', "label");
    }
    const actions = event.actions ?? usual ?? bandit.actions;
    if (actions.length === 0) throw malformed('The event needs "actions", a list of one or more.', "actions");
    withRow(event.features, () => {}, RAW);
    try {
      return ask(actions);
    } catch (error) {
      throw blaming("actions", error);
    }
  }
  const choose = (bandit: Bandit, event: RowEvent): Choice =>
    offering(bandit, event, (actions) => bandit.choose(withDates(event.features, bandit.encoder), actions));
  return {
    fields: ["id", "features", "actions", "label", "key"],
    draws: true,
    checkRow: (bandit, event) => offering(bandit, event, (actions) => checkOffer(actions)),
    checkLabels(_bandit, labels) {
      for (const y of labels) if (typeof y !== "boolean") checkNumber("A reward that is not true or false", y, BOUNDED);
    },
    spell: (_bandit, y) => Number(y),
    predict: (bandit, event) => verdictOf(choose(bandit, event)),
    hold: choose,
    verdictOf,
    learnHeld: (bandit, choice, { y }) => bandit.learn(choice, y as boolean | number),
    read: (bandit, features, use) => withRow(withDates(features, bandit.encoder), use, RAW),
  };
}
