import { readdirSync, readSync, statSync } from "node:fs";
import { sep } from "node:path";
import { printable } from "../core/errors.js";
import { Folder, type Part, type Sliceable } from "../io/text/source.js";
import { FileSource } from "./file-source.js";
import { fileError, onFile } from "./files.js";
import { withOpen } from "./replace.js";

/** Their logs say which of the files still count, so reading all of them would bring back deleted rows. */
const LOGS: Readonly<Record<string, string>> = { _delta_log: "Delta Lake", ".hoodie": "Hudi" };

/** A file that is open only while it is read, since a folder may hold more than a process may have open. */
function sliceable(path: string, size: number, signal: AbortSignal | undefined): Sliceable {
  return {
    size,
    slice: (start, end) => ({
      arrayBuffer(): Promise<ArrayBuffer> {
        const source = new FileSource(path, size, signal);
        return source
          .slice(start, end)
          .arrayBuffer()
          .finally(() => source.destroy());
      },
    }),
  };
}

function isParquet(path: string): boolean {
  const start = Buffer.alloc(4);
  withOpen(path, "r", (descriptor) => readSync(descriptor, start));
  return start.toString() === "PAR1";
}

/** The Parquet files under a folder, with month=2 before month=10. Markers such as _SUCCESS are passed over. */
export function openFolder(root: string, signal?: AbortSignal): Folder {
  const parts: Part[] = [];
  const { compare } = new Intl.Collator("en", { numeric: true });
  const refusal = (reason: string): Error => fileError("read", root, `it is a folder, and ${reason}`);
  const visit = (within: string): void => {
    const names = readdirSync(root + sep + within).sort(compare);
    const log = names.find((name) => Object.hasOwn(LOGS, name));
    if (log !== undefined) throw refusal(`a table of ${LOGS[log]}, whose log is not read. Export it as plain Parquet`);
    for (const name of names.filter((each) => !/^(?:\.|_[^=]*$)/.test(each))) {
      const [path, whole] = [within + name, root + sep + within + name];
      const stats = statSync(whole);
      if (stats.isDirectory()) visit(`${path}/`);
      else if (stats.isFile() && isParquet(whole)) parts.push({ path, file: sliceable(whole, stats.size, signal) });
      else throw refusal(`${printable(path)} in it is not Parquet. Name a file, or a folder of Parquet files alone`);
    }
  };
  onFile("read", root, () => visit(""));
  if (parts.length === 0) throw refusal("holds no Parquet file");
  return new Folder(parts);
}
