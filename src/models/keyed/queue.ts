export interface Queued {
  readonly id: string;
  /** Rises from the oldest item to the newest. */
  readonly order: number;
}

/** Items in order of arrival, found by ID. */
export interface Queue<Item extends Queued> {
  readonly size: number;
  readonly oldest: Item | undefined;
  /** The `order` to give the next item. */
  readonly nextOrder: number;
  get(id: string): Item | undefined;
  /** Adds an item whose ID is not here yet. */
  push(item: Item): void;
  /** Puts an item in the place of the one with its ID. */
  replace(item: Item): void;
  /** Removes an item that is here. */
  delete(id: string): void;
}

interface Link<Item> {
  item: Item;
  older: Link<Item> | undefined;
  newer: Link<Item> | undefined;
}

/** A queue in memory. A Map alone would step over every deleted entry to reach its first. */
export class LinkedQueue<Item extends Queued> implements Queue<Item> {
  private readonly links: Map<string, Link<Item>> = new Map();
  private first: Link<Item> | undefined = undefined;
  private last: Link<Item> | undefined = undefined;

  get size(): number {
    return this.links.size;
  }

  get oldest(): Item | undefined {
    return this.first?.item;
  }

  get nextOrder(): number {
    return (this.last?.item.order ?? -1) + 1;
  }

  get(id: string): Item | undefined {
    return this.links.get(id)?.item;
  }

  push(item: Item): void {
    const link: Link<Item> = { item, older: this.last, newer: undefined };
    if (this.last) this.last.newer = link;
    else this.first = link;
    this.last = link;
    this.links.set(item.id, link);
  }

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
