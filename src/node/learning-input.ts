import { InputError } from "../core/errors.js";
import { type Note, phrase, setting } from "../core/phrase.js";
import type { TableOptions } from "../io/options.js";
import type { Bookmark } from "../table/bookmark.js";
import { type OpenedTable, openTableFile, type ReadOptions } from "./reading.js";
import { canReread, isSortedByClass } from "./target-survey.js";

export interface InputOptions {
  /**
   * Read the whole input, and learn it in a random order. What exceeds 64 MB waits in a temporary file.
   * Default: only for a file that is sorted by its class.
   */
  shuffle?: boolean;
  /** Which order. Default: 1. */
  seed?: number;
}

interface Context extends Pick<TableOptions, "schema" | "numbersOnly" | "track" | "onSkip"> {
  /** Where the run that is resumed had stopped. */
  readonly start?: Bookmark;
  readonly signal?: AbortSignal;
  /** Labels that come late are in order of time, whatever they look like. */
  readonly delay?: number;
}

function sortedNote(): Note {
  const remedy = phrase`If their order is that of time, use ${setting("shuffle", false)}.`;
  return {
    code: "shuffled",
    phrase: phrase`The rows are sorted by their class, so they are learned in a random order. ${remedy}`,
  };
}

/** The rows to learn, in the input's order or shuffled, and the seed if they are shuffled. */
export async function openInput(
  path: string,
  options: ReadOptions & InputOptions,
  context: Context = {},
): Promise<OpenedTable & { seed?: number }> {
  const { shuffle, seed: given, ...reading } = options;
  const { start, signal, delay, ...own } = context;
  const asked = (shuffle ?? start?.seed !== undefined) ? (given ?? start?.seed ?? 1) : undefined;
  if (start !== undefined && start.seed !== asked) throw otherOrder(start.seed, asked);
  const resume = start && { records: start.records, digest: start.digest };
  const place = asked === undefined ? { resume } : { track: own.track || resume !== undefined };
  const opened = await openTableFile(path, { ...reading, ...own, ...place }, signal);
  const { table } = opened;
  try {
    const mayShuffle = shuffle === undefined && start === undefined && !delay;
    const isSorted = mayShuffle && (await isSortedByClass(path, reading, table.schema, signal));
    const seed = isSorted ? 1 : asked;
    if (seed === undefined) return opened;
    const [{ shuffled }, { SpillFile }] = await Promise.all([import("../table/shuffle.js"), import("./spill.js")]);
    const mixed = await shuffled(table, {
      seed,
      resume,
      spill: new SpillFile(),
      reason: isSorted ? sortedNote() : undefined,
    });
    return { table: mixed, share: () => mixed.share, seed };
  } catch (error) {
    table.close();
    // The first rows of a sorted file do not show all its classes. Nothing is learned yet, so it can be read anew.
    const isMulticlass = error instanceof InputError && error.code === "third-class" && namesOnlyMulticlass(error);
    const isOpen = reading.task === undefined && reading.positive === undefined && own.schema === undefined;
    if (!isMulticlass || !isOpen || !canReread(path)) throw error;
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
        ? phrase`The run to resume was shuffled. Leave out ${setting("shuffle", false)}.`
        : phrase`The run to resume was shuffled with another seed. Pass ${setting("seed", saved)}.`;
  return new InputError(message, { code: "cannot-resume" });
}
