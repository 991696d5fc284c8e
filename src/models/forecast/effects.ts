import { type Column, type Entries, newColumns } from "./columns.js";
import type { Part } from "./memory.js";
import { phaseOf } from "./profile.js";
import { Ridge } from "./ridge.js";

export const MOST_EFFECTS = 72;

/** A fixed Holt-Winters filter, which leaves what level and season do not explain. */
class Innovations implements Part {
  private level = 0;
  private readonly shape: Float64Array;

  constructor(size: number) {
    this.shape = new Float64Array(size);
  }

  learned(): readonly string[] {
    return ["level", "shape"];
  }

  next(phase: number, visits: number, value: number): number {
    const innovation = value - this.level - this.shape[phase];
    const step = visits === 1 ? 0 : 0.4 * innovation;
    this.level += step;
    this.shape[phase] += Math.max(0.1, 1 / visits) * (innovation - step);
    return innovation;
  }
}

/**
 * What the columns known ahead add to a series. The series and each column pass through the same linear filter, and
 * the one's innovations are regressed on the others', so that a shared trend or season is not taken for an effect.
 */
export class Effects implements Part {
  readonly columns: Column[] = [];
  private readonly filters: Innovations[] = [];
  private readonly own: Innovations;
  private readonly visits: Float64Array;
  private readonly ridge: Ridge = new Ridge(0.5, 1e-4);
  private x: Float64Array = new Float64Array(0);

  constructor(private readonly period: number) {
    this.visits = new Float64Array(Math.round(period));
    this.own = new Innovations(this.visits.length);
  }

  learned(): readonly string[] {
    return ["columns", "filters", "own", "visits", "ridge"];
  }

  add(column: Column): void {
    this.columns.push(column);
    this.filters.push(new Innovations(this.visits.length));
    this.ridge.grow(this.columns.length);
    this.x = new Float64Array(this.columns.length);
  }

  /** Learns from a row, and returns its effect. */
  learn(step: number, value: number, entries: Entries): number {
    for (const column of newColumns(this.columns, entries, MOST_EFFECTS)) this.add(column);
    const { columns, ridge, x } = this;
    const row = new Map(entries);
    const phase = phaseOf(step, this.period, this.visits.length);
    const visits = ++this.visits[phase];
    for (const [i, column] of columns.entries()) {
      const before = column.scale;
      column.update(row);
      if (before > 0) ridge.weights[i] *= column.scale / before;
      x[i] = column.inScales(this.filters[i].next(phase, visits, column.value));
    }
    const innovation = this.own.next(phase, visits, value);
    if (visits > 1) ridge.update(x, innovation - ridge.predict(x), 1);
    return this.of(entries);
  }

  of(entries: Entries): number {
    if (this.columns.length === 0) return 0;
    const row = new Map(entries);
    for (const [i, column] of this.columns.entries()) this.x[i] = column.inScales(column.read(row) - column.mean);
    return this.ridge.predict(this.x);
  }
}
