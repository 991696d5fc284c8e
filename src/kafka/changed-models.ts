import type { Model } from "../core/model.js";
import { save } from "../snapshot/save.js";
import type { Outgoing } from "./client/records.js";
import { paced } from "./pace.js";
import { type Footprint, lessonsName, modelName } from "./store.js";

/** A smaller model is always written whole. */
const LARGE_BYTES = 64 * 1024;
/** A large model is written again when its lessons pass this share of its size. A new owner must learn them all. */
const LESSON_SHARE = 1 / 8;
/** What a new key's model is taken to need, until one has been written. */
const FIRST_GUESS = 1024 * 1024;

interface Change {
  /** All that the model has learned, or nothing if it is to be written whole. */
  lessons: string[] | undefined;
  bytes: number;
}

/**
 * The models that have learned since the last transaction. A boosted model holds megabytes of rows, and a transaction
 * may teach it just one, so of a large model only the lessons are written until they have added up.
 */
export class ChangedModels {
  /** About how much `records` will write. */
  bytes = 0;
  private readonly changes: Map<string, Change> = new Map();
  private readonly footprints: Map<string, Footprint> = new Map();
  /** The mean size of the new keys' models that were last written. */
  private newBytes = FIRST_GUESS;

  /** Tells what the topic holds for a key that was restored. */
  stored(key: string, footprint: Footprint): void {
    this.footprints.set(key, footprint);
  }

  /** `lesson` is asked for its text only if that will be written. */
  add(key: string, lesson: () => string): void {
    const change = this.changes.get(key) ?? { lessons: [], bytes: 0 };
    if (change.lessons === undefined) return;
    this.changes.set(key, change);
    this.bytes -= change.bytes;
    const footprint = this.footprints.get(key);
    const room = footprint ? lessonRoom(footprint) : 0;
    if (room > 0) {
      const text = lesson();
      change.lessons.push(text);
      change.bytes += text.length;
    }
    if (change.bytes >= room) {
      change.lessons = undefined;
      change.bytes = footprint?.modelBytes ?? this.newBytes;
    }
    this.bytes += change.bytes;
  }

  /** The records that bring the topic up to date. `set` gives those that set a name's value, or delete it. */
  async records(
    modelOf: (key: string) => Model,
    set: (name: string, text: string | undefined) => Outgoing[],
  ): Promise<Outgoing[]> {
    const records: Outgoing[][] = [];
    const newSizes: number[] = [];
    await paced(this.changes, ([key, { lessons, bytes }]) => {
      const footprint = this.footprints.get(key);
      if (lessons && footprint) {
        records.push(set(lessonsName(key, footprint.lessonLists++), `[${lessons.join()}]`));
        footprint.lessonBytes += bytes;
        return;
      }
      const text = save(modelOf(key));
      records.push(set(modelName(key), text));
      for (let list = 0; list < (footprint?.lessonLists ?? 0); list++) {
        records.push(set(lessonsName(key, list), undefined));
      }
      if (footprint === undefined) newSizes.push(text.length);
      this.footprints.set(key, { modelBytes: text.length, lessonBytes: 0, lessonLists: 0 });
    });
    if (newSizes.length > 0) this.newBytes = newSizes.reduce((sum, size) => sum + size) / newSizes.length;
    this.changes.clear();
    this.bytes = 0;
    return records.flat();
  }
}

function lessonRoom({ modelBytes, lessonBytes }: Footprint): number {
  return modelBytes < LARGE_BYTES ? 0 : Math.max(0, LESSON_SHARE * modelBytes - lessonBytes);
}
