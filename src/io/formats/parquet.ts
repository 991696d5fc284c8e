import { quote } from "../../core/errors.js";
import type { Binder } from "../cells/binder.js";
import { Missing } from "../cells/missing.js";
import { fold } from "../cells/spelling.js";
import type { Sample } from "../cells/survey.js";
import { completion, LONG_SAMPLE, SAMPLE } from "../infer/sampling.js";
import type { Notes } from "../notes.js";
import type { TableOptions } from "../options.js";
import { BadRow, ReadError } from "../problems.js";
import { columnNames } from "../schema.js";
import type { Digest } from "../text/digest.js";
import type { ByteSource, Chunks, Part, Sliceable } from "../text/source.js";
import { type Fields, Flattener, objectReader, readValue, sampleOf } from "./objects.js";
import { shortestFloat } from "./parquet-cells.js";
import { type Group, ParquetParts } from "./parquet-parts.js";
import { declaredTypes, type ParquetColumn } from "./parquet-types.js";
import type { Input, Surveyed } from "./records.js";

/** Parquet's index is at its end, so a stream has to be held whole. */
const LARGEST_STREAM = 2 ** 30;
/** The most values in a sample. */
const SAMPLED_VALUES = 2_000_000;

const NO_ROWS: Group = { size: 0, columns: [], values: [] };

async function gather(chunks: Chunks): Promise<Sliceable> {
  const parts: Blob[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > LARGEST_STREAM)
      throw new ReadError("too-large", "Parquet past 1 GiB cannot be read from a stream. Name the file.");
    parts.push(new Blob([chunk as BlobPart]));
  }
  return new Blob(parts);
}

/** The rows of a Parquet file, decoded a row group at a time. */
class ParquetRows {
  /** The number of the current row, from 1. */
  number = 0;
  private group: Group = NO_ROWS;
  private index = -1;
  /** Groups that were decoded for the sample. */
  private readonly ahead: Group[] = [];
  private readonly flattener: Flattener;

  constructor(
    private readonly groups: AsyncIterator<Group, undefined>,
    private readonly columns: readonly Pick<ParquetColumn, "name" | "nested">[],
    options: TableOptions,
  ) {
    this.flattener = new Flattener(options);
  }

  /** The first rows, passing over bad ones. */
  async sample(count: number): Promise<Sample> {
    const records: Fields[] = [];
    let values = 0;
    const wantsMore = (): boolean => records.length < count && values < SAMPLED_VALUES;
    for (let at = 0; wantsMore() && (at < this.ahead.length || (await this.decode())); at++) {
      for (let index = 0; index < this.ahead[at].size && wantsMore(); index++) {
        try {
          records.push(this.fields(this.ahead[at], index));
          values += records[records.length - 1].size;
        } catch (error) {
          if (!(error instanceof BadRow)) throw error;
          values += SAMPLED_VALUES / 10;
        }
      }
    }
    const flat = this.columns.filter(({ nested }) => !nested).map(({ name }): [string, string[]] => [name, []]);
    return new Map([...(records.length === 0 ? flat : []), ...sampleOf(records)]);
  }

  connect(binder: Binder): Input {
    const readObject = objectReader(binder);
    const simple = binder.kept.length === 0 && this.columns.every(({ nested }) => !nested);
    const fields = this.columns.map(({ name }) => binder.field(name));
    // Which columns are decoded depends on the options, and a run that resumes may be given others.
    const hashed = this.columns.flatMap(({ nested }, i) => (nested || fields[i] !== undefined ? i : []));
    const read = (): void => {
      const { group, index } = this;
      for (let i = 0; i < fields.length; i++) {
        const field = fields[i];
        if (field === undefined) continue;
        const column = group.columns[i];
        const values = group.values[i];
        if (values instanceof Float64Array) {
          const value = column.numbers === "float" ? shortestFloat(values[index]) : values[index];
          if (field.takes(value)) {
            field.put(value);
            continue;
          }
        }
        readValue(field, column.cell(values[index]) as string | number);
      }
    };
    return {
      line: () => this.number,
      advance: () => this.advance(),
      read: simple ? read : () => readObject(this.fields(this.group, this.index)),
      hash: (digest) => this.hash(digest, hashed),
      fill: () => this.fill(),
    };
  }

  private advance(): boolean {
    if (this.index + 1 >= this.group.size) return false;
    this.index++;
    this.number++;
    return true;
  }

  private async fill(): Promise<boolean> {
    this.group = NO_ROWS;
    if (this.ahead.length === 0 && !(await this.decode())) return false;
    this.group = this.ahead.shift() as Group;
    this.index = -1;
    return true;
  }

  private fields({ columns, values }: Group, index: number): Fields {
    const fields: Fields = new Map();
    for (const [i, { name, nested }] of this.columns.entries()) {
      const value = columns[i].cell(values[i][index]) ?? "";
      if (!nested || value !== "") this.flattener.add(fields, name, value);
    }
    return fields;
  }

  private hash(digest: Digest, columns: readonly number[]): void {
    for (const column of columns) {
      const value = this.group.columns[column].digested(this.group.values[column][this.index]);
      if (typeof value === "number") digest.addNumber(value);
      else if (typeof value !== "object") digest.addText(`${value}\n`);
      else digest.addText(JSON.stringify(value, (_, inner) => (typeof inner === "bigint" ? String(inner) : inner)));
    }
  }

  /** Decodes the next row group onto `ahead`. False if there is none. */
  private async decode(): Promise<boolean> {
    const { value: group } = await this.groups.next();
    if (group !== undefined) this.ahead.push(group);
    return group !== undefined;
  }
}

/** Reads the index and the types of a Parquet file or folder, and samples its first rows. */
export async function surveyParquet(
  source: ByteSource,
  content: Chunks | readonly Part[],
  given: TableOptions,
  notes: Notes,
): Promise<Surveyed> {
  const files = "next" in content ? [{ path: "", file: source.whole ?? (await gather(content)) }] : content;
  const parts = new ParquetParts(files, given.schema);
  await parts.survey();
  const target = given.schema?.target ?? given.target;
  const options = { ...given, target };
  const ignored = given.schema?.columns.filter(({ type }) => type === "ignored").map(({ name }) => name);
  const unread = new Set((ignored ?? given.drop)?.map(fold));
  for (const name of given.keep ?? []) unread.delete(fold(name));
  const isWanted = (name: string): boolean => !unread.has(fold(name));
  const described = parts.columns.map((column) => ({ ...column, nested: column.nested && isWanted(column.name) }));
  const known = given.schema && columnNames(given.schema);
  const columns = described.filter(({ name }) => {
    const wanted = [known, target, given.by, given.keep, given.categorical, given.numeric, given.drop]
      .flat()
      .includes(name);
    if (wanted || !/^__index_level_\d+__$/.test(name)) return true;
    notes.add("row-names", `Left out ${quote(name)}, which is the index that pandas wrote.`, name);
    return false;
  });
  const heading = columns.map(({ name }) => name);
  const rows = new ParquetRows(parts.groups(heading, isWanted), columns, options);
  const total = parts.rows;
  if (total === 0 && given.schema === undefined && target !== undefined)
    throw new ReadError("empty-input", "the input has no rows.");
  source.progress = () => rows.number / Math.max(1, total);
  const sample = await rows.sample(SAMPLE[0]);
  const complete = completion(sample, options);
  complete?.(await rows.sample(LONG_SAMPLE[0]));
  // The first rows all come from one partition, whose value says little about the column. Nor is it an ID.
  for (const [name, values] of parts.partitions)
    sample.set(
      name,
      [...values].flatMap((value) => [value, value]),
    );
  return {
    sample,
    closed: columns.every(({ nested }) => !nested),
    declared: declaredTypes(columns, sample, new Missing(options)),
    unit: "row",
    heading,
    target,
    connect: (binder) => rows.connect(binder),
  };
}
