import { quote } from "../core/errors.js";
import { type Note, phrase, setting } from "../core/phrase.js";
import { plural } from "../core/words.js";
import { sortingColumn } from "./sorting-column.js";
import { hasDiverged } from "./summary.js";
import type { TableModel } from "./table-model.js";

/** Order counts for much when a frozen model loses this much more, by more than so many standard errors. */
const ORDER_RATIO = 1.2;
const ORDER_ERRORS = 3;
/** A loss below this share of the last label's is what rounding leaves of an exact fit. */
const ROUNDING = 1e-4;
/** A young model gains as much from each further row, in any order. One of a rare class stays young for long. */
const LEAST_EXPECTED_CHANGES = 100;
/** Blind guesses count for much from this share of the squared error, if that is ten times their share of the rows. */
const BLIND_SHARE = 1 / 4;

export function rounded(value: number): string {
  return String(Number(value.toPrecision(4)));
}

function diverged(model: TableModel): Note | undefined {
  if (!hasDiverged(model)) return undefined;
  const remedy = phrase`Lower ${setting("lr")}, scale the target, or leave out ${setting("optimizer")}.`;
  return { code: "diverged", phrase: phrase`The model has diverged. ${remedy}` };
}

function noFeatures({ schema }: TableModel): Note | undefined {
  if (schema.sparse || schema.columns.some(({ type }) => type !== "ignored" && type !== "unknown")) return undefined;
  return { code: "no-features", phrase: ["There are no features, so predictions rest on earlier labels alone."] };
}

function sorted({ history }: TableModel): Note | undefined {
  if (!history.scorecard.isInputSorted()) return undefined;
  const harm =
    "The rows are sorted by the target, which misleads both the model and its metrics, so no loss is promised.";
  return { code: "sorted", phrase: phrase`${harm} If their order means nothing, use ${setting("shuffle")}.` };
}

function order(model: TableModel): Note[] {
  const { history } = model;
  const staleness = history.audit?.staleness();
  const isYoung = history.scorecard.order.expectedChanges() < LEAST_EXPECTED_CHANGES;
  if (staleness === undefined || isYoung || hasDiverged(model)) return [];
  const [live, stale] = [history.inUnits(staleness.live), history.inUnits(staleness.stale)];
  const { lastLabelLoss } = model.outlook();
  if (stale < ROUNDING * (lastLabelLoss ?? 0)) return [];
  if (!(stale > ORDER_RATIO * live && staleness.evidence > ORDER_ERRORS)) return [];
  const losses = `${model.metrics[0].name} is ${rounded(live)} with the latest labels and ${rounded(stale)} without them`;
  // A frozen classifier is also less sure of itself than the live one, in any order, if its classes hardly overlap.
  if (model.task !== "regression" && !history.scorecard.order.hasRuns()) {
    return [
      {
        code: "stale",
        phrase: [`The frozen model, which predict uses, is the weaker one: on the later rows, ${losses}.`],
      },
    ];
  }
  const note = {
    code: "order",
    phrase: [`Much of this score comes from the order of the rows: on the later rows, ${losses}.`],
  };
  if (lastLabelLoss === undefined) return [note];
  return [
    note,
    { code: "last-label", phrase: [`Repeating the last label scores ${rounded(lastLabelLoss)} over all rows.`] },
  ];
}

/** The models take the order of the rows for that of time. Only the user knows whether a sorted column is one. */
function sortedByColumn({ history, settings }: TableModel, notes: readonly Note[]): Note[] {
  const orderMatters = notes.some(({ code }) => code === "order");
  const column = history.profile && !settings.delay ? sortingColumn(history.profile, orderMatters) : undefined;
  if (column === undefined) return [];
  const harm = `The rows are sorted by ${quote(column)}, and the model leans on the last of them.`;
  return [
    { code: "sorted-by-column", phrase: phrase`${harm} Unless that is the order of time, use ${setting("shuffle")}.` },
  ];
}

/** A target far from 0 makes the first guess so wrong that it hides all that follows. */
function firstRow({ task, history, schema, settings, rows: learned }: TableModel): Note | undefined {
  const { rows, blindRows, blindLoss, informedLoss } = history.scorecard;
  const share = blindLoss / (blindLoss + informedLoss);
  const isMuch = share > 0.5 || share > Math.max(BLIND_SHARE, (10 * blindRows) / rows);
  if (task !== "regression" || rows <= blindRows || rows < learned || !isMuch) return undefined;
  const first = blindRows === 1 ? "the first row" : `the first ${plural(blindRows, "row")}`;
  const source = schema.by === undefined ? first : `each key's first ${(settings.delay ?? 0) > 1 ? "rows" : "row"}`;
  const since = rounded(Math.sqrt(informedLoss / (rows - blindRows)));
  const amount = share > 0.5 ? "Most" : "Much";
  return {
    code: "first-row",
    phrase: [
      `${amount} of the squared error is from ${source}, before any label was known. The RMSE since is ${since}.`,
    ],
  };
}

/** What a reader of the model's metrics should know, lest they mislead. */
export function caveats(model: TableModel): Note[] {
  const onOrder = order(model);
  const notes = [
    diverged(model),
    noFeatures(model),
    sorted(model) ?? [...onOrder, ...sortedByColumn(model, onOrder)],
    firstRow(model),
  ];
  return notes.flat().filter((note) => note !== undefined);
}
