import { checkWeight } from "../core/check.js";
import { InputError, quote } from "../core/errors.js";
import { type Label, sameLabel } from "../core/labels.js";
import type { Saveable } from "../core/state.js";
import { list } from "../io/problems.js";
import type { Outcome } from "../models/keyed/entry.js";
import { type JoinCounts, Ledger, type Limits, type Queues, zeroCounts } from "../models/keyed/ledger.js";
import { checkRoom } from "../models/keyed/models.js";
import type { Driver, RowEvent } from "./driver.js";
import { type Answer, answerOf, blaming, type Event, type LabelStatus, type Verdict } from "./event.js";
import type { Monitor } from "./monitor.js";

/** What a model has just learned: a row that came with its label, or one that was held. */
export type Lesson<Held> =
  | { readonly outcome: Outcome; readonly held?: undefined; readonly id?: undefined }
  | { readonly outcome: Outcome; readonly held: Held; readonly id: string };

export interface ProcessorOptions<Inner extends Saveable, Held extends Saveable> {
  readonly driver: Driver<Inner, Held>;
  /** Makes the model of a new key. */
  create(key: string): Inner;
  readonly maxKeys: number;
  readonly limits: Limits;
  readonly defaultLabel: Label | undefined;
  /** The only labels to take, if they are known. */
  readonly classes?: readonly Label[];
  /** Keeps the metrics, and the watch on columns. */
  readonly monitor?: Monitor;
  /** Where a key's waiting rows and finished IDs live. In memory by default. */
  queuesFor?(key: string): Queues<Held>;
  /** Hears of each change to a key's model, with the lesson if that was the cause. */
  modelChanged(key: string, lesson: Lesson<Held> | undefined): void;
  /** Hears of each ID whose entry is made, replaced or forgotten, and whether it had one before. */
  entryChanged?(key: string, id: string, existed: boolean): void;
}

/**
 * Turns events into answers. Each key has its own model and its own ledger, so what it learns depends on its own events
 * and their times alone: not on the keys beside it, nor on how the events travel or are stored.
 */
export class Processor<Inner extends Saveable, Held extends Saveable> {
  readonly counts: JoinCounts = zeroCounts();
  /** A key gets a model with its first change. */
  readonly models: Map<string, Inner> = new Map();
  readonly ledgers: Map<string, Ledger<Held>> = new Map();
  /** Answers for the keys that have no model, so that predicting changes nothing. */
  readonly blank: Inner;
  private readonly driver: Driver<Inner, Held>;
  /** The time of the event in hand. */
  private now = 0;

  constructor(private readonly options: ProcessorOptions<Inner, Held>) {
    this.driver = options.driver;
    this.blank = options.create("");
    if (options.defaultLabel !== undefined) this.counts.defaulted = 0;
  }

  /** How many rows wait for a label or, with a default label, for their time. */
  get waiting(): number {
    let count = 0;
    for (const ledger of this.ledgers.values()) count += ledger.waitingCount;
    return count;
  }

  /** The model that answers for a key. */
  modelOf(key: string): Inner {
    return this.models.get(key) ?? this.blank;
  }

  /** A key's ledger, whatever the limit of keys. For bringing back stored state. */
  openLedger(key: string): Ledger<Held> {
    const ledger = this.newLedger(key, this.options.queuesFor?.(key));
    this.ledgers.set(key, ledger);
    return ledger;
  }

  /**
   * Answers a row, or tells what became of a label. An event that is refused teaches nothing. `vet` sees a row's answer
   * before the row is kept or learned, and may refuse it too.
   */
  handle(event: Event, time: number, vet?: (answer: Answer) => void): Answer | LabelStatus {
    const { key, id, features, label, weight = 1 } = event;
    this.now = time;
    const outcome = label === undefined ? undefined : { y: label, weight };
    if (outcome) this.checkOutcome(key, outcome);
    if (features !== undefined) return this.answer(event as RowEvent, outcome, vet);
    // A key with no ledger gets one for the moment only, so that stray labels take no memory.
    const result = (this.ledgers.get(key) ?? this.newLedger(key)).label(String(id), time, outcome as Outcome);
    return typeof result === "string" ? result : "learned";
  }

  /** Refuses an event that the model could not take, and changes nothing. */
  check(event: Event): void {
    const { key, features, label, weight = 1 } = event;
    if (label !== undefined) this.checkOutcome(key, { y: label, weight });
    try {
      if (features !== undefined) this.driver.checkRow(this.modelOf(key), event as RowEvent);
    } catch (error) {
      throw blaming("features", error);
    }
  }

  /** The answer to an event that asks for nothing to be kept, without even counting it. Other events get none. */
  peek(event: Event): Answer | undefined {
    if (this.driver.draws || event.id !== undefined || event.label !== undefined) return undefined;
    return answerOf(undefined, this.driver.predict(this.modelOf(event.key), event as RowEvent), true);
  }

  /** Whether `advance` has something to do. */
  isDue(time: number): boolean {
    for (const ledger of this.ledgers.values()) if (ledger.isDue(time)) return true;
    return false;
  }

  /** Moves every key's clock without an event, letting go of at most `most` entries. Says how many. */
  advance(time: number, most: number): number {
    this.now = time;
    let left = most;
    for (const ledger of this.ledgers.values()) if (left > 0 && ledger.isDue(time)) left -= ledger.advance(time, left);
    return most - left;
  }

  /** Refuses a label that no row of this key could be learned with. */
  checkLabel(key: string, y: Label): void {
    const { classes } = this.options;
    const model = this.modelOf(key);
    if (classes !== undefined && typeof y !== "object") {
      const spelt = this.driver.spell(model, y);
      const isSame = (known: Label): boolean => sameLabel(known, spelt) || String(known) === String(spelt);
      if (!classes.some((known) => isSame(this.driver.spell(model, known)))) {
        const message = `The label ${quote(y)} is not one of the classes, which are ${list(classes as string[])}.`;
        throw new InputError(message, { code: "unknown-class" });
      }
    }
    this.driver.checkLabels(model, [y]);
  }

  private checkOutcome(key: string, { y, weight }: Outcome): void {
    let field = "weight";
    try {
      checkWeight(weight);
      field = "label";
      this.checkLabel(key, y);
    } catch (error) {
      // A table would name its target column, which the event does not have.
      const bare = error instanceof InputError ? new InputError(error.phrase, { code: error.code }) : error;
      throw blaming(field, bare);
    }
  }

  private answer(event: RowEvent, outcome: Outcome | undefined, vet?: (answer: Answer) => void): Answer {
    const { driver, now } = this;
    const { key, features } = event;
    const id = event.id === undefined ? undefined : String(event.id);
    const known = this.ledgers.get(key);
    if (id !== undefined && known === undefined) this.checkRoom(key, this.ledgers.size);
    // An ID's row is learned once. If the join has that row, this event only brings its label.
    const status = outcome && id !== undefined ? known?.claim(id, now) : undefined;
    try {
      // The ledger's `label` moves its clock too, and one event must move it once.
      if (status === undefined) known?.catchUp(now, () => driver.checkRow(this.modelOf(key), event));
      const held = id === undefined || outcome ? undefined : this.asking(key, (model) => driver.hold(model, event));
      const verdict = held ? driver.verdictOf(held) : this.asking(key, (model) => driver.predict(model, event));
      const answer = answerOf(event.id, verdict, !(held && known?.wouldDrop(id as string)), status);
      vet?.(answer);
      if (held) (known ?? this.openLedger(key)).admit(id as string, held, now);
      else if (status) known?.label(id as string, now, outcome as Outcome);
      else if (outcome) {
        this.learn(key, { outcome }, verdict, (model) => driver.learn?.(model, features, outcome));
        if (id !== undefined) (known ?? this.openLedger(key)).markLearned(id, now);
      }
      const { monitor } = this.options;
      if (monitor === undefined) return answer;
      driver.read(this.modelOf(key), features, (row) => {
        monitor.answered(row, features, verdict, now);
        if (outcome && status === undefined) monitor.columns.learn(row);
      });
      return answer;
    } catch (error) {
      throw blaming("features", error);
    }
  }

  private asking<Result>(key: string, ask: (model: Inner) => Result): Result {
    return this.driver.draws ? this.changing(key, undefined, ask) : ask(this.modelOf(key));
  }

  private learn(key: string, lesson: Lesson<Held>, verdict: Verdict, teach: (model: Inner) => void): void {
    this.changing(key, lesson, teach);
    const { monitor } = this.options;
    monitor?.learned(verdict, this.driver.spell(this.modelOf(key), lesson.outcome.y), this.now);
    if (monitor && lesson.held) this.driver.readHeld?.(lesson.held, (row) => monitor.columns.learn(row));
  }

  /** Lets `change` work on a key's model. A new key is kept only if that succeeds. */
  private changing<Result>(key: string, lesson: Lesson<Held> | undefined, change: (model: Inner) => Result): Result {
    const known = this.models.get(key);
    if (known === undefined) this.checkRoom(key, this.models.size);
    const model = known ?? this.options.create(key);
    const result = change(model);
    if (known === undefined) this.models.set(key, model);
    this.options.modelChanged(key, lesson);
    return result;
  }

  private checkRoom(key: string, count: number): void {
    try {
      checkRoom(key, count, this.options.maxKeys);
    } catch (error) {
      throw blaming("key", error);
    }
  }

  private newLedger(key: string, queues?: Queues<Held>): Ledger<Held> {
    const { driver, counts } = this;
    const { limits, defaultLabel, entryChanged } = this.options;
    return new Ledger({
      limits,
      counts,
      defaultLabel,
      queues,
      checkLabels: (labels) => driver.checkLabels(this.modelOf(key), labels),
      learn: (held, outcome, id) =>
        this.learn(key, { held, outcome, id }, driver.verdictOf(held), (model) =>
          driver.learnHeld(model, held, outcome),
        ),
      changed: entryChanged && ((id, existed) => entryChanged(key, id, existed)),
    });
  }
}
