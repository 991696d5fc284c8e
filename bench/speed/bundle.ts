import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

/** A program as a browser would get it, with the library and its WebAssembly, but not the data sets. */
export function bundle(entry: string): { code: string; gzipped: number } {
  const [{ text }] = buildSync({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    format: "esm",
    external: ["online-newton/datasets"],
    write: false,
  }).outputFiles;
  return { code: text, gzipped: gzipSync(text).length };
}
