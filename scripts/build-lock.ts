import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { buildSync } from "esbuild";

/** Inlines the lock's thread, with proper-lockfile and the licences of all that it brings, in a module. */
export function buildLock(): void {
  const { outputFiles, metafile } = buildSync({
    entryPoints: ["src/node/lock-thread.ts"],
    bundle: true,
    minify: true,
    platform: "node",
    metafile: true,
    write: false,
  });
  const packages = new Set(Object.keys(metafile.inputs).flatMap((file) => /^.*node_modules\/[^/]+/.exec(file) ?? []));
  const notices = [...packages].map((folder) => {
    const name = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    return `/*! Includes ${basename(folder)}\n\n${readFileSync(`${folder}/${name}`, "utf8")}*/\n`;
  });
  const program = JSON.stringify(notices.join("") + outputFiles[0].text);
  writeFileSync("src/node/lock-thread.generated.ts", `export const LOCK_THREAD: string = ${program};\n`);
}
