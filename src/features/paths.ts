/** Past so many names the cache starts anew, as keys may be IDs. */
const MOST_NAMES = 4096;
const LONGEST_NAME = 256;

interface Path {
  readonly parent: string;
  readonly separator: string;
  readonly key: unknown;
  readonly name: string;
  /** The one that was last asked for after this one. Rows are alike, so it spares most look-ups. */
  next: Path | undefined;
}

let paths = /* @__PURE__ */ new Map<string, Map<unknown, Path>>();
let count = 0;
let last: Path | undefined;

/**
 * The name of a nested field, such as "user.age", as the very string that it was for the last row. A string that has
 * just been joined must be copied and hashed before it can be looked up, which takes longer than learning it.
 */
export function pathOf(parent: string, separator: string, key: unknown): string {
  let path = last?.next;
  if (path === undefined || path.key !== key || path.parent !== parent) path = paths.get(parent)?.get(key);
  if (path?.separator !== separator) {
    const name = parent + separator + String(key);
    if (name.length > LONGEST_NAME || typeof key === "object") return name;
    if (++count > MOST_NAMES) [paths, count, last] = [new Map(), 1, undefined];
    path = { parent, separator, key, name, next: undefined };
    paths.set(parent, (paths.get(parent) ?? new Map<unknown, Path>()).set(key, path));
  }
  if (last) last.next = path;
  last = path;
  return path.name;
}

/** The name of a record's field, or with a `parent` that of a nested one. */
export function fieldName(parent: string | undefined, key: unknown): string {
  return parent !== undefined ? pathOf(parent, ".", key) : typeof key === "string" ? key : String(key);
}
