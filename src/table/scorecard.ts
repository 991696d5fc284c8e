import { withRoom } from "../core/arrays.js";
import { COUNT } from "../core/check.js";
import type { Label } from "../core/labels.js";
import type { RowBlock } from "../core/row-block.js";
import type { Snapshot, State } from "../core/state.js";
import { LabelOrder } from "./label-order.js";

/** The latest rows are the last fifth, and at most this many. */
const LATEST_ROWS = 1000;
const LATEST_SHARE = 1 / 5;

/** What the running metrics hide: the latest rows' loss, the loss of blind guesses, and the order of the labels. */
export class Scorecard {
  rows = 0;
  /** The rows that were predicted before their model knew any label, and the summed losses of those and the others. */
  blindRows = 0;
  blindLoss = 0;
  informedLoss = 0;
  order: LabelOrder;
  /** Of the last input alone, once there has been more than one. */
  private inputOrder: LabelOrder | undefined = undefined;
  /** A ring, in which row i stands at i % LATEST_ROWS. */
  private latest: Float64Array = new Float64Array(0);

  constructor(private readonly numeric: boolean) {
    this.order = new LabelOrder(numeric);
  }

  add(label: Label, loss: number, isBlind: boolean): void {
    const at = this.rows++ % LATEST_ROWS;
    if (at >= this.latest.length) this.latest = withRoom(this.latest, at + 1);
    this.latest[at] = loss;
    this.order.add(label);
    this.inputOrder?.add(label);
    if (isBlind) {
      this.blindRows++;
      this.blindLoss += loss;
    } else {
      this.informedLoss += loss;
    }
  }

  /** `add` for a block's first rows, of which none is blind. */
  addBlock(block: RowBlock, count: number, losses: Float64Array): void {
    this.latest = withRoom(this.latest, Math.min(this.rows + count, LATEST_ROWS));
    const { latest } = this;
    let sum = this.informedLoss;
    for (let i = 0, at = (this.rows % LATEST_ROWS) | 0; i < count; i++, at = at + 1 < LATEST_ROWS ? at + 1 : 0) {
      latest[at] = losses[i];
      sum += losses[i];
    }
    this.rows += count;
    this.informedLoss = sum;
    this.order.addBlock(block, count);
    this.inputOrder?.addBlock(block, count);
  }

  startInput(): void {
    if (this.rows > 0) this.inputOrder = new LabelOrder(this.numeric);
  }

  isInputSorted(): boolean {
    return (this.inputOrder ?? this.order).isSorted();
  }

  get latestRows(): number {
    return Math.min(Math.ceil(LATEST_SHARE * this.rows), LATEST_ROWS);
  }

  latestLoss(): number | undefined {
    const { rows, latestRows } = this;
    let sum = 0;
    for (let row = rows - latestRows; row < rows; row++) sum += this.latest[row % LATEST_ROWS];
    return rows === 0 ? undefined : sum / latestRows;
  }

  state(): Snapshot["state"] {
    const { rows, blindRows, blindLoss, informedLoss } = this;
    const latest = this.latest.subarray(0, Math.min(rows, LATEST_ROWS));
    return {
      rows,
      blindRows,
      blindLoss,
      informedLoss,
      latest,
      order: this.order.state(),
      inputOrder: this.inputOrder?.state(),
    };
  }

  static restore(state: State, numeric: boolean): Scorecard {
    const card = new Scorecard(numeric);
    card.rows = state.number("rows", COUNT);
    card.blindRows = state.number("blindRows", COUNT);
    card.blindLoss = state.number("blindLoss");
    card.informedLoss = state.number("informedLoss");
    card.latest = state.numbers("latest", Math.min(card.rows, LATEST_ROWS));
    card.order = LabelOrder.restore(state.part("order"), numeric);
    if (state.has("inputOrder")) card.inputOrder = LabelOrder.restore(state.part("inputOrder"), numeric);
    return card;
  }
}
