import { COUNT } from "../core/check.js";
import type { Snapshot, State } from "../core/state.js";
import type { Family } from "../family/family.js";
import type { Cells } from "../features/cells.js";
import type { Effort } from "./effort.js";
import type { Forest } from "./forest.js";
import { Grower, MOST_ROWS, type Plan } from "./grower.js";
import { LiveForest } from "./live-forest.js";
import { Objective } from "./objective.js";
import { Random } from "./random.js";
import { liveForestState, restoreLiveForest, restorePlan } from "./saving.js";
import { type Outcome, Window } from "./window.js";

/** The first forest is begun at this row. */
const FIRST_FOREST = 12;
/** The next is due after this share of the window's rows. It comes later where trees add little, or the rows are many. */
const RENEWAL = 0.12;
const SLOW_RENEWAL = 0.36;
const MANY_ROWS = 32_768;
/** In the end, it is due when this share of a full window is new. */
const TURNOVER = 0.6;
/** So many of the latest forests are averaged. */
const FORESTS = 2;
/** A forest is stale once it has missed this share of the window. While a model is young, forests are renewed sooner. */
const STALE = 0.3;
/** A step costs as much as this many rows before it has looked at any. */
const OVERHEAD = 200;

/** Where in an even sample the row of this number goes, if that is inside it. */
function drawnPlace(row: number): number {
  return Math.floor(new Random(row).next() * row);
}

/** The window, the latest forests, and the one that is being grown a little with each row. */
export class Grove {
  readonly window: Window;
  /** The oldest first. */
  forests: LiveForest[] = [];
  /** The same forests without what their leaves have learned since. */
  asGrown: Forest[] = [];
  private grower: Grower | undefined = undefined;
  private rows = 0;
  /** How many more rows until the next forest is begun. */
  private wait: number = FIRST_FOREST;

  /** Without `drift` the window is an even sample of all rows, and not the latest ones. */
  constructor(
    maxRows: number,
    private readonly drift: boolean,
    count: number,
  ) {
    this.window = new Window(maxRows);
    this.window.widen(count);
  }

  /** Makes ready for rows with `count` scores. Forests that lack a class are of no use, so the next is begun at once. */
  widen(count: number): void {
    this.clear();
    this.window.widen(count);
  }

  /** Starts anew from the latest `count` rows. */
  forget(count: number): void {
    this.window.keepLatest(count);
    this.clear();
  }

  /** Keeps a row, and does its share of the growing. */
  learn(family: Family, cells: Cells, outcome: Outcome, effort: Effort): void {
    const { window } = this;
    this.rows++;
    if (!window.isFull) window.push(cells, outcome);
    // A growing forest needs its rows to stay, so a full window is closed for those few calls.
    else if (this.grower === undefined) this.renew(cells, outcome);
    if (this.wait > 0) this.wait--;
    if (this.wait === 0 && this.grower === undefined) {
      window.retireFields();
      this.grower = this.begin(family, effort.trees);
      this.wait = this.period(effort.addsLittle ? SLOW_RENEWAL : RENEWAL);
    }
    if (this.grower !== undefined) this.grow(this.grower);
  }

  /** The forests, with each stale one grown again at once from the window as it is now. It changes nothing. */
  regrown(family: Family, trees: number): Forest[] {
    return this.forests.map(({ forest, begun }, i) => {
      if (this.rows - begun < STALE * this.window.size) return forest;
      return this.begin(family, trees, this.rows + i).finish() ?? forest;
    });
  }

  /** Where the rows stand in the window that came after the older forest was begun, the latest last. */
  unseenRows(): number[] {
    const { size, oldest, isFull } = this.window;
    const count = Math.min(this.rows - (this.forests[0]?.begun ?? this.rows), size);
    const places = Array.from({ length: Math.max(count, 0) }, (_, i) => {
      const row = this.rows - count + i + 1;
      return this.drift || !isFull ? (oldest + size - count + i) % size : row > size ? drawnPlace(row) : row - 1;
    });
    return places.filter((place) => place < size);
  }

  state(): Snapshot["state"] {
    const { rows, wait, grower } = this;
    const growing = grower && { ...grower.plan, steps: grower.steps };
    return {
      maxRows: this.window.limit,
      rows,
      wait,
      window: this.window.state(),
      forests: this.forests.map(liveForestState),
      growing,
    };
  }

  /** A forest that was growing is not saved, but grown again to where it was. */
  restore(state: State, family: Family): void {
    const { window } = this;
    const count = window.starts.length;
    this.rows = state.number("rows", COUNT);
    this.wait = state.number("wait", COUNT);
    window.restore(state.part("window"));
    state.expect("window", window.starts.length === count, "as wide as the model");
    const isClass = (target: number): boolean => COUNT.holds(target) && target < Math.max(count, 2);
    state.expect("window", family.isQuantity() || window.targets.every(isClass), "of the model's classes");
    this.keep(state.parts("forests").map((part) => restoreLiveForest(part, count)));
    if (!state.has("growing")) return;
    const growing = state.part("growing");
    const grower = this.growerOf(family, restorePlan(growing, window));
    const steps = growing.number("steps", COUNT);
    while (grower.steps < steps && !grower.isDone) grower.advance();
    growing.expect("steps", !grower.isDone, "fewer than the forest takes");
    this.grower = grower;
  }

  private begin(family: Family, trees: number, seed: number = this.rows): Grower {
    const { window } = this;
    return this.growerOf(family, { seed, size: window.size, width: window.columns.length, trees });
  }

  private growerOf(family: Family, plan: Plan): Grower {
    const { window } = this;
    return new Grower(window, plan, () => new Objective(family, window, plan.size, window.starts.length));
  }

  /** @see Vitter (1985), Random Sampling with a Reservoir */
  private renew(cells: Cells, outcome: Outcome): void {
    const { window } = this;
    if (this.drift) {
      window.push(cells, outcome);
      return;
    }
    const row = drawnPlace(this.rows);
    if (row < window.size) window.replace(row, cells, outcome);
  }

  /** The rows from one forest to the next. They go on growing for a while after a small window has filled. */
  private period(renewal: number): number {
    const { size, isFull } = this.window;
    const whenFull = isFull ? Math.min(RENEWAL * this.rows, TURNOVER * size) : 0;
    return Math.ceil(FIRST_FOREST + Math.max(size * (renewal + size / MANY_ROWS), whenFull));
  }

  /** One full-sized tree's worth of work, which is several steps while the window is small. */
  private grow(grower: Grower): void {
    const { size } = grower.plan;
    for (let steps = Math.max(1, Math.floor(MOST_ROWS / (size + OVERHEAD))); steps > 0 && !grower.isDone; steps--)
      grower.advance();
    if (!grower.isDone) return;
    const grown = grower.harvest();
    this.grower = undefined;
    this.keep(grown ? [...this.forests, new LiveForest(grown.forest, grower.plan.seed, grown.precisions)] : []);
  }

  private keep(forests: LiveForest[]): void {
    this.forests = forests.slice(-FORESTS);
    this.asGrown = this.forests.map(({ forest }) => forest);
  }

  private clear(): void {
    this.keep([]);
    this.grower = undefined;
    this.wait = Math.max(FIRST_FOREST - this.window.size, 0);
  }
}
