import { printable } from "../core/errors.js";
import { cannotMerge } from "../models/merge/index.js";
import { merge } from "../table/merge.js";
import type { TableModel } from "../table/table-model.js";
import { checkNamed, checkOutputs, realPath } from "./files.js";
import { lockModel } from "./model-lock.js";
import { loadTableModel } from "./starting-point.js";

/** Merges saved models into the file `save`, which may be one of them or their base. */
export async function mergeFiles(
  paths: readonly string[],
  save: string,
  base: string | undefined,
): Promise<TableModel> {
  checkNamed({ save });
  checkOutputs([], [save]);
  const lock = await lockModel(save);
  try {
    const models = await Promise.all(paths.map((path) => loadTableModel(path)));
    const real = paths.map((path) => realPath(path));
    const twice = paths.find((_, i) => real.indexOf(real[i]) < i);
    if (twice !== undefined) throw cannotMerge(`${printable(twice)} is given twice, and would count double.`);
    const merged = merge(models, { base: base === undefined ? undefined : await loadTableModel(base) });
    lock.save(merged);
    return merged;
  } finally {
    await lock.release();
  }
}
