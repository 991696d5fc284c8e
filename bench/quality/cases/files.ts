/** The files that have a target of their own. */
import { createReadStream } from "node:fs";
import { createGunzip } from "node:zlib";
import { AdaptiveClassifier } from "online-newton";
import { openTable } from "online-newton/stream";
import { atMost, type Target, table, verdict } from "../../speed/tables.js";
import { count, loss, lossName, ranked, target } from "../cells.js";
import { type Dataset, fileIn } from "../datasets.js";
import { ours } from "../ours.js";
import { PEERS, type Peer, peerScores } from "../peers.js";
import { type Forecast, lossOf } from "../scores.js";

const LEARNERS: Peer[] = ["wabbit", "coin", "sgd", "adagrad"];

async function compare(title: string, files: readonly [Dataset, Target?][]): Promise<string> {
  const rows: string[][] = [];
  let notes = "";
  for (const [dataset, goal] of files) {
    const { name, task } = dataset;
    const run = await ours(dataset);
    const { losses, unlabelled } = await peerScores(dataset, LEARNERS);
    const [own, ...others] = ranked([run.loss, ...losses]);
    rows.push([name, count(run.forecasts.length), lossName(task), own, goal ? verdict(run.loss, goal) : "", ...others]);
    if (unlabelled + run.unlabelled === 0) continue;
    const all = target(`all ${count(unlabelled)}`, (reported) => reported === unlabelled);
    notes += `\nRows reported as having no target in ${name}: ${count(run.unlabelled)}; ${verdict(run.unlabelled, all)}.\n`;
  }
  const header = ["File", "Rows", "Loss", "Ours", "Target", ...LEARNERS.map((learner) => PEERS[learner])];
  return table(title, header, rows) + notes;
}

/** The loss of a classifier that meets each class only as a label. Like River, it is not scored while it knows none. */
async function withoutClasses({ path, target }: Dataset): Promise<number> {
  const model = new AdaptiveClassifier();
  const forecasts: Forecast[] = [];
  for await (const [x, y] of await openTable(createReadStream(path).pipe(createGunzip()), { target })) {
    const probabilities = Object.fromEntries(model.predictProbaOne(x));
    if (model.classes.length > 0) forecasts.push({ actual: String(y), prediction: null, probabilities });
    model.learnOne(x, y);
  }
  return lossOf(forecasts);
}

export function raw(folder: string): Promise<string> {
  return compare("Tables as they come", [[fileIn(folder, "adult"), atMost(0.34)], [fileIn(folder, "pollution")]]);
}

export async function multiclass(folder: string): Promise<string> {
  const [segment, vehicle] = [fileIn(folder, "segment"), fileIn(folder, "vehicle")];
  const compared = await compare("More than two classes", [
    [segment, atMost(0.3)],
    [vehicle, atMost(0.63)],
  ]);
  const blind = `${loss(await withoutClasses(segment))} on segment and ${loss(await withoutClasses(vehicle))} on vehicle`;
  return `${compared}\nWith no classes known beforehand, ours is ${blind}.\n`;
}

export function sparse(folder: string): Promise<string> {
  return compare("Text and sparse rows", [
    [fileIn(folder, "sms"), atMost(0.076)],
    [fileIn(folder, "a9a"), atMost(0.334)],
  ]);
}

export function late(folder: string): Promise<string> {
  const elec2 = fileIn(folder, "elec2, late");
  return compare(`Labels ${elec2.delay} rows late`, [[elec2, atMost(0.54)]]);
}
