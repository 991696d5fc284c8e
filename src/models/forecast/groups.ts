/** The items of each key, in their order. Those without a key are left out. Node 20 has no `Map.groupBy`. */
export function groups<Item, Key>(
  items: readonly Item[],
  keyOf: (item: Item, i: number) => Key | undefined,
): Map<Key, Item[]> {
  const byKey = new Map<Key, Item[]>();
  for (const [i, item] of items.entries()) {
    const key = keyOf(item, i);
    if (key !== undefined) byKey.get(key)?.push(item) ?? byKey.set(key, [item]);
  }
  return byKey;
}
