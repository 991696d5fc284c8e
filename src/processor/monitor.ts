import { COUNT } from "../core/check.js";
import { type Field, type Fields, number, part, type Stored } from "../core/fields.js";
import type { Label } from "../core/labels.js";
import type { Row } from "../core/row.js";
import { idOf } from "../models/bandit/actions.js";
import { Buckets } from "./buckets.js";
import type { Columns } from "./columns.js";
import type { Verdict } from "./event.js";
import { type Measure, Quality } from "./quality.js";

/** How often a bandit has chosen an action, how many of those choices it has learned, and the sum of their rewards. */
export type ActionTally = { chosen: number; learned: number; rewards: number };

/** The rows that were answered and learned in the stretch that starts at `time`. */
export interface Traffic {
  readonly time: number;
  readonly answered: number;
  readonly learned: number;
}

/** The action that has gone unchosen for longest gives way. */
const MOST_ACTIONS = 1000;

const TALLIES: Field<Map<string, ActionTally>> = {
  write: (tallies) => [...tallies].map(([id, tally]) => ({ id, ...tally })),
  read: (state, name) =>
    new Map(
      state.parts(name).map((saved) => {
        const [chosen, learned] = [saved.number("chosen", COUNT), saved.number("learned", COUNT)];
        return [saved.string("id"), { chosen, learned, rewards: saved.number("rewards") }];
      }),
    ),
};

/** What a `Processor` notes of its stream over all keys, in bounded memory. None of it affects an answer. */
export class Monitor implements Stored {
  answeredRows = 0;
  learnedRows = 0;
  quality: Quality;
  /** The last ten minutes and the last two days. Times are in milliseconds. */
  minutes = new Buckets("slide", 5000, 120, 2);
  days = new Buckets("slide", 30 * 60_000, 96, 2);
  actions: Map<string, ActionTally> = new Map();

  constructor(
    measure: Measure,
    public columns: Columns,
  ) {
    this.quality = new Quality(measure);
  }

  answered(row: Row, features: object, { action }: Verdict, time: number): void {
    this.answeredRows++;
    this.minutes.add(time, 0, 1);
    this.days.add(time, 0, 1);
    this.columns.add(row, features, time);
    if (action === undefined) return;
    const { actions } = this;
    const id = idOf(action);
    const tally = actions.get(id) ?? { chosen: 0, learned: 0, rewards: 0 };
    tally.chosen++;
    actions.delete(id);
    if (actions.set(id, tally).size > MOST_ACTIONS) actions.delete(actions.keys().next().value as string);
  }

  /** `verdict` is what was said of the row before its label `y` was known. */
  learned(verdict: Verdict, y: Label, time: number): void {
    this.learnedRows++;
    this.minutes.add(time, 1, 1);
    this.days.add(time, 1, 1);
    this.quality.add(verdict, y);
    const tally = verdict.action === undefined ? undefined : this.actions.get(idOf(verdict.action));
    if (tally === undefined) return;
    tally.learned++;
    tally.rewards += y as number;
  }

  traffic(span: "minutes" | "days", time: number): Traffic[] {
    return this[span].upTo(time).map(([start, answered, learned]) => ({ time: start, answered, learned }));
  }

  fields(): Fields<Monitor> {
    const counts = { answeredRows: number(COUNT), learnedRows: number(COUNT) };
    return {
      ...counts,
      quality: part(),
      minutes: part(),
      days: part(),
      columns: part(),
      actions: TALLIES,
    } as Fields<Monitor>;
  }
}
