import { checkNumber, checkOptions, refuse, SIZE } from "../core/check.js";
import { InputError, located, quote } from "../core/errors.js";
import type { Model } from "../core/model.js";
import { type Class, type Restorable, State } from "../core/state.js";
import { builtInClasses } from "./classes.js";
import { decode } from "./encoding.js";
import { migrate } from "./migrate.js";
import { checksum, FORMAT, MAX_BYTES, VERSION } from "./save.js";
import { fromVersion1 } from "./v1/index.js";

export interface LoadOptions<Loaded> {
  /** The class that the result must be of, which also gives it its type. */
  as?: Class<Loaded>;
  /** Your own classes that the file may hold. */
  classes?: readonly Restorable[];
  /** A larger file is refused unread. Default: 500 MB. */
  maxBytes?: number;
}

export function checkSize(bytes: number, maxBytes: number = MAX_BYTES): void {
  if (bytes <= checkNumber("maxBytes", maxBytes, SIZE)) return;
  throw new InputError(`The saved model is too large: ${bytes} bytes, where the limit is ${maxBytes}.`);
}

function isRestorable(candidate: Partial<Restorable> | undefined): boolean {
  return typeof candidate?.kind === "string" && typeof candidate.restore === "function";
}

function parse(text: string): { version?: unknown; checksum?: unknown; content?: unknown } {
  if (!new RegExp(`"format"\\s*:\\s*"${FORMAT}"`).test(text)) {
    throw new InputError(`This is not a saved ${FORMAT} model${text.length < 30 ? ", or it is truncated" : ""}.`);
  }
  try {
    return JSON.parse(text);
  } catch {
    throw new InputError("The saved model is truncated or damaged: it is not valid JSON.");
  }
}

/** Brings back what `save` wrote. It runs no code from the file, and refuses one that is damaged or altered. */
export function load<Loaded = Model>(text: string, options: LoadOptions<Loaded> = {}): Loaded {
  const { as, classes = [], maxBytes } = checkOptions("load", options, ["as", "classes", "maxBytes"]);
  if (typeof text !== "string") refuse("The saved model", text, "a string");
  if (as !== undefined && typeof as !== "function") refuse("as", as, "a class");
  if (!Array.isArray(classes) || !classes.every(isRestorable)) {
    refuse("classes", classes, "a list of classes, each with a static kind and a static restore()");
  }
  checkSize(text.length, maxBytes);
  const file = parse(text);
  if (file.version !== VERSION && file.version !== 1) {
    throw new InputError(
      typeof file.version === "number" && file.version > VERSION
        ? `The saved model has the newer format version ${file.version}, and this release reads ${VERSION}. Upgrade ${FORMAT}.`
        : `The saved model is damaged: its format version is ${quote(file.version)}.`,
    );
  }
  let loaded: unknown;
  try {
    // The sum is over the content as `save` writes it, so indenting a file does it no harm.
    if (file.checksum !== checksum(JSON.stringify(file.content ?? null))) {
      throw new InputError("it was altered or damaged, and its checksum does not match.");
    }
    const content = decode(file.content);
    if (file.version === 1) {
      const ours = Object.entries(fromVersion1()).filter(([kind]) => !classes.some((own) => own.kind === kind));
      migrate(content, new Map(ours));
    }
    loaded = new State(content, "content", [...classes, ...builtInClasses()]).revive();
  } catch (error) {
    const refusal = error instanceof RangeError ? new InputError("it is nested too deeply.") : error;
    throw located(refusal, "The saved model cannot be loaded");
  }
  if (as === undefined || loaded instanceof as) return loaded as Loaded;
  const { kind } = file.content as { kind: string };
  throw new InputError(`The saved model is of the kind ${quote(kind)}, which is not the one asked for.`);
}
