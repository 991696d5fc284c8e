/** The files that make up one Parquet table: a single one, or those of a folder as Spark, Arrow and DuckDB write it. */

import { type AsyncBuffer, type FileMetaData, parquetMetadataAsync, parquetSchema } from "hyparquet";
import { printable, quote } from "../../core/errors.js";
import { ReadError } from "../problems.js";
import type { Schema } from "../schema.js";
import type { Part } from "../text/source.js";
import { decodeGroup, decoding, exactSchema } from "./parquet-groups.js";
import { pandasColumns } from "./parquet-pandas.js";
import { columnName, describeColumn, type ParquetColumn } from "./parquet-types.js";

/** Some rows. Each of the table's columns has its stored values, and the description that their file gives it. */
export interface Group {
  readonly size: number;
  readonly columns: readonly ParquetColumn[];
  readonly values: readonly ArrayLike<unknown>[];
}

/** A column that has one cell in all of a file's rows. */
function constantColumn(name: string, cell: string): ParquetColumn {
  const same = (): string => cell;
  return {
    name,
    stored: name,
    nested: false,
    numbers: undefined,
    cell: same,
    digested: same,
    declare: () => undefined,
  };
}

function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The columns that a file has from its folders, such as "year=2024/". */
function partitionsOf({ path }: Part): ParquetColumn[] {
  return [...path.matchAll(/([^/=]+)=([^/]*)\//g)].map(([, name, value]) =>
    constantColumn(columnName(unescaped(name)), value === "__HIVE_DEFAULT_PARTITION__" ? "" : unescaped(value).trim()),
  );
}

/** Names the file of a folder in which `action` meets a fault. */
async function within<Result>({ path }: Part, action: Promise<Result>): Promise<Result> {
  try {
    return await action;
  } catch (error) {
    if (path === "" || !(error instanceof ReadError)) throw error;
    throw new ReadError(error.code, [`in ${printable(path)}, `, ...error.phrase], error.place);
  }
}

export class ParquetParts {
  /** Every column of any file, as the first file to have it describes it. A file that lacks one has nulls there. */
  readonly columns: ParquetColumn[] = [];
  /** The values that the folders' names give, by column. */
  readonly partitions: Map<string, Set<string>> = new Map();
  rows = 0;
  /** Only one file's index is held at a time. */
  private opened: { part: Part; metadata: FileMetaData; stored: ParquetColumn[] } | undefined;

  constructor(
    private readonly parts: readonly Part[],
    private readonly saved: Schema | undefined,
  ) {}

  /** Reads the index of every file. */
  async survey(): Promise<void> {
    const known = new Map<string, ParquetColumn>();
    for (const part of this.parts) {
      const { metadata, stored } = await this.open(part);
      const partitions = partitionsOf(part).filter(({ name }) => !stored.some((column) => column.name === name));
      this.rows += Number(metadata.num_rows);
      const names = new Set<string>();
      for (const column of [...stored, ...partitions]) {
        const { name } = column;
        if (names.has(name))
          throw new ReadError("repeated-column", `two columns are named ${quote(name)}. Rename one.`);
        names.add(name);
        if (!known.has(name) || (column.nested && !known.get(name)?.nested)) known.set(name, column);
      }
      for (const { name, cell } of partitions) {
        this.partitions.set(name, (this.partitions.get(name) ?? new Set<string>()).add(String(cell(null))));
      }
    }
    for (const column of known.values()) this.columns.push(column);
  }

  /** The row groups of all the files, with the columns of these names. Those that are not `wanted` are not decoded. */
  async *groups(names: readonly string[], isWanted: (name: string) => boolean): AsyncGenerator<Group, undefined> {
    for (const part of this.parts) {
      const { metadata, stored } = await this.open(part);
      const own = new Map([...partitionsOf(part), ...stored].map((column) => [column.name, column]));
      const columns = names.map((name) => (isWanted(name) && own.get(name)) || constantColumn(name, ""));
      const isRead = new Set(columns);
      const wanted = stored.filter((column) => isRead.has(column));
      const schema = exactSchema(metadata);
      for (const group of metadata.row_groups) {
        const one = { ...metadata, schema, row_groups: [group], num_rows: group.num_rows };
        const decoded = await within(part, decodeGroup(bufferOf(part), one, wanted));
        yield { size: Number(group.num_rows), columns, values: columns.map((column) => decoded.get(column) ?? []) };
        decoded.clear();
      }
    }
  }

  private async open(part: Part): Promise<{ metadata: FileMetaData; stored: ParquetColumn[] }> {
    if (this.opened?.part === part) return this.opened;
    const metadata = await within(part, decoding(parquetMetadataAsync(bufferOf(part), { geoparquet: false })));
    const pandas = pandasColumns(metadata);
    // A saved model that has a column of periods as numbers has learned their stored counts.
    for (const { name, type } of this.saved?.columns ?? []) if (type === "number") pandas.delete(name);
    const stored = parquetSchema(metadata).children.map((node) => describeColumn(node, pandas.get(node.element.name)));
    this.opened = { part, metadata, stored };
    return this.opened;
  }
}

function bufferOf({ file }: Part): AsyncBuffer {
  return { byteLength: file.size, slice: (start, end) => file.slice(start, end).arrayBuffer() };
}
