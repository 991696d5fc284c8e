/** Which rows the sources have in common, as their lineages tell. */
import { FIRST_MARK, type Lineage, MARKS, marked } from "../../learner/lineage.js";
import type { Source } from "./source.js";

/** Each mark's rows by its text, the newest first. */
function marksOf(lineage: Lineage): Map<string, number> {
  return new Map(lineage.flatMap((rows, i) => (i % 2 === 0 ? [[`${rows} ${lineage[i + 1]}`, rows] as const] : [])));
}

/** False only where it is certain that the source did not start from the base. */
export function descends(source: Source, base: Source): boolean {
  if (source.encoder.rows < base.encoder.rows || [...base.slots.keys()].some((id) => !source.slots.has(id)))
    return false;
  const [[newest], marks] = [marksOf(base.learner.lineage), marksOf(source.learner.lineage)];
  if (newest === undefined || marks.has(newest[0])) return true;
  return marks.size >= MARKS && Math.min(...marks.values()) > newest[1];
}

/** For each pair of sources, the rows that both have learned: those of their latest common mark, or of the base. */
export function sharedRows(sources: readonly Source[], baseRows: number): number[][] {
  const marks = sources.map(({ learner: { lineage }, encoder: { rows }, m }) => {
    return marksOf(rows - baseRows < FIRST_MARK ? lineage : marked(lineage, rows, m));
  });
  const common = (i: number, j: number): number[] =>
    [...marks[i]].flatMap(([mark, rows]) => (marks[j].has(mark) ? rows : []));
  return sources.map(({ encoder }, i) =>
    sources.map((_, j) => (i === j ? encoder.rows : Math.max(baseRows, ...common(i, j)))),
  );
}

/** The rows of all sources together: each one's, less those that it shares with a larger one. */
export function distinctRows(shared: readonly number[][]): number {
  const order = [...shared.keys()].sort((i, j) => shared[j][j] - shared[i][i]);
  return order.reduce(
    (sum, i, rank) => sum + shared[i][i] - Math.max(0, ...order.slice(0, rank).map((j) => shared[i][j])),
    0,
  );
}

/**
 * What each source's rows beyond the first `known` count: 1 if no other has them, and 1/k if k have them all. The
 * shared rows' evidence cannot be told from the rest, so all of it is discounted alike.
 *
 * @see Julier and Uhlmann (1997), A Non-divergent Estimation Algorithm in the Presence of Unknown Correlations
 */
export function discounts(shared: readonly number[][], known: number): number[] {
  const overlap = (rows: number, i: number, j: number): number =>
    (rows - known) / Math.sqrt((shared[i][i] - known) * (shared[j][j] - known)) || 0;
  return shared.map((row, i) => 1 / row.reduce((sum, rows, j) => sum + (i === j ? 1 : overlap(rows, i, j)), 0));
}

/** The marks of all, by turns, so that each one's newest are kept longest. */
export function joinedLineage(sources: readonly Source[]): Lineage {
  const lineages = sources.map(({ learner, encoder, m }) => marked(learner.lineage, encoder.rows, m));
  const turns = Array.from({ length: MARKS }, (_, age) =>
    lineages.flatMap((lineage) => lineage.slice(2 * age, 2 * age + 2)),
  );
  return [...marksOf(turns.flat()).keys()].flatMap((mark) => mark.split(" ").map(Number));
}
