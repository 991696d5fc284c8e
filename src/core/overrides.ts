/**
 * Whether a subclass has replaced any of `methods` since the class that wrote `shortcut`. The library's classes have
 * shortcuts that do the work of several documented methods at once, and they would pass over such a replacement.
 */
export function overridesSince(instance: object, shortcut: string, methods: readonly string[]): boolean {
  for (let owner = Object.getPrototypeOf(instance); owner !== null; owner = Object.getPrototypeOf(owner)) {
    if (Object.hasOwn(owner, shortcut)) return false;
    for (const method of methods) if (Object.hasOwn(owner, method)) return true;
  }
  return false;
}
