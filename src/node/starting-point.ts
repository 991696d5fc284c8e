import { existsSync } from "node:fs";
import { InputError, printable } from "../core/errors.js";
import { phrase, setting } from "../core/phrase.js";
import { conflict, SETTINGS, type Settings, settingsOf } from "../table/settings.js";
import type { TableModel } from "../table/table-model.js";

export interface StartOptions extends Settings {
  /** A saved model to go on learning with. */
  load?: string;
  /** Where to save the model: at the end, at each checkpoint, and when `signal` aborts. */
  save?: string;
  /** Go on where the run saved at `save` (or else `load`) stopped, on the same input. With neither file, start anew. */
  resume?: boolean;
}

/** Loads what `learn` saved. The loader knows every class, so it is imported only when it is needed. */
export async function loadTableModel(path: string): Promise<TableModel> {
  const [{ loadFile }, { TableModel }] = await Promise.all([
    import("./model-file.js"),
    import("../table/table-model.js"),
  ]);
  const loaded = loadFile<unknown>(path);
  if (loaded instanceof TableModel) return loaded;
  if (Reflect.get((loaded as object).constructor, "kind") === "TableForecaster") {
    throw new InputError(`${printable(path)} holds a forecaster, which only the forecast command loads.`, {
      code: "wrong-kind",
    });
  }
  throw new InputError(
    `${printable(path)} holds a bare model, which does not know its target and columns. Use a file that learn saved.`,
    { code: "bare-model" },
  );
}

/** The saved model that a run starts from, if any. */
export async function startingPoint(options: StartOptions): Promise<TableModel | undefined> {
  const { load, save, resume } = options;
  if (resume && load === undefined && save === undefined) {
    throw conflict(phrase`${setting("resume")} needs ${setting("save")}, to name the interrupted run's model.`);
  }
  const path = resume && save !== undefined && existsSync(save) ? save : load;
  if (path === undefined) return undefined;
  const model = await loadTableModel(path);
  if (model.model.isFrozen) {
    const message = phrase`${printable(path)} holds a frozen model, which cannot learn. Use the file of ${setting("save")}.`;
    throw new InputError(message, { code: "frozen" });
  }
  if (resume && model.bookmark === undefined) {
    throw new InputError(
      phrase`${printable(path)} does not record how far its input was read. Leave out ${setting("resume")}.`,
      { code: "cannot-resume" },
    );
  }
  const given = settingsOf(options);
  // The limit is no part of what was learned, and raising it is how a run that met it goes on.
  if (given.maxKeys !== undefined && model.keyed !== undefined) model.limitKeys(given.maxKeys);
  for (const name of SETTINGS) {
    const saved = model.settings[name];
    if (options[name] === undefined || given[name] === saved) continue;
    const flag = name === "drift" ? setting(name, false) : setting(name);
    const was = saved === undefined ? phrase`without ${flag}` : phrase`with ${setting(name, saved)}`;
    throw conflict(phrase`${printable(path)} learned ${was}, and a saved model keeps its settings. Leave out ${flag}.`);
  }
  return model;
}
