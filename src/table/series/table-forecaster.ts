import { fill, stateOf } from "../../core/fields.js";
import type { Snapshot, State } from "../../core/state.js";
import { parseSchema, type Schema } from "../../io/schema.js";
import { MINUTE, type Step } from "../../models/forecast/calendar.js";
import { Clock } from "../../models/forecast/clock.js";
import { Forecaster, type ForecasterOptions } from "../../models/forecast/index.js";
import { inferStep } from "../../models/forecast/infer-step.js";
import { checkForecasterOptions, savedOptions } from "../../models/forecast/options.js";
import { Rows } from "../../models/forecast/rows.js";
import { Zone } from "../../models/forecast/zone.js";
import { AGGREGATES, type Aggregate } from "./aggregate.js";
import { OneSeries } from "./one-series.js";
import { OpenSteps } from "./open-steps.js";
import type { Clocks } from "./order-rows.js";
import type { FileRow } from "./read-series.js";
import { type Stamp, TimeColumn, timesOf } from "./time-column.js";
import { inputWithout, Withheld, without } from "./withheld.js";

/** What `online-newton forecast --save` writes: a forecaster for each series of a table, and how to read its rows. */
export class TableForecaster {
  static readonly kind = "TableForecaster";
  readonly options: ForecasterOptions;
  /** By key, in the order in which they came. A table with no key column has the one key "". */
  readonly series: Map<string, OneSeries> = new Map();
  readonly open: OpenSteps = new OpenSteps();
  private readonly zone: Zone | undefined;

  constructor(
    options: ForecasterOptions,
    public schema: Schema,
    readonly time: TimeColumn,
    readonly aggregate: Aggregate | undefined,
    /** The column that must be filled for a row to be counted. */
    readonly counted: string | undefined = undefined,
    readonly withheld: Withheld = new Withheld(),
  ) {
    this.options = checkForecasterOptions(options);
    this.zone = options.timeZone === undefined ? undefined : Zone.named(options.timeZone);
  }

  get clocks(): Clocks {
    return { isDate: this.time.isDate, zone: this.zone };
  }

  seriesOf(key: string): OneSeries {
    const series = this.series.get(key) ?? new OneSeries(new Forecaster(this.options));
    this.series.set(key, series);
    return series;
  }

  /** The series that has learned the most rows, if any has learned one. */
  get longest(): OneSeries | undefined {
    const all = [...this.series.values()];
    return all.reduce<OneSeries | undefined>((most, one) => (one.rows > (most?.rows ?? 0) ? one : most), undefined);
  }

  /** Times that it has had, up to the latest. */
  recentTimes(): Stamp[] {
    const learned = this.longest?.forecaster.keptRows().map(({ time }) => time) ?? [];
    const lasts = [...this.series.values()].flatMap(({ rows, last }) => (rows > 0 ? [last] : []));
    const times = [...learned, ...lasts, ...timesOf(this.open.rows.values())];
    return [...new Set(times)].sort((a, b) => a - b).map((wall) => ({ wall, offset: undefined }));
  }

  /** The rows that would be saved, learned or open. */
  *heldRows(): Generator<Pick<FileRow, "wall" | "entries">> {
    for (const rows of this.open.rows.values()) yield* rows;
    for (const { forecaster } of this.series.values()) {
      const { times = [], entries = [] } = forecaster.timeline?.rows ?? {};
      for (const [i, wall] of times.entries()) yield { wall, entries: entries[i] };
    }
  }

  /** Takes the cells of these columns out of the rows that it holds. */
  forget(columns: ReadonlySet<string>): void {
    this.open.rows = inputWithout(this.open.rows, columns);
    for (const { forecaster } of this.series.values()) {
      const rows = forecaster.timeline?.rows;
      if (rows) rows.entries = rows.entries.map((entries) => without(entries, columns));
    }
  }

  /** The step that a forecaster would find in these times. */
  stepOf(times: readonly number[]): Step | undefined {
    if (times.length < 2) return undefined;
    const clock = new Clock(times[0], this.time.isDate, this.options);
    return inferStep(
      times.slice(-Rows.KEPT).map((time) => clock.wall(time)),
      clock.isClock,
      clock.given,
    );
  }

  /** One of a series' forecaster's times, as its file would write it. */
  writeTime({ offset }: OneSeries, time: number): string {
    const { zone, time: column } = this;
    const isUtc = offset !== undefined && !column.hasOffsets;
    if (zone === undefined || !column.isDate) return column.write({ wall: time, offset });
    if (isUtc) return column.write({ wall: time, offset: 0 });
    const wall = zone.wall(time);
    return column.write({ wall, offset: offset === undefined ? undefined : (wall - time) / MINUTE });
  }

  snapshot(): Snapshot {
    const state = {
      options: { ...this.options },
      schema: JSON.parse(JSON.stringify(parseSchema(this.schema))),
      time: stateOf(this.time),
      aggregate: this.aggregate,
      counted: this.counted,
      withheld: stateOf(this.withheld),
      open: this.aggregate && stateOf(this.open),
      keys: [...this.series.keys()],
      series: [...this.series.values()].map((one) => stateOf(one.closed ?? one)),
    };
    return { kind: TableForecaster.kind, state };
  }

  static restore(state: State): TableForecaster {
    const time = fill(new TimeColumn([]), state.part("time"));
    const aggregate = AGGREGATES.find((how) => how === state.raw("aggregate"));
    state.expect("aggregate", state.has("aggregate") === (aggregate !== undefined), `one of ${AGGREGATES.join(", ")}`);
    const schema = parseSchema(state.raw("schema"));
    const counted = state.has("counted") ? state.string("counted") : undefined;
    const table = new TableForecaster(savedOptions(state.part("options")), schema, time, aggregate, counted);
    if (state.has("withheld")) fill(table.withheld, state.part("withheld"));
    if (aggregate !== undefined) fill(table.open, state.part("open"));
    const [keys, series] = [state.names("keys"), state.parts("series")];
    state.expect("series", series.length === keys.length, "a series for each key");
    for (const [i, key] of keys.entries()) {
      const { forecaster } = fill(table.seriesOf(key), series[i]);
      state.expect("series", forecaster.horizon === table.options.horizon, "of the same horizon");
    }
    return table;
  }
}
