import type { Label } from "../core/labels.js";
import type { Model } from "../core/model.js";
import { Row } from "../core/row.js";
import type { RowBlock } from "../core/row-block.js";
import type { Snapshot, State } from "../core/state.js";
import type { Schema } from "../io/schema.js";
import { Audit, bounded, LARGEST_LOSS } from "./audit.js";
import type { Outlook } from "./results.js";
import { Scorecard } from "./scorecard.js";
import { TableProfile } from "./table-profile.js";
import type { TableValidation } from "./table-validation.js";

/**
 * What is kept about a model's rows beside its metrics. A row is shown to it twice: `before` the model may rewrite
 * it, and `after` it has proved good, so that a refused row leaves no trace.
 */
export class History {
  scorecard: Scorecard;
  audit: Audit | undefined;
  profile: TableProfile | undefined;
  private readonly held = new Row();

  /** Without `watch` it keeps only what costs next to nothing. */
  constructor(
    model: Model,
    private readonly numeric: boolean,
    watch: boolean,
  ) {
    this.scorecard = new Scorecard(numeric);
    this.audit = watch && !model.isFrozen ? new Audit(model) : undefined;
    this.profile = watch ? new TableProfile() : undefined;
  }

  before(row: Row, key: string, label: Label | undefined, clock: number): void {
    if (this.profile?.wantsRow) this.held.copy(row);
    if (label !== undefined) this.audit?.before(row, key, label, clock);
  }

  /** All three calls for a block's first `count` rows, which `validation` has just learned. The first came at `clock`. */
  addBlock(block: RowBlock, count: number, { losses, rows }: TableValidation, clock: number, schema: Schema): void {
    const { scorecard, audit, profile } = this;
    if (count === 0) return;
    for (let i = 0; i < count; i++) if (!(losses[i] <= LARGEST_LOSS)) losses[i] = LARGEST_LOSS;
    scorecard.addBlock(block, count, losses);
    audit?.addBlock(block, count, losses, clock, rows);
    profile?.addBlock(block, count, schema);
  }

  /** Counts the row's features. */
  after(schema: Schema): void {
    this.profile?.add(this.held, schema);
  }

  /** Counts the log loss or squared error of the prediction that `validation` has just made. */
  scored(label: Label, validation: TableValidation, isBlind: boolean): void {
    const loss = bounded(validation.loss(label));
    this.scorecard.add(label, loss, isBlind);
    this.audit?.after(loss, validation.rows);
  }

  /** A mean loss as the first metric gives it. */
  inUnits(loss: number): number {
    return this.numeric ? Math.sqrt(loss) : loss;
  }

  outlook(classes: number, isKeyed: boolean): Outlook {
    const { scorecard } = this;
    const [stale, latest] = [this.audit?.staleness()?.stale, scorecard.latestLoss()];
    return {
      // Sorted rows say nothing of the loss on rows in any other order.
      expectedLoss: stale === undefined || scorecard.isInputSorted() ? undefined : this.inUnits(stale),
      recentLoss: latest === undefined ? undefined : this.inUnits(latest),
      recentRows: scorecard.latestRows,
      // The previous row is another key's.
      lastLabelLoss: isKeyed ? undefined : scorecard.order.lastLabelLoss(classes),
    };
  }

  state(): Snapshot["state"] {
    return { scorecard: this.scorecard.state(), audit: this.audit?.state(), profile: this.profile?.state() };
  }

  static restore(state: State, model: Model, numeric: boolean): History {
    const history = new History(model, numeric, false);
    history.scorecard = Scorecard.restore(state.part("scorecard"), numeric);
    if (state.has("audit")) history.audit = Audit.restore(state.part("audit"), model);
    if (state.has("profile")) history.profile = TableProfile.restore(state.part("profile"));
    return history;
  }
}
