import { checkWeight } from "../core/check.js";
import { InputError, quote } from "../core/errors.js";
import { type Label, likeliest } from "../core/labels.js";
import { Classifier, checkerOf, type Model } from "../core/model.js";
import type { Pending } from "../core/pending.js";
import { type Features, withRow } from "../core/row.js";
import { type DefaultRule, type JoinEntry, Ledger, type Miss, type Outcome } from "../models/keyed/ledger.js";
import { checkRoom, ModelsByKey } from "../models/keyed/models.js";
import { save } from "../snapshot/save.js";
import { ChangedModels } from "./changed-models.js";
import type { Fetched, Outgoing } from "./client/records.js";
import type { Changes, Topics } from "./client/writer.js";
import { deadLetterRecord, parseEvent, predictionRecord } from "./events.js";
import { eventLesson, type Lesson, rowLesson } from "./lessons.js";
import { paced } from "./pace.js";
import type { Settings } from "./settings.js";
import {
  type Counts,
  checkpointRecord,
  entryName,
  type Footprint,
  noCounts,
  type Parts,
  type Store,
  valueRecords,
} from "./store.js";

// About the most state that one transaction writes, in bytes and in batches, so that it ends well within its timeout.
const STATE_BYTES = 32 * 1024 * 1024;
const STATE_BATCHES = 128;

const MISSES: Record<Miss, string> = {
  unknown: "no row of this key waits under it",
  repeated: "it has had its label",
  expired: "its row was dropped, as too old or one too many",
};

function predict(model: Model, features: Features): Pick<Pending, "prediction" | "probabilities"> {
  if (!(model instanceof Classifier)) return { prediction: model.predictOne(features), probabilities: undefined };
  const probabilities = model.predictProbaOne(features);
  return { prediction: likeliest(probabilities), probabilities };
}

function checkRow(model: Model, features: Features, label: Label | undefined, weight: number): void {
  withRow(features, (row) => checkerOf(model)?.(row, undefined), model);
  if (label !== undefined) model.checkLabels([label]);
  checkWeight(weight);
}

/**
 * The keys of one partition. Each has its own model and its own ledger, so nothing that it learns depends on which
 * keys share its partition, nor on where transactions begin and end.
 */
export class Shard {
  readonly counts: Counts = noCounts();
  private readonly models: ModelsByKey<Model>;
  private readonly ledgers: Map<string, Ledger> = new Map();
  private parts: Parts = new Map();
  private output: Outgoing[] = [];
  private deadLetters: Outgoing[] = [];
  private readonly changedModels: ChangedModels = new ChangedModels();
  /** By record name. `stored` tells whether the topic holds that record. */
  private readonly changedEntries: Map<string, { ledger: Ledger; id: string; stored: boolean }> = new Map();

  constructor(
    private readonly settings: Settings,
    private readonly topics: Topics,
    private readonly partition: number,
  ) {
    this.models = new ModelsByKey(settings.create, settings.maxKeys);
    if (settings.defaultLabel !== undefined) this.counts.defaulted = 0;
  }

  get size(): number {
    return this.models.byKey.size;
  }

  /** Whether it is time to `flush`, although more events are at hand. */
  get full(): boolean {
    return this.changedModels.bytes >= Math.min(STATE_BYTES, STATE_BATCHES * this.topics.state.room);
  }

  async restore(store: Store, signal: AbortSignal): Promise<void> {
    Object.assign(this.counts, store.checkpoint()?.counts);
    const entries = new Map<string, JoinEntry[]>();
    await paced(store.drain(this.settings.classes), (stored) => {
      signal.throwIfAborted();
      const { key } = stored;
      if ("model" in stored) this.adopt(key, stored.model, stored.footprint);
      else if (entries.has(key)) entries.get(key)?.push(stored.entry);
      else entries.set(key, [stored.entry]);
    });
    this.parts = store.parts;
    await paced(entries, ([key, own]) => this.restoreLedger(key, own));
  }

  /** Predicts and learns an event, or else makes it a dead letter. A model that throws is as it was. */
  handle(record: Fetched): void {
    this.counts.events++;
    try {
      this.apply(record);
    } catch (error) {
      const { input, deadLetter } = this.topics;
      this.deadLetters.push(deadLetterRecord(record, `${input.name}:${this.partition}`, error, deadLetter));
      this.counts.deadLetters++;
    }
  }

  /** All that has changed since the last call. `next` is the offset of the first event not handled. */
  async flush(next: bigint): Promise<Changes> {
    const { input, state: sink } = this.topics;
    const set = (name: string, text: string | undefined): Outgoing[] => valueRecords(name, text, this.parts, sink.room);
    const state = await this.changedModels.records((key) => this.models.reading(key), set);
    await paced(this.changedEntries, ([name, { ledger, id, stored }]) => {
      const entry = ledger.entry(id);
      if (entry || stored) state.push(...set(name, entry && save(entry)));
    });
    const { group } = this.settings;
    state.push(checkpointRecord({ group, inputId: input.id, partitions: input.partitions, next, counts: this.counts }));
    const changes = { output: this.output, deadLetter: this.deadLetters, state, next };
    this.output = [];
    this.deadLetters = [];
    this.changedEntries.clear();
    return changes;
  }

  private apply(record: Fetched): void {
    const { key, id, features, label, weight = 1 } = parseEvent(record);
    if (features === undefined) {
      this.settle(key, String(id), record.time, { y: label as Label, weight });
      return;
    }
    if (this.settings.defaultLabel !== undefined) {
      // The rows that are due are learned first, though not on behalf of an event that is refused.
      checkRow(this.models.reading(key), features, label, weight);
      this.ledgers.get(key)?.trim(record.time);
    }
    const model = this.models.reading(key);
    const pending = label === undefined && id !== undefined ? model.predictPending(features) : undefined;
    // The answer is made first, as it can be refused too.
    const answer = predictionRecord(record, id, pending ?? predict(model, features), this.topics.output);
    if (pending) this.ledgerFor(key).admit(String(id), pending, record.time);
    else if (label !== undefined) this.learn(key, eventLesson(record.value as Buffer, features, { y: label, weight }));
    this.output.push(answer);
  }

  private settle(key: string, id: string, time: number, outcome: Outcome): void {
    const { defaultLabel, limits } = this.settings;
    // A key with no ledger gets one for the moment only, so that stray labels take no memory.
    const ledger = this.ledgers.get(key) ?? new Ledger(limits, this.counts);
    if (defaultLabel !== undefined) {
      this.models.reading(key).checkLabels([defaultLabel, outcome.y]);
      checkWeight(outcome.weight);
    }
    const result =
      defaultLabel === undefined
        ? ledger.settle(id, time, (pending) => this.learn(key, rowLesson(pending, outcome)))
        : ledger.hold(id, time, outcome);
    if (typeof result !== "string") return;
    throw new InputError(`The ID ${quote(id)} is ${result}: ${MISSES[result]}.`, { code: `${result}-id` });
  }

  private learn(key: string, lesson: Lesson): void {
    this.models.learning(key, lesson.teach);
    this.changedModels.add(key, lesson);
  }

  private adopt(key: string, model: Model, footprint: Footprint): void {
    if (model instanceof Classifier !== this.models.blank instanceof Classifier) {
      throw new InputError(
        `${quote(this.settings.state)} holds ${model instanceof Classifier ? "classifiers" : "regressors"}, which ` +
          "this worker's model is not. Give it the same task, or a new group and state.",
        { code: "state-of-another-task" },
      );
    }
    this.models.byKey.set(key, model);
    this.changedModels.stored(key, footprint);
  }

  private ledgerFor(key: string): Ledger {
    const ledger = this.ledgers.get(key);
    if (ledger) return ledger;
    checkRoom(key, this.ledgers.size, this.settings.maxKeys);
    return this.openLedger(key);
  }

  private openLedger(key: string): Ledger {
    const { limits, defaultLabel: label } = this.settings;
    const changed = (id: string, before: JoinEntry | undefined): void => {
      const name = entryName(key, id);
      if (!this.changedEntries.has(name)) this.changedEntries.set(name, { ledger, id, stored: before !== undefined });
    };
    const rule: DefaultRule | undefined =
      label === undefined
        ? undefined
        : { label, learn: (pending, y, weight) => this.learn(key, rowLesson(pending, { y, weight })) };
    const ledger: Ledger = new Ledger(limits, this.counts, changed, rule);
    this.ledgers.set(key, ledger);
    return ledger;
  }

  private restoreLedger(key: string, entries: JoinEntry[]): void {
    const ledger = this.openLedger(key);
    ledger.adopt(entries);
    if (this.settings.defaultLabel !== undefined) return;
    // Labels that were held under a default label would be lost without one. They were counted when they came.
    for (const { id, time, outcome } of ledger.entries()) {
      if (outcome === undefined) continue;
      this.counts.learned--;
      ledger.settle(id, time, (pending) => this.learn(key, rowLesson(pending, outcome)));
    }
  }
}
