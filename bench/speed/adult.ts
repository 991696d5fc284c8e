import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

/** The lines of the census table, header first, with its categories and missing values. It has no quoted cells. */
export function adultLines(data: string): string[] {
  const text = gunzipSync(readFileSync(join(data, "raw/adult.csv.gz"))).toString();
  return text.trimEnd().split(/\r?\n/);
}
