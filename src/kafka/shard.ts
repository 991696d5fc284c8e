import { InputError, quote } from "../core/errors.js";
import { Classifier, type Model } from "../core/model.js";
import type { Pending } from "../core/pending.js";
import type { JoinEntry } from "../models/keyed/entry.js";
import type { Miss } from "../models/keyed/ledger.js";
import { MODEL_DRIVER } from "../processor/model-driver.js";
import { Processor } from "../processor/processor.js";
import { save } from "../snapshot/save.js";
import { ChangedModels } from "./changed-models.js";
import type { Fetched, Outgoing } from "./client/records.js";
import type { Changes, Topics } from "./client/writer.js";
import { deadLetterRecord, parseEvent, predictionRecord } from "./events.js";
import { lessonText } from "./lessons.js";
import { paced } from "./pace.js";
import type { Settings } from "./settings.js";
import {
  type Counts,
  checkpointRecord,
  entryName,
  type Footprint,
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
  expired: "its row had waited for longer than maxAge",
  dropped: "its row was not kept, as maxWaiting others waited",
};

/** The `Processor` of one partition, with records for its events and answers, and the state topic for its changes. */
export class Shard {
  private readonly processor: Processor<Model, Pending>;
  private events = 0;
  private refused = 0;
  private parts: Parts = new Map();
  private output: Outgoing[] = [];
  private deadLetters: Outgoing[] = [];
  /** The value of the record in hand. */
  private value: Buffer | null = null;
  private readonly changedModels: ChangedModels = new ChangedModels();
  /** By record name. `stored` tells whether the topic holds that record. */
  private readonly changedEntries: Map<string, { key: string; id: string; stored: boolean }> = new Map();

  constructor(
    private readonly settings: Settings,
    private readonly topics: Topics,
    private readonly partition: number,
  ) {
    const { create, maxKeys, limits, defaultLabel } = settings;
    this.processor = new Processor({
      driver: MODEL_DRIVER,
      create: () => create(),
      maxKeys,
      limits,
      defaultLabel,
      modelChanged: (key, lesson) => lesson && this.changedModels.add(key, () => lessonText(lesson, this.value)),
      entryChanged: (key, id, stored) => {
        const name = entryName(key, id);
        if (!this.changedEntries.has(name)) this.changedEntries.set(name, { key, id, stored });
      },
    });
  }

  get counts(): Counts {
    return { events: this.events, deadLetters: this.refused, ...this.processor.counts };
  }

  get size(): number {
    return this.processor.models.size;
  }

  /** Whether it is time to `flush`, although more events are at hand. */
  get full(): boolean {
    return this.changedModels.bytes >= Math.min(STATE_BYTES, STATE_BATCHES * this.topics.state.room);
  }

  async restore(store: Store, signal: AbortSignal): Promise<void> {
    const { events = 0, deadLetters = 0, ...counts } = store.checkpoint()?.counts ?? {};
    [this.events, this.refused] = [events, deadLetters];
    Object.assign(this.processor.counts, counts);
    const entries = new Map<string, JoinEntry[]>();
    await paced(store.drain(this.settings.classes), (stored) => {
      signal.throwIfAborted();
      const { key } = stored;
      if ("model" in stored) this.adopt(key, stored.model, stored.footprint);
      else if (entries.has(key)) entries.get(key)?.push(stored.entry);
      else entries.set(key, [stored.entry]);
    });
    this.parts = store.parts;
    await paced(entries, ([key, own]) => this.processor.openLedger(key).adopt(own));
  }

  /** Predicts and learns an event, or else makes it a dead letter. A model that throws is as it was. */
  handle(record: Fetched): void {
    this.events++;
    try {
      this.apply(record);
    } catch (error) {
      const { input, deadLetter } = this.topics;
      this.deadLetters.push(deadLetterRecord(record, `${input.name}:${this.partition}`, error, deadLetter));
      this.refused++;
    }
  }

  /** All that has changed since the last call. `next` is the offset of the first event not handled. */
  async flush(next: bigint): Promise<Changes> {
    const { input, state: sink } = this.topics;
    const set = (name: string, text: string | undefined): Outgoing[] => valueRecords(name, text, this.parts, sink.room);
    const state = await this.changedModels.records((key) => this.processor.modelOf(key), set);
    await paced(this.changedEntries, ([name, { key, id, stored }]) => {
      const entry = this.processor.ledgers.get(key)?.entry(id);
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
    const event = parseEvent(record, MODEL_DRIVER.fields);
    let prediction: Outgoing | undefined;
    this.value = record.value;
    const result = this.processor.handle(event, record.time, (answer) => {
      prediction = predictionRecord(record, answer, this.topics.output);
    });
    if (prediction) this.output.push(prediction);
    if (typeof result !== "string" || result === "learned") return;
    const message = `The ID ${quote(String(event.id))} is ${result}: ${MISSES[result]}.`;
    throw new InputError(message, { code: `${result}-id` });
  }

  private adopt(key: string, model: Model, footprint: Footprint): void {
    if (model instanceof Classifier !== this.processor.blank instanceof Classifier) {
      throw new InputError(
        `${quote(this.settings.state)} holds ${model instanceof Classifier ? "classifiers" : "regressors"}, which ` +
          "this worker's model is not. Give it the same task, or a new group and state.",
        { code: "state-of-another-task" },
      );
    }
    this.processor.models.set(key, model);
    this.changedModels.stored(key, footprint);
  }
}
