import { checkNumber, FRACTION } from "../core/check.js";
import { setting } from "../core/phrase.js";
import type { Table } from "../io/table.js";
import { ForecastLines, type OutputFormat } from "../table/forecast-lines.js";
import { keyOf, type TableModel } from "../table/table-model.js";
import { checkOutputs, STANDARD } from "./files.js";
import { openTableFile, type Progress, type ReadOptions } from "./reading.js";
import { Sink } from "./sink.js";

export interface PredictOptions extends ReadOptions {
  /** A file, or "-" for standard output, which is the default. */
  output?: string;
  /** Default: CSV. */
  outputFormat?: OutputFormat;
  /** The coverage of intervals. Default: 0.9. */
  level?: number;
  /** Called before the first row. */
  onStart?: (table: Table) => void;
  /** Called for each row whose key has no model, so that one that has learned nothing answers. */
  onUnlearnedKey?: (key: string, line: number) => void;
  /** Called after each piece of the input. */
  onProgress?: (progress: Progress) => void;
}

/** The `predict` command: writes a line for each row of a file, or of standard input for "-". Learns nothing. */
export async function predictFile(model: TableModel, path: string, options: PredictOptions = {}): Promise<Table> {
  const {
    output = STANDARD,
    outputFormat = "csv",
    level = 0.9,
    onStart,
    onUnlearnedKey,
    onProgress,
    ...reading
  } = options;
  checkNumber(setting("level"), level, FRACTION);
  checkOutputs([path], [output]);
  const terminal = output === STANDARD && process.stdout.isTTY === true;
  const lines = new ForecastLines(model, { format: outputFormat, keep: reading.keep ?? [], actual: false, terminal });
  const { table, share } = await openTableFile(path, {
    ...reading,
    schema: model.schema,
    drop: [model.schema.target as string],
    onSkip: (_error, _line, kept) => sink.add(lines.line(kept, undefined, undefined)),
  });
  const sink = new Sink(output);
  try {
    onStart?.(table);
    sink.add(lines.header);
    let rows = 0;
    for await (const batch of table.batches()) {
      for (; batch.next(); rows++) {
        try {
          sink.add(lines.line(batch.kept, undefined, model.predict(batch.row, level)));
          const key = onUnlearnedKey && model.keyed && keyOf(batch.row, model.keyed);
          if (key !== undefined && model.keyed?.get(key) === undefined) onUnlearnedKey?.(key, batch.line);
        } catch (error) {
          batch.reject(error);
        }
      }
      await sink.flush();
      onProgress?.({ rows, share: share() });
    }
    return table;
  } finally {
    await sink.flush().finally(() => sink.close());
  }
}
