import { mixBits } from "../../core/hash.js";

/** Each model stops learning after so many lines. More would cost time, and hardly narrow an interval. */
const MOST_LEARNED = 100_000;

export interface Fitter<Model, Prediction> {
  create(): Model;
  predict(model: Model, line: number): Prediction;
  learn(model: Model, line: number): void;
}

/**
 * The numbers of so many lines in a random order, since in a sorted log a line's neighbours give its reward away. It
 * is not by a bandit's own draws: with the seed of the one that wrote the log, they would sort it by action.
 */
export function shuffled(count: number): number[] {
  return Array.from({ length: count }, (_, i) => i).sort((a, b) => mixBits(a) - mixBits(b));
}

/**
 * Cross-fitting: for each fold of the lines, a model learns all the others, and then predicts each line of the fold
 * before it learns that too. The lines are numbered from 0, and must be in a random order.
 *
 * @see Chernozhukov et al. (2018), Double/Debiased Machine Learning for Treatment and Structural Parameters
 */
export function crossFit<Model, Prediction>(
  count: number,
  folds: number,
  { create, predict, learn }: Fitter<Model, Prediction>,
): Prediction[] {
  const lines = Array.from({ length: count }, (_, i) => i);
  const predictions: Prediction[] = [];
  for (let fold = 0; fold < folds; fold++) {
    const [from, to] = [fold, fold + 1].map((edge) => Math.floor((edge * count) / folds));
    const model = create();
    const learned = [...lines.slice(0, from), ...lines.slice(to)].slice(0, MOST_LEARNED);
    for (const i of learned) learn(model, i);
    for (const [n, i] of lines.slice(from, to).entries()) {
      predictions.push(predict(model, i));
      if (learned.length + n < MOST_LEARNED) learn(model, i);
    }
  }
  return predictions;
}
