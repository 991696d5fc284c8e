import { quote } from "../core/errors.js";
import type { Layout } from "../core/layout.js";
import { Row } from "../core/row.js";
import { plural, withThousands } from "../core/words.js";
import { ColumnOrder } from "./column-order.js";
import { type ColumnProfile, hashCategory } from "./column-profile.js";
import { isWatched, LEAST_LEARNED, Tally, WINDOW } from "./column-window.js";
import type { TableProfile } from "./table-profile.js";

/** A column that has left what a model learned. */
export interface ColumnChange {
  readonly column: string;
  readonly kind: "missing" | "larger" | "smaller" | "unseen" | "stuck";
  /** The share of values that are missing or unseen, how many times larger or smaller they are, or for how many rows one stuck. */
  readonly amount: number;
  /** The first row, counted from 1, of the first hundred in which it showed, or at which the column stuck. */
  readonly row: number;
  readonly message: string;
}

/** Between a tenfold change, which real columns make, and the hundredfold one of cents for euros. */
const SIZE_FACTOR = Math.log(20);
/** How far beyond any learned window the size must also be. */
const RANGE_FACTOR = Math.log(2);
/** A run must be this many times the longest that was learned, and have this chance at the learned rate of repeats. */
const RUN_FACTOR = 3;
const RUN_CHANCE = 1e-12;
/** A column that changed less often than this while it was learned may well stay as it is. */
const LEAST_CHANGES = 5;

/** The length past which a run of equal values shows that the column has stuck. */
function longestUsualRun({ values, changes, longestRun }: ColumnOrder): number {
  if (values < LEAST_LEARNED || changes < LEAST_CHANGES) return Number.POSITIVE_INFINITY;
  return Math.max(LEAST_LEARNED, RUN_FACTOR * longestRun, Math.log(RUN_CHANCE) / Math.log(1 - changes / values));
}

/** How far a share of `count` values must pass the learned ones: a quarter, and three times its largest error. */
function shareMargin(count: number): number {
  return 0.25 + 1.5 / Math.sqrt(count);
}

function isMissing(window: Tally, { total, mostMissing }: ColumnProfile): boolean {
  const margin = shareMargin(window.rows) * (1 - total.missingShare);
  return total.present >= LEAST_LEARNED && window.missingShare > mostMissing + margin;
}

function isUnseen(window: Tally, { total, novelty }: ColumnProfile): boolean {
  return total.present >= LEAST_LEARNED && window.unseenShare > Math.max(0.5, novelty + shareMargin(window.words));
}

/** One column of the new rows. */
class Watched {
  readonly window = new Tally();
  /** The windows that stood out in each way, and where the first of them began. */
  readonly alarms = new Map<ColumnChange["kind"], { readonly tally: Tally; readonly row: number }>();
  /** The `logSize` that a counter has reached. */
  private reached: number;
  /** The first run of equal values that was too long, as far as it has come. */
  stuck: { readonly value: number | string; readonly row: number; length: number } | undefined = undefined;
  private readonly order = new ColumnOrder();
  private readonly longestUsualRun: number;
  private runStart = 0;

  constructor(readonly learned: ColumnProfile) {
    this.reached = learned.largest;
    this.longestUsualRun = longestUsualRun(learned.order);
  }

  add(value: number | string, row: number): void {
    const { window, learned, order } = this;
    if (!learned.hasValues) {
      window.present++;
      return;
    }
    const code = typeof value === "number" ? value : hashCategory(value);
    if (typeof value === "number") window.addNumber(value);
    else window.addWord(!learned.categories.has(code));
    order.add(code);
    if (order.run === 1) this.runStart = row;
    if (order.run <= this.longestUsualRun) return;
    this.stuck ??= { value, row: this.runStart, length: 0 };
    if (this.stuck.row === this.runStart) this.stuck.length = order.run;
  }

  /** The ways in which the open window stands out. */
  verdicts(mayMiss: boolean): ColumnChange["kind"][] {
    const { window, learned } = this;
    const size = this.sizeVerdict();
    return [
      ...(!mayMiss && isMissing(window, learned) ? (["missing"] as const) : []),
      ...(size === undefined ? [] : [size]),
      ...(isUnseen(window, learned) ? (["unseen"] as const) : []),
    ];
  }

  close(row: number, mayMiss: boolean): void {
    const { window, alarms } = this;
    for (const kind of this.verdicts(mayMiss)) {
      if (!alarms.has(kind)) alarms.set(kind, { tally: new Tally(), row });
      alarms.get(kind)?.tally.absorb(window);
    }
    if (window.numbers > 0) this.reached = Math.max(this.reached, window.logSize);
    window.clear();
  }

  private sizeVerdict(): "larger" | "smaller" | undefined {
    const { window, learned } = this;
    const { total } = learned;
    if (window.numbers === 0 || total.numbers < LEAST_LEARNED) return undefined;
    const error = (3 * total.logDeviation) / Math.sqrt(window.numbers);
    // A counter may start again, and may grow without end, but not in one leap.
    const high = learned.isCounter
      ? this.reached + SIZE_FACTOR
      : Math.max(total.logSize + SIZE_FACTOR + error, learned.largest + RANGE_FACTOR);
    const low = learned.isCounter
      ? Math.log(learned.least) - SIZE_FACTOR
      : Math.min(total.logSize - SIZE_FACTOR - error, learned.smallest - RANGE_FACTOR);
    if (window.logSize > high) return "larger";
    return window.logSize < low ? "smaller" : undefined;
  }
}

function changeOf(
  { name }: ColumnProfile,
  kind: ColumnChange["kind"],
  row: number,
  amount: number,
  what: string,
): ColumnChange {
  const where = row > 1 ? `, from about row ${withThousands(row)}` : "";
  return { column: name, kind, amount, row, message: `The column ${quote(name)} has changed${where}: ${what}.` };
}

function describeStuck({ learned, stuck }: Watched): ColumnChange[] {
  if (stuck === undefined) return [];
  const value = typeof stuck.value === "string" ? quote(stuck.value) : stuck.value;
  const before = `it never kept one value for more than ${plural(learned.order.longestRun, "row")} when it was learned`;
  const what = `it has stuck at ${value} for ${plural(stuck.length, "row")} or more, and ${before}`;
  return [changeOf(learned, "stuck", stuck.row, stuck.length, what)];
}

function describe(learned: ColumnProfile, kind: ColumnChange["kind"], tally: Tally, row: number): ColumnChange {
  const percent = (share: number): string => `${Math.round(100 * share)}%`;
  const change = (amount: number, what: string): ColumnChange => changeOf(learned, kind, row, amount, what);
  if (kind === "missing") {
    const before = percent(learned.total.missingShare);
    return change(
      tally.missingShare,
      `${percent(tally.missingShare)} of its values are missing, against ${before} when it was learned`,
    );
  }
  if (kind === "unseen") {
    return change(tally.unseenShare, `${percent(tally.unseenShare)} of its values are unseen categories`);
  }
  const factor = Math.exp(Math.abs(tally.logSize - learned.total.logSize));
  const times = withThousands(Number(factor.toPrecision(1)));
  return change(factor, `its numbers are about ${times} times ${kind} than those that were learned`);
}

/** Compares new rows with those that a model learned, in bounded memory. `TableModel.watch` makes one. */
export class ColumnWatch {
  private readonly columns = new Map<string, Watched>();
  private readonly told = new Set<string>();
  private rows = 0;
  private open = 0;
  private layout: Layout | undefined = undefined;
  private atPositions: (Watched | undefined)[] = [];

  /** @internal `mayMiss` says that an absent feature is a zero. */
  constructor(
    profile: TableProfile,
    private readonly mayMiss: boolean,
    private readonly read: (record: object) => Row,
  ) {
    for (const [feature, learned] of profile.columns) this.columns.set(feature, new Watched(learned));
  }

  /** Takes a raw record, or a row of a table that was opened with the model's schema. */
  add(record: object): void {
    const row = record instanceof Row ? record : this.read(record);
    if (!isWatched(this.rows++)) return;
    if (row.layout !== this.layout) {
      this.layout = row.layout;
      this.atPositions = row.names.map((name) => this.columns.get(name));
    }
    const { atPositions } = this;
    for (let i = 0; i < atPositions.length; i++) {
      const column = atPositions[i];
      if (column === undefined) continue;
      const value = row.values[i];
      const category = Number.isNaN(value) ? row.textAt(i) : undefined;
      if (category !== undefined || !Number.isNaN(value)) column.add(category ?? value, this.rows);
    }
    if (++this.open === WINDOW) this.close();
  }

  /** The columns that have left what was learned, in any stretch of the rows so far. */
  changes(): ColumnChange[] {
    const found = this.settledChanges();
    const start = Math.ceil(this.rows / WINDOW) * WINDOW - WINDOW + 1;
    for (const column of this.open > 0 ? this.columns.values() : []) {
      column.window.rows = this.open;
      const fresh = column.verdicts(this.mayMiss).filter((kind) => !column.alarms.has(kind));
      found.push(...fresh.map((kind) => describe(column.learned, kind, column.window, start)));
    }
    return found;
  }

  /** @internal The changes that it has not yet told of. A window that is still open counts only at the input's end. */
  news(atEnd: boolean): ColumnChange[] {
    const changes = atEnd ? this.changes() : this.settledChanges();
    const fresh = changes.filter(({ kind, column }) => !this.told.has(`${kind} ${column}`));
    for (const { kind, column } of fresh) this.told.add(`${kind} ${column}`);
    return fresh;
  }

  private settledChanges(): ColumnChange[] {
    return [...this.columns.values()].flatMap((column) => [
      ...[...column.alarms].map(([kind, { tally, row }]) => describe(column.learned, kind, tally, row)),
      ...describeStuck(column),
    ]);
  }

  private close(): void {
    for (const column of this.columns.values()) {
      column.window.rows = WINDOW;
      column.close(this.rows - WINDOW + 1, this.mayMiss);
    }
    this.open = 0;
  }
}
