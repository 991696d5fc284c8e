/**
 * The state topic's format. A record's key is a JSON array: ["model", KEY], ["lessons", KEY, N], ["id", KEY, ID] or
 * ["checkpoint"]. A value too large for one record goes on under the same key followed by #1, #2 and so on.
 */

import { COUNT } from "../core/check.js";
import { InputError, located, quote } from "../core/errors.js";
import { Model } from "../core/model.js";
import { type Restorable, State } from "../core/state.js";
import { JoinEntry } from "../models/keyed/entry.js";
import { type JoinCounts, restoreCounts, zeroCounts } from "../models/keyed/ledger.js";
import { load } from "../snapshot/load.js";
import { type Fetched, type Outgoing, recordBytes } from "./client/records.js";
import { teachAgain } from "./lessons.js";

/** The join's counts, and those of all events and of the dead letters among them. */
export type Counts = JoinCounts & { events: number; deadLetters: number };

/** The last record of every transaction. The offset stands here too, because a group's own offsets expire. */
export interface Checkpoint {
  readonly group: string;
  readonly inputId: string;
  readonly partitions: number;
  readonly next: bigint;
  readonly counts: Counts;
}

/** What the topic holds of one model: the model as it once was, and lists of what it has learned since. */
export interface Footprint {
  readonly modelBytes: number;
  lessonBytes: number;
  lessonLists: number;
}

export type Stored =
  | { readonly key: string; readonly model: Model; readonly footprint: Footprint }
  | { readonly key: string; readonly entry: JoinEntry };

const VERSION = 1;
const CHECKPOINT = '["checkpoint"]';
const NAME = /^\["(model|lessons|id|checkpoint)".*\](#\d+)?$/s;

export function noCounts(): Counts {
  return { events: 0, deadLetters: 0, ...zeroCounts() };
}

export function modelName(key: string): string {
  return JSON.stringify(["model", key]);
}

export function lessonsName(key: string, list: number): string {
  return JSON.stringify(["lessons", key, list]);
}

export function entryName(key: string, id: string): string {
  return JSON.stringify(["id", key, id]);
}

function partName(name: string, part: number): string {
  return part === 0 ? name : `${name}#${part}`;
}

export function checkpointRecord(checkpoint: Checkpoint): Outgoing {
  const json = JSON.stringify({ version: VERSION, ...checkpoint, next: Number(checkpoint.next) });
  return { key: Buffer.from(CHECKPOINT), value: Buffer.from(json) };
}

/** How many records hold each value that needs more than one. */
export type Parts = Map<string, number>;

/** The records that set a name's value, or delete it, and that delete the parts which it no longer needs. */
export function valueRecords(name: string, text: string | undefined, parts: Parts, room: number): Outgoing[] {
  const bytes = Buffer.from(text ?? "");
  const size = room - recordBytes({ key: Buffer.from(`${name}#1000000`), value: undefined });
  const needed = Math.ceil(bytes.length / size);
  const length = Math.max(needed, parts.get(name) ?? 1);
  if (needed > 1) parts.set(name, needed);
  else parts.delete(name);
  return Array.from({ length }, (_, part) => ({
    key: Buffer.from(partName(name, part)),
    value: part < needed ? bytes.subarray(part * size, (part + 1) * size) : undefined,
  }));
}

/** The latest value of each key in a stretch of one partition of the state topic. */
export class Store {
  readonly parts: Parts = new Map();
  private readonly values: Map<string, Buffer> = new Map();

  constructor(private readonly topic: string) {}

  add(records: readonly Fetched[]): void {
    for (const { key, value } of records) {
      const name = String(key);
      if (!NAME.test(name)) {
        throw new InputError(
          `${quote(this.topic)} holds the key ${quote(name)}, so it is not a state topic. Name another.`,
          { code: "not-a-state-topic" },
        );
      }
      // A copy, so that the rest of the fetch can be freed.
      if (value) this.values.set(name, Buffer.from(value));
      else this.values.delete(name);
    }
  }

  checkpoint(): Checkpoint | undefined {
    const value = this.values.get(CHECKPOINT);
    if (value === undefined) return undefined;
    const state = new State(JSON.parse(value.toString()), `The checkpoint in ${quote(this.topic)}`, []);
    state.expect("version", state.number("version") <= VERSION, `${VERSION} at most. Upgrade online-newton`);
    const counts = state.part("counts");
    return {
      group: state.string("group"),
      inputId: state.string("inputId"),
      partitions: state.number("partitions", COUNT),
      next: BigInt(state.number("next", COUNT)),
      counts: {
        events: counts.number("events", COUNT),
        deadLetters: counts.number("deadLetters", COUNT),
        ...restoreCounts(counts),
      },
    };
  }

  /** Loads the models and entries one by one, freeing their bytes. */
  *drain(classes: readonly Restorable[]): Generator<Stored> {
    for (const name of this.values.keys()) {
      if (name === CHECKPOINT || name.startsWith('["lessons"') || !name.endsWith("]")) continue;
      try {
        const [, key] = JSON.parse(name) as string[];
        const text = this.take(name);
        const value: unknown = load(text, { classes });
        if (value instanceof Model)
          yield { key, model: value, footprint: this.catchUp(key, value, text.length, classes) };
        else if (value instanceof JoinEntry) yield { key, entry: value };
        else throw new InputError("It is neither a model nor a waiting row.", { code: "not-a-state-topic" });
      } catch (error) {
        throw located(error, `${quote(this.topic)}, record ${quote(name)}`);
      }
    }
  }

  private catchUp(key: string, model: Model, modelBytes: number, classes: readonly Restorable[]): Footprint {
    const footprint = { modelBytes, lessonBytes: 0, lessonLists: 0 };
    while (this.values.has(lessonsName(key, footprint.lessonLists))) {
      const json = this.take(lessonsName(key, footprint.lessonLists++));
      teachAgain(model, json, classes);
      footprint.lessonBytes += json.length;
    }
    return footprint;
  }

  private take(name: string): string {
    const pieces: Buffer[] = [];
    for (let piece = this.values.get(name); piece; piece = this.values.get(partName(name, pieces.length))) {
      this.values.delete(partName(name, pieces.length));
      pieces.push(piece);
    }
    if (pieces.length > 1) this.parts.set(name, pieces.length);
    return Buffer.concat(pieces).toString();
  }
}
