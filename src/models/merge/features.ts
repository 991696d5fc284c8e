/** Gives a merged model the features of all its sources, with one scale for each. */
import type { Column, DenseFeatures } from "../../features/dense.js";
import { type Encoder, FIELD_CATEGORIES } from "../../features/encoder.js";
import { CATEGORY, featureKey, featureName, NUMBER } from "../../features/names.js";
import { columnKey, type Source } from "./source.js";

/** The key that a number or a category has in a tail. */
export function tailKey({ field, category }: Column): number {
  return featureKey(category === undefined ? NUMBER : CATEGORY, field, category ?? "");
}

/** The base's columns come first, as the next round needs them, and then those that most sources have. */
export function mergeDense(dense: DenseFeatures, base: Source, sources: readonly Source[]): void {
  const holders = new Map<string, { column: Column; sources: Source[] }>();
  for (const source of sources) {
    for (const column of source.encoder.dense.columns) {
      const held = holders.get(columnKey(column)) ?? { column, sources: [] };
      holders.set(columnKey(column), held);
      held.sources.push(source);
    }
  }
  const add = (column: Column): void => {
    const key = columnKey(column);
    const held = holders.get(key);
    if (held === undefined || dense.room === 0) return;
    holders.delete(key);
    if (column.category === undefined && column.lacks === undefined) dense.addNumbers([column.field]);
    else dense.addFlag(column, 0);
    const slots = held.sources.map(({ encoder, slots }) => [encoder.dense.scales, slots.get(key) as number] as const);
    const inherited = base.slots.get(key);
    dense.scales.pool(dense.size - 1, slots, inherited ? base.encoder.dense.scales.count(inherited) : 0);
  };
  for (const column of base.encoder.dense.columns) add(column);
  for (const { column } of [...holders.values()].sort((a, b) => b.sources.length - a.sources.length)) {
    const { field, category, lacks } = column;
    const isFull = category !== undefined && (dense.categoriesOf(field)?.slots.size ?? 0) >= FIELD_CATEGORIES;
    if (lacks === undefined && !isFull) add(column);
    if (dense.numbers.get(field) >= 0) add({ field, lacks: "number" });
    if (dense.categoriesOf(field) === undefined) continue;
    add({ field, lacks: "category" });
    add({ field, lacks: "dense category" });
  }
}

interface Entry {
  seen: number;
  name: string | null;
  mean: number;
  centre: number;
  scale: number;
}

/** A dense feature as the tail would hold it. A number is centred there if most rows have it. */
export function asTailEntry({ encoder, slots }: Source, slot: number): Entry {
  const { scales } = encoder.dense;
  const { field, category } = encoder.dense.column(slot);
  const mean = scales.centre(slot);
  if (category !== undefined) {
    return {
      seen: 2 + mean * scales.count(slot),
      name: featureName(CATEGORY, field, category),
      mean: 1,
      centre: 0,
      scale: 1,
    };
  }
  const flag = slots.get(columnKey({ field, lacks: "number" }));
  const centre = flag === undefined || scales.centre(flag) < 0.5 ? mean : 0;
  const deviation = scales.factor(slot) > 0 ? 1 / scales.factor(slot) : 0;
  return { seen: scales.count(slot), name: field, mean, centre, scale: Math.abs(mean - centre) + 3 * deviation || 1 };
}

/** The features that are not dense now, as many as fit, the most seen first. */
export function mergeTail({ dense, tail, options, rows }: Encoder, base: Source, sources: readonly Source[]): void {
  const entries = new Map<number, Entry>();
  const meet = (key: number, entry: Entry): void => {
    const known = entries.get(key);
    const inherited = base.entry(key);
    if (known === undefined) return void entries.set(key, entry);
    known.seen += Math.max(0, entry.seen - (inherited < 0 ? 0 : base.encoder.tail.seen(inherited)));
    known.name ??= entry.name;
    known.scale = Math.max(known.scale, entry.scale + Math.abs(entry.centre - known.centre));
  };
  for (const source of sources) {
    const own = source.encoder.tail;
    for (const [i, name] of own.names.entries()) {
      const entry = { seen: own.seen(i), name, mean: own.mean(i), centre: own.centre(i), scale: own.scale(i) };
      if (entry.seen > 0) meet(own.key(i), entry);
    }
    for (const [i, column] of source.encoder.dense.columns.entries()) {
      if (column.lacks === undefined) meet(tailKey(column), asTailEntry(source, i + 1));
    }
  }
  for (const column of dense.columns) if (column.lacks === undefined) entries.delete(tailKey(column));
  const kept = [...entries].sort(([, a], [, b]) => b.seen - a.seen).slice(0, options.maxTail);
  for (const [key, { name, mean, ...statistics }] of kept) {
    const entry = tail.add(key, mean, rows);
    tail.assign(entry, statistics);
    if (name !== null) tail.name(entry, name);
  }
}
