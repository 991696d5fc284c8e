import { InputError, quote } from "../../core/errors.js";
import { type Note, phrase, setting } from "../../core/phrase.js";
import type { Table } from "../../io/table.js";
import type { ForecastStep } from "../../models/forecast/index.js";
import { columnNotes, rowNotes } from "./notes.js";
import type { Outcome, SeriesRow } from "./one-series.js";
import type { SeriesInput } from "./read-series.js";
import type { Forecasts } from "./results.js";
import type { TableForecaster } from "./table-forecaster.js";

/** `isSaved` says that the time which the row does not pass came from a saved model, and not from this input. */
function disorder(model: TableForecaster, key: string, row: SeriesRow, code: Outcome, isSaved: boolean): InputError {
  const { by } = model.schema;
  const series = model.seriesOf(key);
  const last = model.writeTime(series, series.last);
  const fault = code === "repeated-time" ? "is repeated" : `is earlier than ${last}, which was learned already`;
  const sort = code === "earlier-time" ? " Sort the rows by time." : "";
  const split =
    by === undefined ? phrase` If the file holds several series, name their key with ${setting("by")}.` : [];
  const cure = isSaved ? " The saved model has come that far." : phrase`${sort}${split}`;
  const subject = `${model.time.write(row)}${by === undefined ? "" : ` of ${quote(key)}`}`;
  return new InputError(phrase`The time ${subject} ${fault}. A series takes each time once, and in order.${cure}`, {
    code,
    place: { field: model.time.name },
  });
}

/** Learns the rows, and forecasts every series that the model knows. A row out of order goes to the table to reject. */
export function learnSeries(
  model: TableForecaster,
  input: SeriesInput,
  table: Table,
  level: number,
  onRows: (rows: number) => void,
): { forecasts: Forecasts; notes: Note[] } {
  const shared = model.shared(level);
  const counts = new Map<Outcome, number>();
  let done = 0;
  for (const [key, { rows, past }] of input) {
    const savedRows = model.series.get(key)?.rows;
    for (let at = 0; at < past; at++) {
      const series = model.seriesOf(key);
      const outcome = series.learn(rows, at, shared);
      counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
      if (outcome === "repeated-time" || outcome === "earlier-time") {
        table.rejectAt(disorder(model, key, rows[at], outcome, series.rows === savedRows), rows[at].line, []);
      }
      if (++done % 256 === 0 || at === 0) onRows(done);
    }
  }
  const forecasts = new Map<string, ForecastStep<number>[]>();
  for (const [key, series] of model.series) {
    const { rows = [], past = 0 } = input.get(key) ?? {};
    forecasts.set(key, series.forecast(rows, past, shared));
  }
  return { forecasts, notes: [...columnNotes(model, input), ...rowNotes(input, forecasts, counts)] };
}
