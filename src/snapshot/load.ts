import { checkNumber, checkOptions, refuse, SIZE } from "../core/check.js";
import { InputError, located, quote } from "../core/errors.js";
import { hashText } from "../core/hash.js";
import type { Model } from "../core/model.js";
import { type Class, type Restorable, State } from "../core/state.js";
import { builtInClasses } from "./classes.js";
import { decode } from "./encoding.js";
import { checkChecksum, checkFormat, checkVersion, damaged, parseJson } from "./format.js";
import { migrate } from "./migrate.js";
import { fromVersion1 } from "./v1/index.js";
import { fromVersion2 } from "./v2/index.js";

export interface LoadOptions<Loaded> {
  /** The class that the result must be of, which also gives it its type. */
  as?: Class<Loaded>;
  /** Your own classes that the file may hold. */
  classes?: readonly Restorable[];
  /** A larger file is refused unread. There is no limit by default. */
  maxBytes?: number;
}

/** @internal Brings the snapshots in some decoded data to the present version, in place. */
export type Upgrade = (data: unknown) => void;

/** @internal A file whose outside is known to be right. */
export interface SavedFile {
  readonly version: number;
  /** Checks the checksum, and decodes the outermost snapshot. A part that is decoded later is given to `upgrade`. */
  content(upgrade: Upgrade): unknown;
}

function isRestorable(candidate: Partial<Restorable> | undefined): boolean {
  return typeof candidate?.kind === "string" && typeof candidate.restore === "function";
}

/** @internal */
export function checkLoadOptions(options: LoadOptions<unknown>): { classes: readonly Restorable[]; maxBytes?: number } {
  const { as, classes = [], maxBytes } = checkOptions("load", options, ["as", "classes", "maxBytes"]);
  if (as !== undefined && typeof as !== "function") refuse("as", as, "a class");
  if (!Array.isArray(classes) || !classes.every(isRestorable)) {
    refuse("classes", classes, "a list of classes, each with a static kind and a static restore()");
  }
  return { classes, maxBytes };
}

/** @internal */
export function checkSize(bytes: number, maxBytes: number | undefined): void {
  if (maxBytes === undefined || bytes <= checkNumber("maxBytes", maxBytes, SIZE)) return;
  const message = `The saved model is too large: ${bytes} bytes, where the limit is ${maxBytes}.`;
  throw new InputError(message, { code: "model-too-large" });
}

/** @internal Runs the part of loading that reads a file's content, and says so in its refusals. */
export function reading<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    const refusal =
      error instanceof RangeError ? damaged("it is nested too deeply, or too large for the memory.") : error;
    throw located(refusal, "The saved model cannot be loaded");
  }
}

/** @internal */
export function wrongKind(kind: string): InputError {
  const message = `The saved model is of the kind ${quote(kind)}, which is not the one asked for.`;
  return new InputError(message, { code: "wrong-kind" });
}

/** @internal Migrates a file's content, and makes the object that it describes. */
export function restore<Loaded>(file: SavedFile, { as, classes = [] }: LoadOptions<Loaded>): Loaded {
  const steps = [fromVersion1, fromVersion2]
    .slice(file.version - 1)
    .map((step) => new Map(Object.entries(step()).filter(([kind]) => !classes.some((own) => own.kind === kind))));
  const upgrade: Upgrade = (data) => {
    for (const migrations of steps) migrate(data, migrations);
  };
  const [snapshot, loaded] = reading(() => {
    const content = file.content(upgrade);
    upgrade(content);
    const state = new State(content, "content", [...classes, ...builtInClasses()]);
    return [state, state.revive()] as const;
  });
  if (as === undefined || loaded instanceof as) return loaded as Loaded;
  throw wrongKind(snapshot.string("kind"));
}

/** @internal Checks the outside of a saved text. */
export function openText(text: string, maxBytes: number | undefined): SavedFile {
  if (typeof text !== "string") refuse("The saved model", text, "a string");
  checkSize(text.length, maxBytes);
  checkFormat(text);
  const file = parseJson(text) as { version?: unknown; checksum?: unknown; content?: unknown };
  const content = (): unknown => {
    // The sum is over the content as `save` writes it, so indenting a file does it no harm.
    checkChecksum(file.checksum, hashText(JSON.stringify(file.content ?? null)));
    return decode(file.content);
  };
  return { version: checkVersion(file.version), content };
}

/** Brings back what `save` wrote. It runs no code from the file, and refuses one that is damaged or altered. */
export function load<Loaded = Model>(text: string, options: LoadOptions<Loaded> = {}): Loaded {
  return restore(openText(text, checkLoadOptions(options).maxBytes), options);
}
