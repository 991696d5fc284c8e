import type { Influence } from "../core/model.js";
import type { Row } from "../core/row.js";
import type { Snapshot, State } from "../core/state.js";
import { Cells } from "../features/cells.js";
import type { Encoder } from "../features/encoder.js";
import { ANCHORS, type ErrorDistribution } from "../learner/distribution.js";
import type { FrozenTrees } from "../learner/rule.js";
import { attribute } from "./attribution.js";
import { type Forest, STAGES } from "./forest.js";
import { forestState, restoreForest } from "./saving.js";

/** The mean of some fixed forests. They hold none of the user's rows. */
export class FrozenForests implements FrozenTrees {
  private readonly cells = new Cells();

  constructor(
    private readonly forests: readonly Forest[],
    /** How much the trees of each stage count. */
    private readonly shares: readonly number[],
    /** By column, from permuting it. Empty if there were too few rows to tell. */
    private readonly strengths: ReadonlyMap<string, number>,
    /** For a quantity: how far to move each of `ANCHORS`. */
    private readonly bends?: Forest,
  ) {}

  add(row: Row, encoder: Encoder, scores: Float64Array): void {
    const { forests, shares, cells } = this;
    cells.read(row, encoder);
    for (const forest of forests) {
      forest.read(cells);
      for (let stage = 0, at = 0; stage < STAGES.length; stage++) {
        const share = (shares[stage] - (shares[stage + 1] ?? 0)) / forests.length;
        for (let score = 0; score < forest.count; score++) scores[score] += share * forest.scores[at++];
      }
    }
  }

  bend(distribution: ErrorDistribution): void {
    const { bends } = this;
    if (bends === undefined) return;
    bends.read(this.cells);
    distribution.bend(bends.scores.subarray(-ANCHORS.length));
  }

  attribute(score: number, sign: number, parts: Map<string, number>): void {
    const shares = this.shares.map((share) => (sign * share) / this.forests.length);
    for (const forest of this.forests) attribute(forest, forest.grown.values, score, shares, parts);
  }

  rank(influences: Influence[]): Influence[] {
    return influences
      .map((influence) => ({ ...influence, strength: this.strengths.get(influence.feature) ?? influence.strength }))
      .sort((a, b) => b.strength - a.strength);
  }

  state(): Snapshot["state"] {
    const { forests, shares, strengths, bends } = this;
    const ranking = { columns: [...strengths.keys()], strengths: Float64Array.from(strengths.values()) };
    return {
      forests: forests.map(forestState),
      shares: Float64Array.from(shares),
      ...ranking,
      bends: bends && forestState(bends),
    };
  }

  static restore(state: State, count: number): FrozenForests {
    const forests = state.parts("forests").map((part) => restoreForest(part, count));
    const columns = state.names("columns");
    const strengths = state.numbers("strengths", columns.length);
    const shares = [...state.numbers("shares", STAGES.length)];
    const bends = state.has("bends") ? restoreForest(state.part("bends"), ANCHORS.length) : undefined;
    return new FrozenForests(forests, shares, new Map(columns.map((column, i) => [column, strengths[i]])), bends);
  }
}
