/** Past so many names the cache starts anew, as keys may be IDs. */
const MOST_NAMES = 4096;
const LONGEST_NAME = 256;

let names = /* @__PURE__ */ new Map<string, Map<unknown, string>>();
let count = 0;

/**
 * The name of a nested field, such as "user.age", as the very string that it was for the last row. A string that has
 * just been joined must be copied and hashed before it can be looked up, which takes longer than learning it.
 */
export function pathOf(parent: string, separator: string, key: unknown): string {
  const known = names.get(parent)?.get(key);
  if (known?.[parent.length] === separator) return known;
  const path = parent + separator + String(key);
  if (path.length > LONGEST_NAME || typeof key === "object") return path;
  if (++count > MOST_NAMES) [names, count] = [new Map(), 1];
  names.set(parent, (names.get(parent) ?? new Map<unknown, string>()).set(key, path));
  return path;
}

/** The name of a record's field, or with a `parent` that of a nested one. */
export function fieldName(parent: string | undefined, key: unknown): string {
  return parent === undefined ? String(key) : pathOf(parent, ".", key);
}
