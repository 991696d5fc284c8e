import { POSITIVE, type Range } from "../core/check.js";
import { hashText } from "../core/hash.js";
import type { Model } from "../core/model.js";
import type { Class, Snapshot, State } from "../core/state.js";
import { mix } from "./mix.js";

/** The keys of so many first rows are copied for certain, which catches those that hold much of the stream. */
const FIRST_ROWS = 8;
/** About so many other keys are drawn by lot. */
const DRAWN_KEYS = 32;
/** Far more new keys may arrive than the lot allowed for. */
const MOST_KEYS = FIRST_ROWS + 3 * DRAWN_KEYS;

const RATE: Range = { holds: (rate) => rate > 0 && rate <= 1, words: "a number above 0, at most 1" };

/** One key's frozen model, and the chance that each of its rows had of being scored. */
export interface Part {
  readonly model: Model;
  readonly chance: number;
  /** The share of its rows that are scored, now that it has been drawn: one in a whole number. */
  readonly rate: number;
}

/**
 * A model as it was at one row, for a sample of its keys; a model without keys has one. A key is copied when its
 * next row comes, before it has changed, so the cost does not grow with the number of keys.
 */
export class StaleCopy {
  private readonly parts = new Map<string, Part>();
  private rows = 0;
  private lastKey: string | undefined = undefined;
  private lastPart: Part | undefined = undefined;
  private isKept = true;

  private constructor(
    /** The rows that the model had learned, which seed the lots. */
    readonly seed: number,
    readonly rowRate: number,
    private readonly keyRate: number,
  ) {}

  /** A copy after `rows` rows of a model with so many `keys`, to be scored on about `rowRate` of the rows that follow. */
  static at(rows: number, keys: number, rowRate: number): StaleCopy {
    return new StaleCopy(rows, Math.min(1, rowRate), Math.min(1, DRAWN_KEYS / keys));
  }

  get hasParts(): boolean {
    return this.parts.size > 0;
  }

  /** Copies the key's model, if it is in the sample. Call it for every row, before the row is learned. */
  meet(key: string, live: (key: string) => Model): Part | undefined {
    if (key === this.lastKey) return this.lastPart;
    this.lastKey = key;
    const known = this.parts.get(key);
    this.lastPart = known ?? this.draw(key, live);
    this.isKept = this.lastPart === known;
    return this.lastPart;
  }

  /**
   * The first row from `clock` on that is in a part's sample. The clock is cut into strides with one such row each, at
   * a random place, so that the rows between them cost nothing.
   */
  nextDrawn({ rate }: Part, clock: number): number {
    const stride = Math.round(1 / rate);
    for (let stratum = Math.floor(clock / stride); ; stratum++) {
      const drawn = stratum * stride + Math.floor(mix(stratum, this.seed) * stride);
      if (drawn >= clock) return drawn;
    }
  }

  /** Keeps what `meet` copied, now that so many rows have proved good. */
  pass(rows: number): void {
    if (!this.isKept) this.parts.set(this.lastKey as string, this.lastPart as Part);
    this.isKept = true;
    this.rows = Math.min(this.rows + rows, FIRST_ROWS);
  }

  private draw(key: string, live: (key: string) => Model): Part | undefined {
    const keyRate = this.rows < FIRST_ROWS ? 1 : this.keyRate;
    if (this.parts.size === MOST_KEYS || mix(hashText(key), this.seed) >= keyRate) return undefined;
    const rate = 1 / Math.max(1, Math.round(keyRate / this.rowRate));
    return { model: live(key).freeze(false), chance: keyRate * rate, rate };
  }

  state(): Snapshot["state"] {
    const { seed, rowRate, keyRate, rows } = this;
    return { seed, rowRate, keyRate, rows, parts: [...this.parts].map(([key, part]) => ({ key, ...part })) };
  }

  static restore(state: State, base: Class<Model>): StaleCopy {
    const copy = new StaleCopy(
      state.number("seed", POSITIVE),
      state.number("rowRate", RATE),
      state.number("keyRate", RATE),
    );
    copy.rows = state.number("rows");
    for (const part of state.parts("parts")) {
      const [chance, rate] = [part.number("chance", RATE), part.number("rate", RATE)];
      part.expect("key", !copy.parts.has(part.string("key")), "different from the others");
      copy.parts.set(part.string("key"), { model: part.child<Model>("model", base), chance, rate });
    }
    return copy;
  }
}
