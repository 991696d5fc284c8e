import { type Accessors, accessorsFor } from "./accessors.js";
import { InputError, quote } from "./errors.js";

/** Shorter names first, so that the positions of an array ("9", "10") keep their order. */
function compareNames(a: string, b: string): number {
  return a.length - b.length || (a < b ? -1 : a > b ? 1 : 0);
}

const recent: Layout[] = [];
const RECENT_LAYOUTS = 16;
let oldest = 0;

/** Compiling pays only for a layout that lasts. */
const USES_BEFORE_COMPILING = 1000;

/**
 * The names of a row. Layouts never change and a steady stream keeps the same one, so a stage can tell by
 * identity that it has seen these names before. They are sorted, so that column order never changes a result.
 */
export class Layout {
  /** The names as they came. */
  readonly keys: readonly string[];
  /** The names as the row holds them. */
  readonly names: readonly string[];
  /** Where in `names` each of `keys` stands. */
  readonly positions: readonly number[];
  /** 0, 1, 2…: the slots of every stage that knows just these names, shared among them. */
  readonly identity: readonly number[];
  private uses = 0;
  private compiled: Accessors | undefined = undefined;

  private constructor(keys: readonly string[]) {
    const order = keys.map((_, i) => i).sort((a, b) => compareNames(keys[a], keys[b]));
    const names: string[] = [];
    const positions: number[] = order.slice();
    const identity: number[] = [];
    for (const [position, index] of order.entries()) {
      const field = keys[index];
      if (field === names.at(-1)) {
        throw new InputError(`The feature ${quote(field)} stands twice in a row.`, {
          code: "repeated-feature",
          place: { field },
        });
      }
      names.push(field);
      positions[index] = position;
      identity.push(position);
    }
    this.keys = keys;
    this.names = names;
    this.positions = positions;
    this.identity = identity;
  }

  /** Streams that take turns between a few layouts get the same ones. */
  static of(keys: readonly string[]): Layout {
    for (let i = 0; i < recent.length; i++) {
      const known = recent[i].keys;
      if (known.length !== keys.length) continue;
      let same = 0;
      while (same < keys.length && known[same] === keys[same]) same++;
      if (same === keys.length) return recent[i];
    }
    const layout = new Layout(keys.slice());
    recent[oldest] = layout;
    oldest = (oldest + 1) % RECENT_LAYOUTS;
    return layout;
  }

  /** A faster way in and out of records with these names, once that has been asked for often. */
  accessors(): Accessors | undefined {
    if (this.uses < USES_BEFORE_COMPILING && ++this.uses === USES_BEFORE_COMPILING) {
      this.compiled = accessorsFor(this.names, this.keys);
    }
    return this.compiled;
  }

  /** The position of a name in the row, or -1. */
  find(name: string): number {
    let low = 0;
    let high = this.names.length - 1;
    while (low <= high) {
      const middle = (low + high) >> 1;
      const order = compareNames(this.names[middle], name);
      if (order === 0) return middle;
      if (order < 0) low = middle + 1;
      else high = middle - 1;
    }
    return -1;
  }
}

const positional = new Map<number, Layout>();

/** The layout of an array, whose features are named "0", "1" and so on. */
export function positionalLayout(length: number): Layout {
  let layout = positional.get(length);
  if (layout === undefined) {
    if (positional.size === RECENT_LAYOUTS) positional.clear();
    layout = Layout.of(Array.from({ length }, (_, i) => String(i)));
    positional.set(length, layout);
  }
  return layout;
}
