import { MAX_MAGNITUDE } from "../../core/check.js";
import type { Draft, Feature } from "./draft.js";

/** Where a cell's value goes. A field with no role adds its own features, or none. */
export type Role = "feature" | "label" | "weight" | "key" | "none";

/** Takes a trimmed cell and, where the format has numbers of its own, the `exact` one that it spells. */
export type CellReader = (cell: string, exact?: number) => number;

export interface Shortcuts {
  /** A plain number means just what it says, unless it is one of `codes`. */
  plain?: boolean;
  codes?: readonly number[];
  /** A number like 1.234 may be thousands. */
  doubtsPoints?: boolean;
  /** The same cell always gives the same value. */
  repeats?: boolean;
}

/** What a column's cells do to the draft. */
export class Field {
  readonly plain: boolean;
  readonly doubtsPoints: boolean;
  readonly repeats: boolean;
  readonly codes: readonly number[];

  constructor(
    private readonly draft: Draft,
    readonly role: Role,
    readonly feature: Feature,
    /** Gives a number or the code of a text, or NaN for a missing value. */
    readonly parse: CellReader,
    shortcuts: Shortcuts = {},
  ) {
    this.plain = shortcuts.plain ?? false;
    this.doubtsPoints = shortcuts.doubtsPoints ?? false;
    this.repeats = shortcuts.repeats ?? false;
    this.codes = shortcuts.codes ?? [];
  }

  /** Whether a number can be `put` as it is, with no look at its spelling. */
  takes(value: number): boolean {
    if (!(this.plain && Math.abs(value) <= MAX_MAGNITUDE)) return false;
    return (this.codes.length === 0 || !this.codes.includes(value)) && (this.role !== "weight" || value >= 0);
  }

  put(value: number): void {
    const { draft, role } = this;
    if (role === "feature") draft.add(this.feature, value);
    else if (role === "label") draft.label = value;
    else if (role === "weight") draft.weight = value;
    else if (role === "key" && !Number.isNaN(value)) {
      draft.hasKey = true;
      draft.add(this.feature, value);
    }
  }

  read(cell: string, exact?: number): void {
    this.put(this.parse(cell, exact));
  }
}
