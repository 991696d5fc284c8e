import { located, printable } from "../core/errors.js";
import type { Model } from "../core/model.js";
import type { Saveable } from "../core/state.js";
import { checkSize, type LoadOptions, load } from "../snapshot/load.js";
import { save } from "../snapshot/save.js";
import { readText, writeText } from "./files.js";

/** `save`, to a file. If it fails, the file is as it was. */
export function saveFile(path: string, value: Saveable): void {
  writeText(path, save(value));
}

/** `load`, from a file. One past `maxBytes` is refused unread. */
export function loadFile<Loaded = Model>(path: string, options: LoadOptions<Loaded> = {}): Loaded {
  try {
    const text = readText(path, (bytes) => checkSize(bytes, options.maxBytes));
    return load(text, options);
  } catch (error) {
    // The system's failures name the file already.
    throw error instanceof Error && error.message.startsWith("Cannot read") ? error : located(error, printable(path));
  }
}
