import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

/** What record.ts wrote under this name, for a release of this format. */
// biome-ignore lint/suspicious/noExplicitAny: each kind of sample has its own fields
export function sample(format: number, name: string): any {
  return JSON.parse(gunzipSync(readFileSync(new URL(`v${format}/${name}.json.gz`, import.meta.url))).toString());
}
