import { randomBytes } from "node:crypto";
import { fstatSync, readFileSync, readSync, statSync } from "node:fs";
import { InputError, located, printable } from "../core/errors.js";
import type { Model } from "../core/model.js";
import type { Saveable } from "../core/state.js";
import { Cursor } from "../snapshot/cursor.js";
import { checkLoadOptions, checkSize, type LoadOptions, load, restore } from "../snapshot/load.js";
import { readLarge } from "../snapshot/read-large.js";
import { writeSaved } from "../snapshot/save.js";
import { onFile, writePieces } from "./files.js";
import { withOpen } from "./replace.js";

/** A file of up to this many bytes is parsed at once, which is quicker. */
const SMALL = 2 ** 20;

/** `save`, to a file of any size, a piece at a time. If it fails, the file is as it was. */
export function saveFile(path: string, value: Saveable): void {
  writePieces(path, (write) => writeSaved(value, write));
}

function loadOpen<Loaded>(descriptor: number, options: LoadOptions<Loaded>): Loaded {
  const { classes, maxBytes } = checkLoadOptions(options);
  const { size, mtimeMs } = fstatSync(descriptor);
  checkSize(size, maxBytes);
  if (size <= SMALL) return load(readFileSync(descriptor, "utf8"), options);
  const cursor = new Cursor(size, (bytes, position) => readSync(descriptor, bytes, 0, bytes.length, position));
  try {
    const loaded = restore(readLarge(cursor, classes), options);
    // The checksum was taken in a pass of its own.
    if (fstatSync(descriptor).mtimeMs === mtimeMs) return loaded;
    throw new InputError("The saved model was altered while it was read.", { code: "damaged-model" });
  } finally {
    cursor.close();
  }
}

/** `load`, from a file of any size, a piece at a time. One past `maxBytes` is refused unread. */
export function loadFile<Loaded = Model>(path: string, options: LoadOptions<Loaded> = {}): Loaded {
  return onFile("read", path, () => {
    try {
      if (!statSync(path).isFile()) throw new InputError("It is not a regular file.", { code: "cannot-read" });
      return withOpen(path, "r", (descriptor) => loadOpen(descriptor, options));
    } catch (error) {
      throw located(error, printable(path), { file: path });
    }
  });
}

/** Saves beside `path` under a new name, which it returns. */
export function saveAside(path: string, value: Saveable): string {
  const aside = `${path}.${randomBytes(4).toString("hex")}`;
  saveFile(aside, value);
  return aside;
}
