interface Link<Item> {
  item: Item;
  older: Link<Item> | undefined;
  newer: Link<Item> | undefined;
}

/** Items in order of arrival, found by ID. A Map alone would step over every deleted entry to reach its first. */
export class Queue<Item extends { readonly id: string }> {
  private readonly links: Map<string, Link<Item>> = new Map();
  private first: Link<Item> | undefined = undefined;
  private last: Link<Item> | undefined = undefined;

  get size(): number {
    return this.links.size;
  }

  get oldest(): Item | undefined {
    return this.first?.item;
  }

  get newest(): Item | undefined {
    return this.last?.item;
  }

  get(id: string): Item | undefined {
    return this.links.get(id)?.item;
  }

  /** Adds an item whose ID is not here yet. */
  push(item: Item): void {
    const link: Link<Item> = { item, older: this.last, newer: undefined };
    if (this.last) this.last.newer = link;
    else this.first = link;
    this.last = link;
    this.links.set(item.id, link);
  }

  /** Puts an item in the place of the one with its ID. */
  replace(item: Item): void {
    (this.links.get(item.id) as Link<Item>).item = item;
  }

  delete(id: string): void {
    const link = this.links.get(id);
    if (link === undefined) return;
    if (link.older) link.older.newer = link.newer;
    else this.first = link.newer;
    if (link.newer) link.newer.older = link.older;
    else this.last = link.older;
    this.links.delete(id);
  }

  items(): Item[] {
    return Array.from(this.links.values(), (link) => link.item);
  }
}
