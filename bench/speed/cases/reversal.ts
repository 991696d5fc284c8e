/** How soon a wide model relearns a reversed rule, with postponed steps and without. It counts rows, and no time. */
import { AdaptiveClassifier, load, save } from "../../../src/index.js";
import type { LearnerEngine } from "../../../src/models/learned/live.js";
import { IS_POSTPONING } from "../../../src/step/layout.js";
import { TRIAL_ROWS } from "../../../src/step/trial.js";
import { adultLines } from "../adult.js";
import { uniform } from "../data.js";
import type { Plan } from "../race.js";
import { atMost, figure, median, ratio, table } from "../tables.js";

type Example = [x: Record<string, number | string | undefined>, y: boolean];

/** The rule is relearned once the mean loss of so many rows is within this factor of what it was before. */
const WINDOW = 500;
const RECOVERED = 1.25;
const MOST_ROWS = 200_000;
/** Each is a different stream of rows after the change. */
const TRIALS = 9;

function examplesOf([header, ...lines]: readonly string[]): Example[] {
  const names = header.split(",");
  const value = (cell: string): number | string | undefined =>
    cell === "?" ? undefined : Number.isNaN(Number(cell)) ? cell : Number(cell);
  return lines.map((line) => {
    const { income, ...x } = Object.fromEntries(line.split(",").map((cell, i) => [names[i], value(cell.trim())]));
    return [x, String(income).startsWith(">")];
  });
}

const arenaOf = (model: AdaptiveClassifier): Float64Array => (model.engine as LearnerEngine).predictor.arena.m;

/** Predicts and learns a row, and returns its log loss. A model whose trial never ends never postpones. */
function step(model: AdaptiveClassifier, mayPostpone: boolean, x: Example[0], y: boolean): number {
  if (!mayPostpone) arenaOf(model)[TRIAL_ROWS] = 0;
  const loss = -Math.log(model.predictProbaOne(x).get(y) ?? 0.5);
  model.learnOne(x, y);
  return loss;
}

/** For each trial, the rows until a rule that was reversed after `rows` rows is relearned. */
function rowsToRelearn(examples: readonly Example[], rows: number, mayPostpone: boolean): number[] {
  const draw = (random: () => number): Example => examples[Math.floor(random() * examples.length)];
  const [trained, random] = [new AdaptiveClassifier(), uniform(5)];
  let before = 0;
  for (let i = 0; i < rows; i++) before += step(trained, mayPostpone, ...draw(random)) / rows;
  if (rows > MOST_ROWS && arenaOf(trained)[IS_POSTPONING] !== Number(mayPostpone)) {
    throw new Error(`The model was to ${mayPostpone ? "postpone its steps" : "step at once"}, and does not.`);
  }
  return Array.from({ length: TRIALS }, (_, trial) => {
    const model = load(save(trained), { as: AdaptiveClassifier });
    const later = uniform(1_000_003 * (trial + 1));
    const sums = [0];
    for (let i = 1; i < MOST_ROWS; i++) {
      const [x, y] = draw(later);
      sums.push(sums[i - 1] + step(model, mayPostpone, x, !y));
      if (i >= WINDOW && sums[i] - sums[i - WINDOW] <= RECOVERED * before * WINDOW) return i;
    }
    return MOST_ROWS;
  });
}

export async function reversal(plan: Plan): Promise<string> {
  if (plan.data === undefined) return "The reversal case needs the data folder: pass --data.\n";
  const rows = plan.smoke ? 500 : 500_000;
  const examples = examplesOf(adultLines(plan.data));
  const [postponed, atOnce] = [true, false].map((mayPostpone) => rowsToRelearn(examples, rows, mayPostpone));
  return table(
    `Rows to relearn adult, reversed after ${rows.toLocaleString("en")} rows`,
    ["With postponed steps", "Without", "Ratio"],
    [[figure(median(postponed)), figure(median(atOnce)), ratio(postponed, atOnce, atMost(1.5))]],
  );
}
