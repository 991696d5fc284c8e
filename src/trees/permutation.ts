import { Layout } from "../core/layout.js";
import { Row } from "../core/row.js";
import { packSet } from "../core/sets.js";
import { CATEGORY_UNIT, categoryCell, MEMBER, ownerOf } from "../features/cells.js";
import type { Encoder } from "../features/encoder.js";
import { columnOf } from "../features/names.js";
import type { Rule } from "../learner/rule.js";
import type { Window } from "./window.js";

/** Fewer rows than this tell too little, and about so many predictions are made at most. */
const FEWEST_ROWS = 32;
const PREDICTIONS = 30_000;

type Value = number | string | undefined;

/** The window keeps a category as its hash, and the encoder knows the name of each that has recurred. */
function categoryNames({ dense, tail }: Encoder): Map<number, string> {
  const names = dense.features.flatMap(({ category }) => category ?? []);
  for (const name of tail.names) if (name?.includes("=")) names.push(name.slice(name.indexOf("=") + 1));
  return new Map(names.map((name) => [categoryCell(name), name]));
}

/** For each field of the user's, its value in each of the window's `rows`. */
function valuesOf({ fields, columns }: Window, rows: readonly number[], encoder: Encoder): Map<string, Value[]> {
  const names = categoryNames(encoder);
  const values = new Map<string, Value[]>();
  for (const owner of new Set(fields.names.map(ownerOf))) {
    const members = [...fields.names.entries()].filter(([, name]) => name.startsWith(owner + MEMBER));
    const column = columns[fields.get(owner)];
    const valueAt = (row: number): Value => {
      const cell = column?.[row] ?? Number.NaN;
      if (!Number.isNaN(cell)) return cell < CATEGORY_UNIT ? cell : (names.get(cell) ?? MEMBER);
      const held = members.filter(([field]) => columns[field][row] === 1);
      return members.length > 0 ? packSet(held.map(([, name]) => name.slice(owner.length + 1))) : undefined;
    };
    values.set(owner, rows.map(valueAt));
  }
  return values;
}

/**
 * Each column's strength by how much the loss rises when its values are swapped between rows that the rule's trees never
 * saw. That rise is the loss's curvature times the variance of the column's effect, whose deviation is the strength.
 *
 * @see Breiman (2001), Random Forests
 */
export function permutationStrengths(rule: Rule, window: Window, unseen: readonly number[]): Map<string, number> {
  const { family, encoder, scores } = rule.parts;
  const columns = [...new Set(window.fields.names.map((name) => columnOf(ownerOf(name))))];
  const rows = unseen.slice(-Math.ceil(Math.max(PREDICTIONS / (columns.length + 1), 8 * FEWEST_ROWS)));
  if (rows.length < FEWEST_ROWS) return new Map();
  const values = [...valuesOf(window, rows, encoder)];
  const [row, layout] = [new Row(), Layout.of(values.map(([field]) => field))];
  let curvature = 0;
  const lossWith = (swapped?: string): number => {
    const moves = values.map(([field]) => Number(columnOf(field) === swapped));
    return rows.reduce((sum, place, i) => {
      // Rows that stand far apart, and by no fixed distance that a season might share.
      const other = Math.floor(((i * 0.618033988749895 + 0.5) % 1) * rows.length);
      row.reset(layout);
      for (let j = 0; j < values.length; j++) row.setAt(layout.positions[j], values[j][1][moves[j] ? other : i]);
      const means = rule.predict(row);
      for (let k = 0; swapped === undefined && k < scores.length; k++)
        curvature += window.weights[place] * family.variance(means[k]);
      return sum + window.weights[place] * family.loss(means, 0, window.targets[place]);
    }, 0);
  };
  const usual = lossWith();
  return new Map(
    columns.map((column) => [column, Math.min(Math.sqrt((lossWith(column) - usual) / curvature) || 0, 1e100)]),
  );
}
