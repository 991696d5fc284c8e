import { type AsyncBuffer, type FileMetaData, parquetMetadataAsync, parquetSchema } from "hyparquet";
import { quote } from "../../core/errors.js";
import type { Binder } from "../cells/binder.js";
import { fold } from "../cells/spelling.js";
import type { Sample } from "../cells/survey.js";
import { completion, LONG_SAMPLE, SAMPLE } from "../infer/sampling.js";
import type { Notes } from "../notes.js";
import type { TableOptions } from "../options.js";
import { BadRow, ReadError } from "../problems.js";
import type { Digest } from "../text/digest.js";
import type { ByteSource, Chunks, Sliceable } from "../text/source.js";
import { type Fields, Flattener, objectReader, readValue, sampleOf } from "./objects.js";
import { decodeGroup, decoding, type Group } from "./parquet-groups.js";
import { declaredTypes, describeColumn, type ParquetColumn } from "./parquet-types.js";
import type { Input, Surveyed } from "./records.js";

/** Parquet's index is at its end, so a stream has to be held whole. */
const LARGEST_STREAM = 2 ** 30;
/** The most values in a sample. */
const SAMPLED_VALUES = 2_000_000;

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
  private group: Group = { size: 0, values: [] };
  private index = -1;
  private nextGroup = 0;
  /** Groups that were decoded for the sample. */
  private readonly ahead: Group[] = [];
  private readonly flattener: Flattener;

  constructor(
    private readonly file: AsyncBuffer,
    private readonly metadata: FileMetaData,
    private readonly columns: readonly ParquetColumn[],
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
      const { group, index, columns } = this;
      for (let i = 0; i < fields.length; i++) {
        const field = fields[i];
        const values = group.values[i];
        if (field === undefined) continue;
        if (values instanceof Float64Array && field.takes(values[index])) field.put(values[index]);
        else readValue(field, columns[i].cell(values[index]));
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
    this.group = { size: 0, values: [] };
    if (this.ahead.length === 0 && !(await this.decode())) return false;
    this.group = this.ahead.shift() as Group;
    this.index = -1;
    return true;
  }

  private fields({ values }: Group, index: number): Fields {
    const fields: Fields = new Map();
    for (const [i, { name, nested, cell }] of this.columns.entries()) {
      const value = values[i][index];
      if (!nested) this.flattener.add(fields, name, cell(value));
      else if (value !== null && value !== undefined) this.flattener.add(fields, name, value);
    }
    return fields;
  }

  private hash(digest: Digest, columns: readonly number[]): void {
    for (const column of columns) {
      const value = this.group.values[column][this.index];
      if (typeof value === "number") digest.addNumber(value);
      else if (typeof value !== "object") digest.addText(`${value}\n`);
      else digest.addText(JSON.stringify(value, (_, inner) => (typeof inner === "bigint" ? String(inner) : inner)));
    }
  }

  /** Decodes the next row group onto `ahead`. False if there is none. */
  private async decode(): Promise<boolean> {
    const { file, metadata, columns } = this;
    const group = metadata.row_groups[this.nextGroup++];
    if (group === undefined) return false;
    this.ahead.push(await decodeGroup(file, { ...metadata, row_groups: [group], num_rows: group.num_rows }, columns));
    return true;
  }
}

/** Reads a Parquet file's index and types, and samples its first rows. */
export async function surveyParquet(
  source: ByteSource,
  chunks: Chunks,
  given: TableOptions,
  notes: Notes,
): Promise<Surveyed> {
  const whole = source.whole ?? (await gather(chunks));
  const file = {
    byteLength: whole.size,
    slice: (start: number, end?: number) => whole.slice(start, end).arrayBuffer(),
  };
  const metadata = await decoding(parquetMetadataAsync(file, { geoparquet: false }));
  const { children } = parquetSchema(metadata);
  const target = given.schema?.target ?? given.target;
  const options = { ...given, target };
  const ignored = given.schema?.columns.filter(({ type }) => type === "ignored").map(({ name }) => name);
  const unread = new Set((ignored ?? given.drop)?.map(fold));
  for (const name of given.keep ?? []) unread.delete(fold(name));
  const described = children.map((child) => describeColumn(child, !unread.has(fold(child.element.name))));
  const columns = described.filter(({ name }) => {
    const wanted = [target, given.by, given.keep, given.categorical, given.numeric, given.drop].flat().includes(name);
    if (wanted || !/^__index_level_\d+__$/.test(name)) return true;
    notes.add("row-names", `Left out ${quote(name)}, which is the index that pandas wrote.`, name);
    return false;
  });
  const rows = new ParquetRows(file, metadata, columns, options);
  const total = Number(metadata.num_rows);
  if (total === 0 && given.schema === undefined && target !== undefined)
    throw new ReadError("empty-input", "the input has no rows.");
  source.progress = () => rows.number / Math.max(1, total);
  const sample = await rows.sample(SAMPLE[0]);
  const complete = completion(sample, options);
  complete?.(await rows.sample(LONG_SAMPLE[0]));
  return {
    sample,
    closed: columns.every(({ nested }) => !nested),
    declared: declaredTypes(children, sample.keys()),
    unit: "row",
    heading: columns.map(({ name }) => name),
    target,
    connect: (binder) => rows.connect(binder),
  };
}
