import { BOUNDED, checkNumber, refuse } from "../../core/check.js";
import { InputError, quote } from "../../core/errors.js";
import type { Snapshot, State } from "../../core/state.js";
import { Domain } from "./domain.js";
import { polytopeRegion, type Region } from "./region.js";

/** One bound for every feature, bounds by name (the others have none), or one for each position of an array. */
export type Bounds = number | Readonly<Record<string, number>> | ReadonlyMap<string, number> | ArrayLike<number>;

/** The lower or the upper bounds of a box. */
class Side {
  readonly named = new Map<string, number>();
  /** The bound of a feature that is not named. An array has none, so that a feature cannot slip past it. */
  readonly others: number | undefined;

  constructor(
    private readonly field: "lower" | "upper",
    bounds: Bounds,
  ) {
    const none = field === "lower" ? -Infinity : Infinity;
    const range = {
      holds: (bound: number): boolean => bound === none || BOUNDED.holds(bound),
      words: `${BOUNDED.words}, or ${none}`,
    };
    if (typeof bounds === "number") {
      this.others = checkNumber(field, bounds, range);
      return;
    }
    const listed = Array.isArray(bounds) || (ArrayBuffer.isView(bounds) && "length" in bounds);
    if (!(listed || bounds instanceof Map || Object.prototype.toString.call(bounds) === "[object Object]")) {
      refuse(field, bounds, "a number, a record, a Map or an array");
    }
    this.others = listed ? undefined : none;
    const entries =
      bounds instanceof Map ? bounds : Object.entries(listed ? Array.from(bounds as ArrayLike<number>) : bounds);
    for (const [name, bound] of entries) {
      if (typeof name !== "string") refuse(`A name in ${field}`, name, "a string");
      this.named.set(name, checkNumber(`${field}[${quote(name)}]`, bound, range));
    }
  }

  find(name: string): number | undefined {
    return this.named.get(name) ?? this.others;
  }

  over(names: readonly string[]): Float64Array {
    return Float64Array.from(names, (name) => {
      const bound = this.find(name);
      if (bound !== undefined) return bound;
      throw new InputError(
        `The box's ${this.field} is an array of ${this.named.size}, with no place for the feature ${quote(name)}. ` +
          "Pass a longer array, or bounds by name.",
        { code: "wrong-length", place: { field: name } },
      );
    });
  }

  state(): Snapshot["state"] {
    const bounds = [...this.named.values()];
    if (this.others === undefined) return { bounds };
    return bounds.length === 0 ? { all: this.others } : { names: [...this.named.keys()], bounds };
  }

  /** The reverse of `state`. The constructor checks the numbers. */
  static saved(state: State): Bounds {
    if (state.has("all")) return state.number("all");
    const bounds = state.list("bounds") as number[];
    if (!state.has("names")) return bounds;
    const names = state.names("names");
    state.expect("bounds", bounds.length === names.length, "as long as names");
    return new Map(names.map((name, i) => [name, bounds[i]]));
  }
}

function checkOrder(lower: number | undefined, upper: number | undefined, where: string): void {
  if (lower === undefined || upper === undefined || lower <= upper) return;
  throw new InputError(`lower must be at most upper${where}, but ${lower} is above ${upper}.`, {
    code: "invalid-value",
  });
}

export class Box extends Domain {
  static readonly kind = "Box";
  private readonly lower: Side;
  private readonly upper: Side;

  constructor(lower: Bounds, upper: Bounds) {
    super();
    this.lower = new Side("lower", lower);
    this.upper = new Side("upper", upper);
    checkOrder(this.lower.others, this.upper.others, "");
    for (const name of [...this.lower.named.keys(), ...this.upper.named.keys()]) {
      checkOrder(this.lower.find(name), this.upper.find(name), ` for the feature ${quote(name)}`);
    }
  }

  region(names: readonly string[]): Region {
    const lower = this.lower.over(names);
    const upper = this.upper.over(names);
    return polytopeRegion({ lower, upper, sumsToOne: false }, (origin) =>
      origin.map((value, i) => Math.min(Math.max(value, lower[i]), upper[i])),
    );
  }

  snapshot(): Snapshot {
    return { kind: Box.kind, state: { lower: this.lower.state(), upper: this.upper.state() } };
  }

  static restore(state: State): Box {
    return new Box(Side.saved(state.part("lower")), Side.saved(state.part("upper")));
  }
}

/**
 * The weights that lie between `lower` and `upper`. A side that is left out has no bound.
 *
 * @example
 * ```ts
 * import { box, Newton } from "online-newton";
 *
 * const newton = new Newton({ lr: 1, eps: 1, domain: box({ rooms: 0 }) }); // never negative
 * console.log(newton.step({}, { rooms: 1, age: 1 })); // { age: -0.5, rooms: 0 }
 * ```
 */
export function box(lower: Bounds = -Infinity, upper: Bounds = Infinity): Domain {
  return new Box(lower, upper);
}
