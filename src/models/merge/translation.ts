/** How one learner's features are written in another's, which has other scales and may keep some of them in its tail. */
import type { Amounts } from "../../features/changes.js";
import { type DenseFeature, isNumber, NO_CATEGORY, RARE_CATEGORY } from "../../features/dense.js";
import { INDICATOR } from "../../learner/linear-score.js";
import { CENTRE, FACTOR } from "../../step/scales.js";
import { idOf, type Source, tailKey } from "./source.js";

type Image = (readonly [slot: number, amount: number])[];

function times(amounts: Amounts, factor: number): Image {
  return amounts.map(([slot, amount]) => [slot, factor * amount]);
}

/** For a number that both have: where the first one's centre lies on the second one's scale. */
function shiftOf(field: string, from: Source, to: Source): number {
  return to.standardized(field, from.m[from.scaleAt(field) + CENTRE]);
}

/** The image of each dense feature that both have. A number is z' = stretch·z + shift. */
export function commonImages(from: Source, to: Source): Image[] {
  const images: Image[] = [[[0, 1]]];
  for (const feature of from.encoder.dense.features) {
    const slot = to.slots.get(idOf(feature));
    if (slot === undefined || !isNumber(feature)) {
      images.push(slot === undefined ? [] : [[slot, 1]]);
      continue;
    }
    const [own, other] = [from, to].map((source) => source.m[source.scaleAt(feature.field) + FACTOR]);
    images[0].push([slot, shiftOf(feature.field, from, to)]);
    images.push(own > 0 ? [[slot, other / own]] : []);
  }
  return images;
}

function standIn({ encoder: { dense } }: Source, field: string, held: number): Amounts {
  const categories = dense.categoriesOf(field);
  return categories ? dense.standIn(categories, held) : [];
}

/**
 * For a feature that is dense in one learner and in the `other`'s tail: the dense x of a row to which the tail adds
 * nothing, and how x differs from that in a row to which it adds its weight.
 */
export function contrast(dense: Source, feature: DenseFeature, other: Source): { baseline: Amounts; step: Amounts } {
  const { field } = feature;
  const slot = dense.slots.get(idOf(feature)) as number;
  if (!isNumber(feature)) {
    return { baseline: [], step: [[slot, INDICATOR], ...times(standIn(dense, field, RARE_CATEGORY), -INDICATOR)] };
  }
  const { tail, rows } = other.encoder;
  const [entry, flag] = [other.entry(tailKey(feature)), dense.slots.get(idOf({ field, lacks: "number" }))];
  const missing: Amounts = flag === undefined ? [] : [[flag, INDICATOR]];
  if (entry < 0) return { baseline: missing, step: [] };
  const [centre, sign] = [tail.centre(entry), tail.mean(entry) < 0 ? -1 : 1];
  const isSparse = flag !== undefined && centre === 0 && tail.seen(entry) < rows / 2;
  const baseline: Amounts = isSparse ? missing : [[slot, dense.standardized(field, centre)]];
  return {
    baseline,
    step: times([[slot, dense.standardized(field, centre + sign * tail.scale(entry))], ...times(baseline, -1)], sign),
  };
}

/** `demoted` are the source's slots that found no room. Each has a spare slot, after the merged learner's own. */
export function translate(source: Source, merged: Source): { images: Amounts[]; demoted: number[] } {
  const [own, all] = [source.encoder.dense, merged.encoder.dense];
  const images = commonImages(source, merged);
  const demoted = [...source.slots].flatMap(([id, slot]) => (merged.slots.has(id) ? [] : slot));
  for (const [i, { field, code, lacks }] of own.features.entries()) {
    const number = merged.slots.get(idOf({ field }));
    // A row that lacks its number stands at the centre on any scale.
    if (number && (code !== undefined || lacks === "number"))
      images[i + 1].push([number, -shiftOf(field, source, merged) / INDICATOR]);
  }
  for (const [i, slot] of demoted.entries()) {
    const feature = own.feature(slot);
    const { field, category, lacks } = feature;
    images[slot].push([all.size + i, 1]);
    if (category !== undefined || (lacks !== undefined && lacks !== "number")) {
      images[slot].push(...standIn(merged, field, lacks === "category" ? NO_CATEGORY : RARE_CATEGORY));
    }
    // The merged intercept is that of a row to which the tail adds nothing.
    for (const [other, amount] of isNumber(feature) ? contrast(source, feature, merged).baseline : []) {
      images[0].push([all.size + demoted.indexOf(other), -amount]);
    }
  }
  for (const field of all.numbers.names) {
    if (own.numbers.get(field) < 0) images[0].push(...contrast(merged, { field }, source).baseline);
  }
  for (const { field } of all.categorical) {
    const held = source.encoder.worded?.has(field) ? RARE_CATEGORY : NO_CATEGORY;
    if (own.categoriesOf(field) === undefined) images[0].push(...times(standIn(merged, field, held), INDICATOR));
  }
  return { images, demoted };
}
