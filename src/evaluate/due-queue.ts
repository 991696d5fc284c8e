interface Due {
  readonly due: number;
  /** Breaks ties: the earlier row goes first. */
  readonly order: number;
}

function before(a: Due, b: Due): boolean {
  return a.due < b.due || (a.due === b.due && a.order < b.order);
}

/** A binary heap that gives up its items in order of due time. */
export class DueQueue<Item extends Due> {
  readonly items: Item[] = [];

  push(item: Item): void {
    const { items } = this;
    let at = items.length;
    for (; at > 0 && before(item, items[(at - 1) >> 1]); at = (at - 1) >> 1) items[at] = items[(at - 1) >> 1];
    items[at] = item;
  }

  /** Takes out the first item, if it is due at or before `moment`. */
  take(moment: number): Item | undefined {
    const { items } = this;
    if (items.length === 0 || items[0].due > moment) return undefined;
    const first = items[0];
    const last = items.pop() as Item;
    if (items.length === 0) return first;
    let at = 0;
    for (let child = 1; child < items.length; child = 2 * at + 1) {
      if (child + 1 < items.length && before(items[child + 1], items[child])) child++;
      if (!before(items[child], last)) break;
      items[at] = items[child];
      at = child;
    }
    items[at] = last;
    return first;
  }
}
