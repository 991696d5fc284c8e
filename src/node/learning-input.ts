import { statSync } from "node:fs";
import { InputError } from "../core/errors.js";
import { phrase, setting } from "../core/phrase.js";
import type { TableOptions } from "../io/options.js";
import type { Bookmark } from "../table/bookmark.js";
import { STANDARD } from "./files.js";
import { type OpenedTable, openTableFile, type ReadOptions } from "./reading.js";

export interface InputOptions {
  /** Read the whole input, and learn it in a random order. What exceeds 64 MB waits in a temporary file. */
  shuffle?: boolean;
  /** Which order. Default: 1. */
  seed?: number;
}

interface Context extends Pick<TableOptions, "schema" | "numbersOnly" | "track" | "onSkip"> {
  /** Where the run that is resumed had stopped. */
  readonly start?: Bookmark;
  readonly signal?: AbortSignal;
}

/** The rows to learn, in the input's order or shuffled, and the seed if they are shuffled. */
export async function openInput(
  path: string,
  options: ReadOptions & InputOptions,
  context: Context = {},
): Promise<OpenedTable & { seed?: number }> {
  const { shuffle, seed: given, ...reading } = options;
  const { start, signal, ...own } = context;
  const seed = shuffle ? (given ?? start?.seed ?? 1) : undefined;
  if (start !== undefined && start.seed !== seed) throw otherOrder(start.seed, seed);
  const resume = start && { records: start.records, digest: start.digest };
  if (seed === undefined) return openTableFile(path, { ...reading, ...own, resume }, signal);

  const [{ shuffled }, { SpillFile }] = await Promise.all([import("../table/shuffle.js"), import("./spill.js")]);
  const track = own.track || resume !== undefined;
  const { table } = await openTableFile(path, { ...reading, ...own, track }, signal);
  try {
    const mixed = await shuffled(table, { seed, resume, spill: new SpillFile() });
    return { table: mixed, share: () => mixed.share, seed };
  } catch (error) {
    // The first rows of a sorted file do not show all its classes. Nothing is learned yet, so it can be read anew.
    const isMulticlass = error instanceof InputError && error.code === "third-class" && namesOnlyMulticlass(error);
    const isOpen = reading.task === undefined && reading.positive === undefined && own.schema === undefined;
    if (!isMulticlass || !isOpen || path === STANDARD || !statSync(path).isFile()) throw error;
    return openInput(path, { ...options, task: "multiclass" }, context);
  }
}

function namesOnlyMulticlass({ settings }: InputError): boolean {
  return settings.every(({ option, value }) => option !== "task" || value === "multiclass");
}

function otherOrder(saved: number | undefined, given: number | undefined): InputError {
  const message =
    saved === undefined
      ? phrase`The run to resume was not shuffled. Leave out ${setting("shuffle")}.`
      : given === undefined
        ? phrase`The run to resume was shuffled. Pass ${setting("shuffle")}.`
        : phrase`The run to resume was shuffled with another seed. Pass ${setting("seed", saved)}.`;
  return new InputError(message, { code: "cannot-resume" });
}
