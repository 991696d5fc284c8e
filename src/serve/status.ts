/** What `GET /status` and `GET /history` tell. */
import type { Influence } from "../core/model.js";
import { plural, withThousands } from "../core/words.js";
import type { JoinCounts } from "../models/keyed/ledger.js";
import type { Change } from "../processor/columns.js";
import type { Traffic } from "../processor/monitor.js";
import type { Measure, Score } from "../processor/quality.js";
import type { Journal } from "./journal.js";
import type { Lead } from "./lead-worker.js";
import type { ServiceTask } from "./settings.js";
import type { ServiceState } from "./state.js";

export interface Warning {
  readonly code: string;
  readonly message: string;
}

export interface ActionStatus {
  readonly id: string;
  readonly chosen: number;
  /** Of all choices. */
  readonly share: number;
  /** The mean of its rewards so far. */
  readonly reward: number | undefined;
}

export interface Status {
  readonly task: ServiceTask;
  /** The rows that were learned, over all keys. */
  readonly rows: number;
  readonly waiting: number;
  readonly keys: number;
  readonly counts: ServiceState["counts"] & JoinCounts & { readonly answered: number };
  readonly quality: { readonly measure: Measure; readonly overall: Score; readonly recent: Score };
  readonly changes: readonly Change[];
  readonly warnings: readonly Warning[];
  /** The key whose model `strongest` is of. */
  readonly key: string;
  readonly strongest: readonly Influence[];
  readonly actions?: readonly ActionStatus[];
  readonly lead?: Lead;
}

export interface History {
  readonly quality: readonly (Score & { readonly until: number })[];
  readonly minutes: readonly Traffic[];
  readonly days: readonly Traffic[];
}

/** Fewer rows or labels than this show nothing. */
const ENOUGH = 200;
const DAY = 24 * 60 * 60 * 1000;

function warningsOf({ fault, state }: Journal, { counts, quality, waiting, rows, changes }: Totals): Warning[] {
  const { maxWaiting, maxAge, defaultLabel } = state.settings;
  const { rows: recent, value = 0, constant = Number.POSITIVE_INFINITY } = quality.recent;
  const missed = counts.unknown + counts.expired;
  const hearsOnlyHits =
    quality.measure === "Reward" ? quality.overall.value === 1 : state.monitor.quality.classes.length === 1;
  const found: [code: string, message: string | false | undefined][] = [
    ["cannot-write", fault],
    [
      "full",
      [...state.processor.ledgers.values()].some((ledger) => ledger.waitingCount >= maxWaiting) &&
        `${plural(maxWaiting, "row")} of one key wait, which is the limit, so rows are being dropped. Raise --max-waiting, or lower --max-age.`,
    ],
    [
      "worse-than-constant",
      recent >= ENOUGH &&
        value > 1.1 * constant &&
        `On the last ${plural(recent, "row")} the model did worse than a constant would have.`,
    ],
    [
      "missed-labels",
      missed >= ENOUGH / 10 &&
        missed > counts.learned / 10 &&
        `${withThousands(missed)} of ${plural(missed + counts.learned, "label")} found no row. A label must have its row's id and key, and come within --max-age.`,
    ],
    [
      "no-labels",
      (rows === 0 || hearsOnlyHits) &&
        defaultLabel === undefined &&
        waiting >= 5 * ENOUGH &&
        `${rows === 0 ? "No row has had a label yet" : "All labels have been the same"}. If silence is an outcome, as with clicks, set --default-label.`,
    ],
    [
      "long-wait",
      rows === 0 &&
        defaultLabel !== undefined &&
        counts.learned > 0 &&
        maxAge >= DAY &&
        `With --default-label, a row is learned only after --max-age, which is ${plural(Math.round(maxAge / DAY), "day")}. Lower that to the time within which labels come.`,
    ],
    ...changes.map(({ message }): [string, string] => ["column-changed", message]),
  ];
  return found.flatMap(([code, message]) => (message ? [{ code, message }] : []));
}

function actionsOf({ monitor }: ServiceState): ActionStatus[] {
  const actions = [...monitor.actions].map(([id, { chosen, learned, rewards }]) => {
    return { id, chosen, share: chosen / monitor.answeredRows, reward: learned > 0 ? rewards / learned : undefined };
  });
  return actions.sort((a, b) => b.chosen - a.chosen);
}

type Totals = Pick<Status, "task" | "rows" | "waiting" | "keys" | "counts" | "quality" | "changes">;

/** The part of the status that costs next to nothing. */
export function totalsOf({ processor, monitor, counts, settings }: ServiceState): Totals {
  return {
    task: settings.task,
    rows: monitor.learnedRows,
    waiting: processor.waiting,
    keys: processor.models.size,
    counts: { ...counts, answered: monitor.answeredRows, ...processor.counts },
    quality: { measure: monitor.quality.measure, ...monitor.quality.scores() },
    changes: monitor.columns.changes(Date.now()),
  };
}

export function statusOf(
  journal: Journal,
  key: string,
  strongest: readonly Influence[],
  lead: Lead | undefined,
): Status {
  const totals = totalsOf(journal.state);
  const bandit = totals.task === "bandit" && { actions: actionsOf(journal.state), lead };
  return { ...totals, warnings: warningsOf(journal, totals), key, strongest, ...bandit };
}

export function historyOf({ monitor }: ServiceState): History {
  const now = Date.now();
  return {
    quality: monitor.quality.curve(),
    minutes: monitor.traffic("minutes", now),
    days: monitor.traffic("days", now),
  };
}
