import crc from "crc-32";
import type { AsyncBuffer, ColumnMetaData } from "hyparquet";
import { deserializeTCompactProtocol } from "hyparquet/src/thrift.js";

/** Whether each page of a column chunk matches its CRC-32. A writer gives one to all pages or to none. */
function isSound(view: DataView): boolean {
  const reader = { view, offset: 0 };
  while (reader.offset < view.byteLength - 1) {
    // The fields are numbered as in the format's PageHeader.
    const { field_3: size, field_4: checksum } = deserializeTCompactProtocol(reader);
    if (checksum === undefined) return true;
    if (crc.buf(new Uint8Array(view.buffer, view.byteOffset + reader.offset, size)) !== checksum) return false;
    reader.offset += size;
  }
  return true;
}

/** The same file, which checks the pages of these column chunks as they are fetched. hyparquet does not. */
export function checkingPages(file: AsyncBuffer, chunks: readonly ColumnMetaData[]): AsyncBuffer {
  return {
    byteLength: file.byteLength,
    async slice(start: number, end?: number): Promise<ArrayBuffer> {
      const buffer = await file.slice(start, end);
      for (const chunk of chunks) {
        const from = Number(chunk.dictionary_page_offset || chunk.data_page_offset) - start;
        const size = Number(chunk.total_compressed_size);
        if (from < 0 || from + size > buffer.byteLength || isSound(new DataView(buffer, from, size))) continue;
        throw new Error(`wrong checksum in ${chunk.path_in_schema.join(".")}`);
      }
      return buffer;
    },
  };
}
