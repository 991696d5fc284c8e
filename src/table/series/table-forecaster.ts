import type { Snapshot, State } from "../../core/state.js";
import { parseSchema, type Schema } from "../../io/schema.js";
import { MINUTE } from "../../models/forecast/calendar.js";
import { savedOptions } from "../../models/forecast/forecaster.js";
import { Forecaster, type ForecasterOptions } from "../../models/forecast/index.js";
import { checkForecasterOptions } from "../../models/forecast/options.js";
import { Zone } from "../../models/forecast/zone.js";
import { OneSeries, type Shared } from "./one-series.js";
import { TimeColumn } from "./time-column.js";

/** What `online-newton forecast --save` writes: a forecaster for each series of a table, and how to read its rows. */
export class TableForecaster {
  static readonly kind = "TableForecaster";
  readonly options: ForecasterOptions;
  /** By key, in the order in which they came. A table with no key column has the one key "". */
  readonly series: Map<string, OneSeries> = new Map();
  private readonly zone: Zone | undefined;

  constructor(
    options: ForecasterOptions,
    public schema: Schema,
    readonly time: TimeColumn,
  ) {
    this.options = checkForecasterOptions(options);
    this.zone = options.timeZone === undefined ? undefined : Zone.named(options.timeZone);
  }

  shared(level: number): Shared {
    return { isDate: this.time.isDate, zone: this.zone, knownAhead: this.options.knownAhead ?? [], level };
  }

  seriesOf(key: string): OneSeries {
    const series = this.series.get(key) ?? new OneSeries(new Forecaster(this.options));
    this.series.set(key, series);
    return series;
  }

  /** One of a series' forecaster's times, as its file would write it. */
  writeTime({ offset }: OneSeries, time: number): string {
    const { zone, time: column } = this;
    const isUtc = offset !== undefined && !column.hasOffsets;
    if (zone === undefined || !column.isDate || isUtc) return column.write({ wall: time, offset });
    const wall = zone.wall(time);
    return column.write({ wall, offset: offset === undefined ? undefined : (wall - time) / MINUTE });
  }

  snapshot(): Snapshot {
    const state = {
      options: { ...this.options },
      schema: JSON.parse(JSON.stringify(parseSchema(this.schema))),
      time: { name: this.time.name, ...this.time.state() },
      keys: [...this.series.keys()],
      series: [...this.series.values()].map((one) => one.state()),
    };
    return { kind: TableForecaster.kind, state };
  }

  static restore(state: State): TableForecaster {
    const time = new TimeColumn(state.part("time").string("name"));
    time.restore(state.part("time"));
    const table = new TableForecaster(savedOptions(state.part("options")), parseSchema(state.raw("schema")), time);
    const [keys, series] = [state.names("keys"), state.parts("series").map(OneSeries.restore)];
    const fit =
      series.length === keys.length && series.every((one) => one.forecaster.horizon === table.options.horizon);
    state.expect("series", fit, "a series of the same horizon for each key");
    for (const [i, key] of keys.entries()) table.series.set(key, series[i]);
    return table;
  }
}
