import * as library from "online-newton";

/** The names of the exported classes that extend `base` and have a saved kind, which abstract ones lack. */
export function exportedKinds(base: abstract new (...options: never[]) => unknown): string[] {
  const concrete = Object.entries(library).filter(([, value]) => value.prototype instanceof base && "kind" in value);
  return concrete.map(([name]) => name).sort();
}
