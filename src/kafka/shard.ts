import { InputError, quote } from "../core/errors.js";
import { type Label, likeliest } from "../core/labels.js";
import { Classifier, type Model } from "../core/model.js";
import type { Pending } from "../core/pending.js";
import type { Features } from "../core/row.js";
import { type JoinEntry, Ledger, type Miss } from "../models/keyed/ledger.js";
import { checkRoom, ModelsByKey } from "../models/keyed/models.js";
import { save } from "../snapshot/save.js";
import type { Fetched } from "./committed.js";
import { deadLetterRecord, parseEvent, predictionRecord } from "./events.js";
import { paced } from "./pace.js";
import type { Settings } from "./settings.js";
import {
  type Counts,
  checkpointRecord,
  entryName,
  modelName,
  noCounts,
  type Parts,
  type Store,
  valueRecords,
} from "./store.js";
import type { Topics } from "./topics.js";
import { type Batch, type Outgoing, recordBytes } from "./writer.js";

/** About the most state that one transaction writes, so that it ends well within its timeout. */
const STATE_BYTES = 32 * 1024 * 1024;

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
  private readonly changedModels: Set<string> = new Set();
  /** By record name. `stored` tells whether the topic holds that record. */
  private readonly changedEntries: Map<string, { ledger: Ledger; id: string; stored: boolean }> = new Map();
  /** How many changed models fill a transaction, going by the size of the last ones written. */
  private modelsPerBatch = 32;

  constructor(
    private readonly settings: Settings,
    private readonly topics: Topics,
    private readonly partition: number,
  ) {
    this.models = new ModelsByKey(settings.create, settings.maxKeys);
  }

  get size(): number {
    return this.models.byKey.size;
  }

  /** Whether it is time to `flush`, although more events are at hand. */
  get full(): boolean {
    return this.changedModels.size >= this.modelsPerBatch;
  }

  async restore(store: Store, signal: AbortSignal): Promise<void> {
    Object.assign(this.counts, store.checkpoint()?.counts);
    const entries = new Map<string, JoinEntry[]>();
    await paced(store.drain(this.settings.classes), ({ key, model, entry }) => {
      signal.throwIfAborted();
      if (model) this.adopt(key, model);
      else if (entries.has(key)) entries.get(key)?.push(entry);
      else entries.set(key, [entry]);
    });
    await paced(entries, ([key, own]) => this.openLedger(key).adopt(own));
    this.parts = store.parts;
  }

  /** Predicts and learns an event, or else makes it a dead letter. A model that throws is as it was. */
  handle(record: Fetched): void {
    this.counts.events++;
    try {
      this.apply(record);
    } catch (error) {
      const { input, deadLetter } = this.topics;
      const reason = error instanceof InputError ? error.message : String(error);
      this.deadLetters.push(deadLetterRecord(record, `${input.name}:${this.partition}`, reason, deadLetter));
      this.counts.deadLetters++;
    }
  }

  /** All that has changed since the last call. `next` is the offset of the first event not handled. */
  async flush(next: bigint): Promise<Batch> {
    const { input, state: sink } = this.topics;
    const state: Outgoing[] = [];
    await paced(this.changedModels, (key) => {
      state.push(...valueRecords(modelName(key), save(this.models.reading(key)), this.parts, sink.room));
    });
    const bytes = state.reduce((sum, record) => sum + recordBytes(record), 0);
    if (bytes > 0) this.modelsPerBatch = Math.ceil((STATE_BYTES * this.changedModels.size) / bytes);
    await paced(this.changedEntries, ([name, { ledger, id, stored }]) => {
      const entry = ledger.entry(id);
      if (entry || stored) state.push(...valueRecords(name, entry && save(entry), this.parts, sink.room));
    });
    const { group } = this.settings;
    state.push(checkpointRecord({ group, inputId: input.id, partitions: input.partitions, next, counts: this.counts }));
    const batch = { output: this.output, deadLetter: this.deadLetters, state, next };
    this.output = [];
    this.deadLetters = [];
    this.changedModels.clear();
    this.changedEntries.clear();
    return batch;
  }

  private apply(record: Fetched): void {
    const { key, id, features, label, weight } = parseEvent(record);
    if (features === undefined) {
      this.settle(key, String(id), record.time, label as Label, weight);
      return;
    }
    const model = this.models.reading(key);
    const pending = label === undefined && id !== undefined ? model.predictPending(features) : undefined;
    // The answer is made first, as it can be refused too.
    const answer = predictionRecord(record, id, pending ?? predict(model, features), this.topics.output);
    if (pending) this.ledgerFor(key).admit(String(id), pending, record.time);
    else if (label !== undefined) this.learn(key, (own) => own.learnOne(features, label, weight));
    this.output.push(answer);
  }

  private settle(key: string, id: string, time: number, label: Label, weight: number | undefined): void {
    // A key with no ledger gets one for the moment only, so that stray labels take no memory.
    const ledger = this.ledgers.get(key) ?? new Ledger(this.settings.limits, this.counts);
    const result = ledger.settle(id, time, (pending) => {
      this.learn(key, (model) => model.learnPending(pending, label, weight));
    });
    if (typeof result === "string") throw new InputError(`The ID ${quote(id)} is ${result}: ${MISSES[result]}.`);
  }

  private learn(key: string, teach: (model: Model) => void): void {
    this.models.learning(key, teach);
    this.changedModels.add(key);
  }

  private adopt(key: string, model: Model): void {
    if (model instanceof Classifier !== this.models.blank instanceof Classifier) {
      throw new InputError(
        `${quote(this.settings.state)} holds ${model instanceof Classifier ? "classifiers" : "regressors"}, which ` +
          "this worker's model is not. Give it the same task, or a new group and state.",
      );
    }
    this.models.byKey.set(key, model);
  }

  private ledgerFor(key: string): Ledger {
    const ledger = this.ledgers.get(key);
    if (ledger) return ledger;
    checkRoom(key, this.ledgers.size, this.settings.maxKeys);
    return this.openLedger(key);
  }

  private openLedger(key: string): Ledger {
    const ledger: Ledger = new Ledger(this.settings.limits, this.counts, (id, before) => {
      const name = entryName(key, id);
      if (!this.changedEntries.has(name)) this.changedEntries.set(name, { ledger, id, stored: before !== undefined });
    });
    this.ledgers.set(key, ledger);
    return ledger;
  }
}
