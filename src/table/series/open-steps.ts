/**
 * What one file of orders leaves to the next. No file shows that its last step is over, so a series is saved as it stood
 * before its last step with an order, and the rows since are kept one by one, to be gathered with the next file's.
 */
import { type Field, type Fields, flag, list, part, type Stored } from "../../core/fields.js";
import type { Entries } from "../../models/forecast/covariates.js";
import { groups } from "../../models/forecast/groups.js";
import { isEntry } from "../../models/forecast/rows.js";
import { Coverage } from "./coverage.js";
import type { FileRow } from "./read-series.js";

type SavedRow = [key: string, wall: number, offset: number | null, value: number | null, id: string, entries: Entries];

function isSavedRow(row: unknown): row is SavedRow {
  if (!Array.isArray(row)) return false;
  const [key, wall, offset, value, id, entries] = row;
  const areTexts = typeof key === "string" && typeof id === "string";
  const areNumbers = [wall, offset ?? 0, value ?? 0].every(Number.isFinite);
  return areTexts && areNumbers && Array.isArray(entries) && entries.every(isEntry);
}

function fileRow([, wall, offset, value, id, entries]: SavedRow): FileRow {
  const row = { line: 0, wall, offset: offset ?? undefined, value: value ?? Number.NaN, entries };
  return id === "" ? row : { ...row, id };
}

function savedRows(): Field<Map<string, FileRow[]>> {
  const saved = list(isSavedRow, "rows");
  return {
    write: (byKey) =>
      [...byKey].flatMap(([key, rows]) =>
        rows.map(({ wall, offset = null, value, id = "", entries }): SavedRow => {
          return [key, wall, offset, Number.isNaN(value) ? null : value, id, entries];
        }),
      ),
    read(state, name) {
      const byKey = groups(saved.read(state, name, []), ([key]) => key);
      return new Map([...byKey].map(([key, rows]) => [key, rows.map(fileRow)]));
    },
  };
}

export class OpenSteps implements Stored {
  rows: Map<string, FileRow[]> = new Map();
  coverage: Coverage = new Coverage();
  /** Whether the step was only guessed from a few rows, which are all still here. */
  isStepGuessed = false;

  fields(): Fields<OpenSteps> {
    return { rows: savedRows(), coverage: part(), isStepGuessed: flag() };
  }
}
