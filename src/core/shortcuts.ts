import type { Label } from "./labels.js";
import type { Row } from "./row.js";
import type { Scores } from "./scores.js";

/**
 * Refuses, without learning, what learning a series of rows would refuse. It may remember the earlier rows and rewrite
 * this one. It is given no row where only the label is known, and no label where only the row is.
 */
export type RowCheck = (row: Row | undefined, y: Label | undefined) => void;

/**
 * A pipeline's stages as one routine, with the same bits. It takes only the rows of a steady stream: for any other it
 * answers false or undefined, having changed neither the row nor a stage, and the stages then take the row in turn.
 */
export interface Fused {
  predict(row: Row): Label | undefined;
  score(row: Row, scores: Scores): boolean;
  learn(row: Row, y: Label, weight: number): boolean;
}
