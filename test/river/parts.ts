import { readFileSync } from "node:fs";
import * as library from "online-newton";

/** A file that scripts/record-river.ts wrote. */
export function recorded(name: string) {
  return JSON.parse(readFileSync(new URL(`recorded/${name}.json`, import.meta.url), "utf8"));
}

/** The object that `[class, options]` stands for. */
export function build(part) {
  if (!Array.isArray(part)) return part;
  const [name, options] = part;
  const Class = Reflect.get(library, name);
  return new Class(Object.fromEntries(Object.entries(options).map(([key, value]) => [key, build(value)])));
}

/** A part as it is written in a test's title. */
export function spell(part): string {
  if (!Array.isArray(part)) return String(part);
  const options = Object.entries(part[1]).map(([key, value]) => `${key}: ${spell(value)}`);
  return `${part[0]}(${options.join(", ")})`;
}
