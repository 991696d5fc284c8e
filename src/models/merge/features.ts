/** Gives a merged learner the features of all its sources, with one scale for each. */

import { FIELD_CATEGORIES } from "../../features/admission.js";
import { type DenseFeature, type DenseFeatures, isNumber } from "../../features/dense.js";
import type { Encoder } from "../../features/encoder.js";
import { addEntry, givePast, nameEntry } from "../../features/sightings.js";
import * as scales from "../../step/scales.js";
import { idOf, type Source, tailKey } from "./source.js";

/** Adds up a count that each source has, such as of the rows that held a feature, with shared rows counted once. */
export type Total = (countOf: (source: Source) => number) => number;

function fits(dense: DenseFeatures, feature: DenseFeature): boolean {
  const { field, category, code, lacks } = feature;
  if (code !== undefined || lacks === "number") return dense.numbers.get(field) >= 0;
  if (lacks !== undefined) return dense.categoriesOf(field) !== undefined;
  return category === undefined || (dense.categoriesOf(field)?.slots.size ?? 0) < FIELD_CATEGORIES;
}

/** The features that most sources have come first, so the base's keep their place. */
export function mergeDense(dense: DenseFeatures, sources: readonly Source[], total: Total): void {
  const all = new Map<string, { feature: DenseFeature; holders: number }>();
  for (const feature of sources.flatMap(({ encoder }) => encoder.dense.features)) {
    all.set(idOf(feature), { feature, holders: 1 + (all.get(idOf(feature))?.holders ?? 0) });
  }
  for (const [id, { feature }] of [...all].sort(([, a], [, b]) => b.holders - a.holders)) {
    if (dense.room === 0 || !fits(dense, feature)) continue;
    if (isNumber(feature)) dense.addNumbers([feature.field]);
    else
      dense.addIndicator(
        feature,
        total(({ encoder, slots }) => encoder.dense.counts[slots.get(id) ?? 0]),
      );
  }
  for (const categories of dense.categorical) {
    // A row may hold several members of a set, and then their counts add up to more than the rows.
    const sightings = [...categories.slots.values()].reduce((sum, slot) => sum + dense.counts[slot], 0);
    categories.rows = Math.min(
      sightings,
      total(({ encoder }) => encoder.dense.categoriesOf(categories.field)?.rows ?? 0),
    );
  }
}

export function mergeScale(merged: Source, field: string, sources: readonly Source[], total: Total): void {
  const { m } = merged;
  const { COUNT, MEAN, VARIANCE, NARROWEST } = scales;
  const scaleOf = (source: Source): Float64Array =>
    source.m.subarray(source.scaleAt(field), source.scaleAt(field) + scales.SCALE);
  const has = ({ encoder }: Source): boolean => encoder.dense.numbers.get(field) >= 0;
  const parts = sources.filter(has).map(scaleOf);
  const [first, pooled] = [parts[0], scaleOf(merged)];
  const count = parts.reduce((sum, part) => sum + part[COUNT], 0) || 1;
  const mean = (of: (part: Float64Array) => number): number =>
    parts.reduce((sum, part) => sum + (part[COUNT] / count) * of(part), 0);
  pooled.set(first);
  pooled[COUNT] = Math.max(
    first[COUNT],
    total((source) => (has(source) ? scaleOf(source)[COUNT] : 0)),
  );
  pooled[MEAN] += mean((part) => part[MEAN] - first[MEAN]);
  pooled[VARIANCE] = mean((part) => part[VARIANCE] + (part[MEAN] - pooled[MEAN]) ** 2);
  pooled[scales.CLOSES] += pooled[COUNT] - first[COUNT];
  pooled[NARROWEST] = parts.reduce((least, part) => Math.min(least || part[NARROWEST], part[NARROWEST] || least), 0);
  if (parts.every((part) => part[scales.RISES] === part[COUNT])) pooled[scales.RISES] = pooled[COUNT];
  for (const extreme of [scales.TOP, scales.BOTTOM]) {
    for (const part of parts.slice(1)) {
      // Shards may share their history, so a value keeps the count of the first that has it.
      for (const [place, value] of part.subarray(extreme, extreme + scales.RANKS).entries()) {
        const isKnown = pooled.subarray(extreme, extreme + scales.RANKS).includes(value);
        if (!isKnown) scales.join(pooled, extreme, value, part[extreme + scales.TIMES + place]);
      }
    }
  }
  scales.refresh(m, merged.scaleAt(field));
}

interface Entry {
  name: string | null;
  mean: number;
  centre: number;
  scale: number;
}

function sightings(source: Source, slot: number): number {
  const { dense } = source.encoder;
  const feature = dense.feature(slot);
  return isNumber(feature) ? source.m[source.scaleAt(feature.field) + scales.COUNT] : dense.counts[slot];
}

/** A dense feature as the tail would hold it. A number is centred there if most rows have it. */
function asEntry(source: Source, slot: number): Entry {
  const { m, encoder } = source;
  const [feature, name] = [encoder.dense.feature(slot), encoder.dense.name(slot)];
  if (!isNumber(feature)) return { name, mean: 1, centre: 0, scale: 1 };
  const [mean, variance] = [scales.MEAN, scales.VARIANCE].map((field) => m[source.scaleAt(feature.field) + field]);
  const centre = sightings(source, slot) > encoder.rows / 2 ? mean : 0;
  return { name, mean, centre, scale: Math.abs(mean - centre) + 3 * Math.sqrt(variance) || 1 };
}

/** The features that are not dense now, as many as fit, the most seen first. */
export function mergeTail({ dense, tail, options, rows }: Encoder, sources: readonly Source[], total: Total): void {
  const entries = new Map<number, Entry>();
  const meet = (key: number, entry: Entry): void => {
    const known = entries.get(key) ?? entry;
    known.name ??= entry.name;
    known.scale = Math.max(known.scale, entry.scale + Math.abs(entry.centre - known.centre));
    entries.set(key, known);
  };
  for (const source of sources) {
    const own = source.encoder.tail;
    for (const [i, name] of own.names.entries()) {
      if (own.seen(i) > 0) meet(own.key(i), { name, mean: own.mean(i), centre: own.centre(i), scale: own.scale(i) });
    }
    for (const [i, feature] of source.encoder.dense.features.entries()) meet(tailKey(feature), asEntry(source, i + 1));
  }
  for (const key of [-1, ...dense.features.map(tailKey)]) entries.delete(key);
  const ranked = [...entries].map(([key, entry]) => {
    const seen = total((source) => (source.entry(key) < 0 ? 0 : source.encoder.tail.seen(source.entry(key))));
    // One that was dense in every source has been seen at least twice.
    return { key, ...entry, seen: Math.max(seen, entry.name === null ? 1 : 2) };
  });
  for (const { key, name, mean, ...past } of ranked.sort((a, b) => b.seen - a.seen).slice(0, options.maxTail)) {
    const entry = addEntry(tail, key, mean, rows);
    givePast(tail, entry, past);
    if (name !== null) nameEntry(tail, entry, name);
  }
}
