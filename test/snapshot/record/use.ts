import type { Label } from "../../../src/core/labels.js";
import { Classifier, Model, Regressor } from "../../../src/core/model.js";
import { Pending } from "../../../src/core/pending.js";
import { type Features, withRow } from "../../../src/core/row.js";
import {
  Bandit,
  Choice,
  CurvatureMatrix,
  Forecaster,
  LabelJoin,
  Metric,
  Optimizer,
  type Scheduler,
  TableModel,
  Transformer,
} from "../../../src/index.js";
import { JoinEntry } from "../../../src/models/keyed/entry.js";
import { Domain } from "../../../src/optim/domains/domain.js";
import { Loss } from "../../../src/optim/losses.js";
import { TableForecaster } from "../../../src/table/series/table-forecaster.js";
import { ASKED, type SampleRow } from "./rows.js";

/** How a sample reads the rows. */
export interface Diet {
  /** It takes the words too. */
  readonly words?: boolean;
  /** Its classes are the three sizes, not whether the amount is positive. */
  readonly sizes?: boolean;
}

function features({ x, words }: SampleRow, diet: Diet): Features {
  return diet.words ? { ...x, ...words } : x;
}

function target(model: Model, { amount, size }: SampleRow, diet: Diet): Label {
  if (model instanceof Regressor) return amount;
  return diet.sizes ? size : amount > 0;
}

function play(bandit: Bandit, x: Features, amount: number): void {
  const choice = bandit.choose(x);
  bandit.learn(choice, choice.action === bandit.actions[0] ? amount : -amount);
}

/** Gives rows to anything that learns. The other kinds hold only settings, and for them it returns false. */
export function teach(value: unknown, rows: readonly SampleRow[], diet: Diet): boolean {
  if (value instanceof Model && value.isFrozen) return false;
  const weights = {};
  for (const [i, sample] of rows.entries()) {
    const x = features(sample, diet);
    const { a } = sample.x;
    if (value instanceof Model) value.learnOne(x, target(value, sample, diet));
    else if (value instanceof Transformer) value.learnOne(x);
    else if (value instanceof Forecaster) value.learnOne(value.forecast()[0]?.time ?? 0, sample.amount, x);
    else if (value instanceof Bandit) play(value, x, sample.amount);
    else if (value instanceof Optimizer) value.step(value.lookAhead(weights), x);
    else if (value instanceof CurvatureMatrix) value.update([a, sample.amount]);
    else if (value instanceof Metric && value.needs === "number") value.update(sample.amount, a);
    else if (value instanceof Metric && value.needs === "distribution") value.update(sample.amount, [a - 1, a + 1]);
    else if (value instanceof Metric)
      value.update(sample.amount > 0, new Map().set(false, 0.5 - a / 4).set(true, 0.5 + a / 4));
    else if (value instanceof TableModel)
      withRow(x, (row) => value.learn({ row, label: target(value.model, sample, diet), weight: 1 }));
    else if (value instanceof LabelJoin) {
      value.predict(JSON.stringify(sample), x, { time: value.counts.learned });
      const late = rows[i - 1];
      if (late) value.label(JSON.stringify(late), target(value.model, late, diet), { time: value.counts.learned });
    } else return false;
  }
  return true;
}

function answer(value: unknown, sample: SampleRow, diet: Diet): unknown {
  const x = features(sample, diet);
  const point = [sample.x.a, sample.amount];
  if (value instanceof Classifier) return value.predictProbaOne(x);
  if (value instanceof Regressor) return [value.predictOne(x), withRow(x, (row) => value.intervalRow(row, 0.9))];
  // A copy has no `toJSON`, so the probabilities are recorded as any other Map is.
  if (value instanceof TableModel) return withRow(x, (row) => ({ ...value.predict(row) }));
  if (value instanceof LabelJoin) return answer(value.model, sample, diet);
  if (value instanceof Forecaster) return value.forecast({ future: [{ shop: sample.words.shop }] });
  // Its favourite shows what it knows, and leaves a later release free to explore and to learn in its own way.
  if (value instanceof Bandit) return value.predict(x).sort((a, b) => b.reward - a.reward)[0].action;
  if (value instanceof Transformer) return value.transformOne(x);
  if (value instanceof Optimizer) return value.step({ a: 0.5, b: 0.5 }, x);
  if (value instanceof CurvatureMatrix) return value.solve(point);
  if (value instanceof Domain) return new CurvatureMatrix({ size: 2 }).project(point, value);
  if (value instanceof Loss) return [value.value(1, sample.amount), value.gradient(1, sample.amount)];
  return (value as Scheduler).get(10 * Math.abs(sample.x.a));
}

function answers(value: unknown, diet: Diet): unknown {
  if (value instanceof Metric) return [value.name, value.get()];
  if (value instanceof TableForecaster)
    return [...value.series].map(([key, one]) => [key, value.writeTime(one, one.last), one.forecaster.forecast()]);
  // Spread, for all the fields that `toJSON` leaves out.
  if (value instanceof Pending || value instanceof Choice) return { ...value };
  if (value instanceof JoinEntry)
    return { ...value, holds: value.holds instanceof Pending ? { ...value.holds } : value.holds };
  const asked = ASKED.map((sample) => answer(value, sample, diet));
  if (value instanceof TableModel) return [asked, value.rows, value.metrics.map((metric) => answers(metric, diet))];
  return value instanceof LabelJoin ? [asked, value.waiting, value.counts] : asked;
}

/** What a sample says, as JSON data with NaN and infinities as text. Asking an optimizer takes steps. */
export function ask(value: unknown, diet: Diet): unknown {
  const plain = (_: string, part: unknown): unknown => {
    if (part instanceof Map || part instanceof Float64Array) return [...part];
    return typeof part === "number" && !Number.isFinite(part) ? String(part) : part;
  };
  return JSON.parse(JSON.stringify(answers(value, diet), plain));
}
