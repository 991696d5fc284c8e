import { isDeepStrictEqual } from "node:util";
import { COUNT } from "../core/check.js";
import { InputError } from "../core/errors.js";
import { fill, stateOf } from "../core/fields.js";
import { phrase, setting } from "../core/phrase.js";
import type { Saveable, State } from "../core/state.js";
import { Choice } from "../models/bandit/index.js";
import { restoreCounts } from "../models/keyed/ledger.js";
import { readEvent } from "../processor/event.js";
import { Monitor } from "../processor/monitor.js";
import { Processor } from "../processor/processor.js";
import { load } from "../snapshot/load.js";
import { save } from "../snapshot/save.js";
import { Archive } from "./archive.js";
import type { Checkpoint } from "./checkpoint.js";
import { isDatabaseError } from "./connection.js";
import { type Database, stored, unstored } from "./database.js";
import { Entries } from "./entries.js";
import type { Held, Kind } from "./kinds.js";
import { NewIds } from "./new-ids.js";
import { type Reply, refusal } from "./replies.js";
import type { Settings } from "./settings.js";

/** The kind under which the counts and the monitor are saved. */
const TOTALS = "ServiceTotals";
const MEASURES = { binary: "LogLoss", multiclass: "LogLoss", regression: "RMSE", bandit: "Reward" } as const;

/** Whether two events differ only in how they are written: in spacing, the order of fields, or nulls. */
function isSameEvent(first: string, second: string): boolean {
  const canonical = (json: string): unknown => JSON.parse(json, (_, value) => (value === 0 ? 0 : (value ?? undefined)));
  return first === second || isDeepStrictEqual(canonical(first), canonical(second));
}

function checkDefault(processor: Processor<Saveable, Held>, { defaultLabel }: Settings): void {
  try {
    if (defaultLabel !== undefined) processor.checkLabel("", defaultLabel);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(phrase`${setting("defaultLabel")}: ${error.phrase}`, { code: error.code });
  }
}

/** Refuses settings that a new folder's state would refuse, without the folder. */
export function tryOut(settings: Settings, { driver, create, classes }: Kind): void {
  const { maxKeys, defaultLabel } = settings;
  const options = { driver, create, classes, maxKeys, limits: settings, defaultLabel, modelChanged() {} };
  checkDefault(new Processor(options), settings);
}

/**
 * All that a service knows: the last checkpoint in the database, and in memory what has happened since. It reads no
 * clock and draws nothing at random, so the same requests at the same times always lead to the same state.
 */
export class ServiceState {
  readonly processor: Processor<Saveable, Held>;
  readonly monitor: Monitor;
  readonly archive: Archive;
  readonly newIds: NewIds;
  /** All events, and those among them that were refused or had come before. */
  readonly counts = { events: 0, refused: 0, resent: 0 };
  private readonly entries: Entries;
  private readonly changedKeys: Set<string> = new Set();
  /** The time of the request in hand. */
  private now = 0;

  constructor(
    private readonly database: Database,
    readonly settings: Settings,
    readonly kind: Kind,
  ) {
    const { maxKeys, maxWaiting, maxAge, defaultLabel } = settings;
    this.newIds = new NewIds(database);
    this.archive = new Archive(database, this.newIds, settings.retention);
    this.entries = new Entries(database, this.newIds);
    this.monitor = new Monitor(MEASURES[settings.task], kind.newColumns());
    this.processor = new Processor({
      driver: kind.driver,
      create: kind.create,
      classes: kind.classes,
      maxKeys,
      limits: { maxWaiting, maxAge },
      defaultLabel,
      monitor: this.monitor,
      queuesFor: (key) => this.entries.queuesFor(key),
      modelChanged: (key, lesson) => {
        this.changedKeys.add(key);
        if (lesson?.id === undefined || !(lesson.held instanceof Choice)) return;
        this.archive.addDecision(key, lesson.id, { ...lesson.held.toJSON(), reward: lesson.outcome.y }, this.now);
      },
    });
    this.restore();
    checkDefault(this.processor, settings);
  }

  /** Takes a request's event, or its list of events. `text` is the JSON that it came as. */
  take(body: unknown, text: string | undefined, time: number): Reply {
    this.now = time;
    if (!Array.isArray(body)) return this.takeOne(body, text, time);
    return { status: 200, body: `[${body.map((event) => this.takeOne(event, undefined, time).body).join()}]` };
  }

  /** Answers a request that asks only for a prediction, and notes nothing of it. Any other gets no answer. */
  peek(body: unknown): Reply | undefined {
    try {
      const answer = this.processor.peek(readEvent(body, this.kind.driver.fields));
      return answer && { status: 200, body: JSON.stringify(answer) };
    } catch {
      return undefined;
    }
  }

  /** Lets go of at most `most` entries whose time has run out, and says how many. */
  advance(time: number, most: number): number {
    this.now = time;
    return this.processor.advance(time, most);
  }

  /** Writes the models and totals, whose cost does not follow the number of events. */
  writeModels(checkpoint: Checkpoint): void {
    const { processor } = this;
    for (const key of this.changedKeys) {
      const sql = "INSERT INTO models VALUES (?, ?) ON CONFLICT DO UPDATE SET model = ?2";
      checkpoint.run(sql, stored(key), save(processor.modelOf(key)));
    }
    const state = { ...this.counts, join: processor.counts, monitor: stateOf(this.monitor) };
    checkpoint.setMeta("totals", save({ snapshot: () => ({ kind: TOTALS, state }) }));
  }

  writeRows(checkpoint: Checkpoint, time: number): void {
    this.entries.write(checkpoint);
    this.archive.write(checkpoint, time);
  }

  /** The checkpoint is whole. Events may be taken while it is written, and belong to the next. */
  seal(): void {
    this.entries.seal();
    this.archive.seal();
    this.changedKeys.clear();
  }

  /** The checkpoint has been committed. */
  settle(): void {
    this.entries.settle();
    this.archive.settle();
  }

  private takeOne(value: unknown, text: string | undefined, time: number): Reply {
    const { archive, counts } = this;
    counts.events++;
    try {
      const event = readEvent(value, this.kind.driver.fields);
      const first = archive.first(event, time);
      if (first) {
        this.processor.check(event);
        // Another event under the same ID gets the first answer too, but is told that it was not taken.
        const isResent = isSameEvent(first[0], text ?? JSON.stringify(value));
        counts.resent++;
        return {
          status: 200,
          body: isResent ? first[1] : JSON.stringify({ ...JSON.parse(first[1]), status: "repeated" }),
        };
      }
      const result = this.processor.handle(event, time);
      const body = JSON.stringify(typeof result === "string" ? { id: event.id, status: result } : result);
      // A label that missed its row has changed nothing, and may be sent again once the row is there.
      if (typeof result !== "string" || result === "learned") {
        archive.addEvent(event, [text ?? JSON.stringify(value), body, time]);
      }
      return { status: 200, body };
    } catch (error) {
      if (isDatabaseError(error)) throw error;
      counts.refused++;
      return refusal(error);
    }
  }

  private restore(): void {
    const { database, processor } = this;
    for (const [key, model] of database.scan<[string, string]>("models", "key, model")) {
      processor.models.set(unstored(key), load(model));
    }
    for (const key of this.entries.keys()) processor.openLedger(key);
    const totals = database.meta("totals");
    const restore = (state: State): void => {
      for (const name of ["events", "refused", "resent"] as const) this.counts[name] = state.number(name, COUNT);
      Object.assign(processor.counts, restoreCounts(state.part("join")));
      fill(this.monitor, state.part("monitor"));
    };
    if (totals !== undefined) load(totals, { classes: [{ kind: TOTALS, restore }] });
  }
}
