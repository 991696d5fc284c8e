/** Reads a log of choices from a file. Judging it is `PolicyLog`'s job, so a log may as well come from elsewhere. */
import { createReadStream } from "node:fs";
import { blob } from "node:stream/consumers";
import { InputError, quote } from "../core/errors.js";
import { phrase, setting } from "../core/phrase.js";
import { plainNumber } from "../io/cells/numbers.js";
import { fold, nameFinder } from "../io/cells/spelling.js";
import { openTable } from "../io/open.js";
import type { Source, TableOptions } from "../io/options.js";
import { absentColumn, BadRow, locate, locateRow, ReadError, use } from "../io/problems.js";
import type { Table } from "../io/table.js";
import { LineSource } from "../io/text/line-source.js";
import { ByteSource, inUtf8 } from "../io/text/source.js";
import { type LogLine, PolicyLog } from "../models/off-policy/index.js";
import { FileSource } from "./file-source.js";
import { inputSize, isFolder, STANDARD } from "./files.js";
import { MemoryGuard } from "./memory.js";
import { openTableFile, type ReadOptions } from "./reading.js";

export interface LogOptions extends ReadOptions {
  /** The columns that hold these. Default: one with a usual name. */
  action?: string;
  probability?: string;
  reward?: string;
  /** The reward of a row that has none. */
  defaultReward?: number;
  /** The columns that were known before the action was chosen. */
  context?: readonly string[];
  level?: number;
  range?: readonly [number, number];
}

/** A log that has been read, from wherever. */
export interface ReadLog {
  readonly log: PolicyLog;
  /** The bad rows that were passed over. */
  readonly skipped: Table["skipped"];
  /** Columns that the reward model was not given, since they may have followed from the action. */
  readonly unused: readonly string[];
}

/** The names by which a column is found, without their spaces and underscores. */
const USUAL_NAMES = {
  action: ["action", "action.id", "actionid", "chosenaction", "arm", "itemid", "treatment", "variant"],
  probability: ["probability", "prob", "actionprobability", "actionprob", "propensity", "propensityscore", "pscore"],
  reward: ["reward", "click", "clicked", "converted", "conversion"],
};
/** A column under one of these is of the context by its very name. */
const CONTEXT_PREFIX = /^(?:x|context)\./i;
const ANSWERS: ReadonlyMap<string, boolean> = new Map(
  Object.entries({ yes: true, no: false, true: true, false: false }),
);
const KEPT_ERRORS = 5;

/** What a text stands for, if it is a numeral, as database drivers write decimals, or a yes or a no. */
function meant(value: unknown): unknown {
  if (typeof value !== "string") return value;
  return Number.isNaN(plainNumber(value)) ? (ANSWERS.get(fold(value)) ?? value) : plainNumber(value);
}

function rewardOf(value: unknown, field: string, { defaultReward }: LogOptions): unknown {
  const reward = meant(value) ?? defaultReward;
  if (reward !== undefined) return reward;
  throw new BadRow("no-reward", "the reward is missing", ["Fill it in", use("defaultReward", 0)], field);
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The lines that are not blank, with their numbers. */
async function* textLines(from: Source, encoding: string | undefined): AsyncGenerator<[text: string, line: number]> {
  const bytes = new ByteSource(from);
  try {
    const source = new LineSource(inUtf8((await bytes.open())[1], encoding));
    const { lines } = source;
    while (!lines.complete) {
      await source.fill();
      while (lines.advance()) if (/\S/.test(lines.current())) yield [lines.current(), lines.number];
    }
  } finally {
    bytes.release();
  }
}

/** Whether the input is a bandit's own log. What cannot be read as text is left to the reader of tables to name. */
async function holdsChoices(source: Source, { format = "jsonl", encoding }: LogOptions): Promise<boolean> {
  const lines = textLines(source, encoding);
  const { value } = await lines.next().catch(() => ({ value: undefined }));
  await lines.return(undefined);
  const first = value && parsed(value[0]);
  return (
    format === "jsonl" && isRecord(first) && "action" in first && (isRecord(first.x) || Array.isArray(first.actions))
  );
}

/** Choices are taken as JSON has them. A table's rules would turn their lists and numerals into something else. */
async function readChoices(source: Source, file: string, options: LogOptions): Promise<ReadLog> {
  const { action = "action", probability = "probability", reward = "reward" } = options;
  const { level, range, context, text, categorical, encoding, onError } = options;
  const log = new PolicyLog({ level, range, context, text, categorical });
  const skipped = { count: 0, messages: [], errors: [] as InputError[] };
  const memory = new MemoryGuard();
  for await (const [json, line] of textLines(source, encoding)) {
    try {
      const record = parsed(json);
      if (!isRecord(record)) throw new BadRow("not-json", `${quote(json)} is not a JSON object`, ["Mend the line"]);
      const fields = { action: record[action], probability: meant(record[probability]) };
      log.add({ ...record, ...fields, reward: rewardOf(record[reward], reward, options) } as LogLine);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const located = locateRow(error, { file, line }, onError === "skip");
      if (onError !== "skip") throw located;
      if (skipped.count++ < KEPT_ERRORS) skipped.errors.push(located);
    }
    if (line % 1000 === 0) memory.check();
  }
  return { log, skipped: { ...skipped, messages: skipped.errors.map(({ message }) => message) }, unused: [] };
}

function columnFor(option: keyof typeof USUAL_NAMES, names: readonly string[], given: string | undefined): string {
  if (given !== undefined) return namedColumn(option, names, given);
  const bare = (name: string): string => fold(name).replace(/[\s_-]/g, "");
  const usual = names.filter((name) => USUAL_NAMES[option].includes(bare(name)));
  const found = usual.find((name) => bare(name) === option) ?? (usual.length === 1 ? usual[0] : undefined);
  if (found !== undefined) return found;
  throw absentColumn(phrase`name the column of each row's ${option} with ${setting(option)}`, names);
}

function namedColumn(option: string, names: readonly string[], given: string): string {
  const found = nameFinder(names)(given);
  if (found !== undefined) return found;
  throw absentColumn(phrase`${setting(option)} ${quote(given)} is not a column`, names);
}

/** A cell that lists actions: as JSON, or with bars, semicolons or commas between them. */
function offeredIn(cell: string): unknown {
  if (cell === "") return undefined;
  return cell.startsWith("[") ? (parsed(cell) ?? cell) : cell.split(/[|;,]/).map((id) => id.trim());
}

/**
 * Another system's log may hold what followed from the action, such as the revenue of a sale. A reward model that saw
 * it would find all actions alike, so it gets only the columns that are said to be of the context.
 */
async function readTable(open: (reading: TableOptions) => Promise<Table>, options: LogOptions): Promise<ReadLog> {
  const { action, probability, reward, defaultReward: _, context, level, range, ...reading } = options;
  const survey = await open(reading);
  survey.close();
  const { columns } = survey.schema;
  const names = columns.map((column) => column.name);
  const roles = [
    columnFor("action", names, action),
    columnFor("probability", names, probability),
    columnFor("reward", names, reward),
  ];
  const [actionColumn, probabilityColumn, rewardColumn] = roles;
  const keep = [actionColumn, ...names.filter((column) => fold(column) === "actions" && !roles.includes(column))];
  const others = names.filter((column) => !roles.includes(column) && !keep.includes(column));
  const known = context?.map((given) => namedColumn("context", others, given));
  const used = known ?? others.filter((column) => CONTEXT_PREFIX.test(column));
  // A column of rewards that starts with words holds yes and no. Any other must hold numbers.
  const isWords = ["category", "boolean"].includes(columns[names.indexOf(rewardColumn)].type);
  const numeric = [...(reading.numeric ?? []), probabilityColumn, ...(isWords ? [] : [rewardColumn])];

  const plain = (column: string): string => column.replace(CONTEXT_PREFIX, "");
  const text = columns.filter(({ type }) => type === "text").map((column) => plain(column.name));
  const log = new PolicyLog({ level, range, text, context: used.map(plain) });
  const table = await open({ ...reading, numeric, keep });
  const memory = new MemoryGuard();
  for await (const batch of table.batches()) {
    while (batch.next()) {
      const row = new Map(batch.row.entries());
      const [id, offered = ""] = batch.kept.map((cell) => cell.normalize());
      try {
        if (id === "") throw new BadRow("no-action", "the action is missing", ["Fill it in"], actionColumn);
        const chance = row.get(probabilityColumn);
        if (typeof chance !== "number") {
          throw new BadRow("no-probability", "the probability is missing", ["Fill it in"], probabilityColumn);
        }
        log.add({
          x: new Map([...row].filter(([key]) => !roles.includes(key)).map(([key, value]) => [plain(key), value])),
          action: id,
          actions: offeredIn(offered),
          probability: chance,
          reward: rewardOf(row.get(rewardColumn), rewardColumn, options),
        } as LogLine);
      } catch (error) {
        batch.reject(error);
      }
    }
    memory.check();
  }
  return { log, skipped: table.skipped, unused: known ? [] : others.filter((column) => !used.includes(column)) };
}

/** Reads a bandit's own log, or any table with an action, a probability and a reward. "-" is standard input. */
export async function readLogFile(path: string, options: LogOptions): Promise<ReadLog> {
  if (isFolder(path)) return readTable(async (reading) => (await openTableFile(path, reading)).table, options);
  const size = inputSize(path);
  const file = path === STANDARD ? "standard input" : path;
  // The start is read more than once, and a pipe can be read only once.
  const isFile = path !== STANDARD && size !== undefined;
  const piped = isFile ? undefined : ((await blob(path === STANDARD ? process.stdin : createReadStream(path))) as Blob);
  const open = (): Source => piped ?? new FileSource(path, size ?? 0);
  try {
    const isOwn = await holdsChoices(open(), options);
    if (isOwn) return await readChoices(open(), file, options);
    return await readTable((reading) => openTable(open(), { ...reading, name: file }), options);
  } catch (error) {
    throw error instanceof ReadError ? locate(error, { file }) : error;
  }
}
