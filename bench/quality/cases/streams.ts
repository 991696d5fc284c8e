import { atMost, table, verdict } from "../../speed/tables.js";
import { count, loss, lossName, percent, ranked, target } from "../cells.js";
import { streamsIn } from "../datasets.js";
import { ours } from "../ours.js";
import { PEERS, type Peer, peerScores } from "../peers.js";
import { f1Of, geometricMean } from "../scores.js";

export async function streams(folder: string): Promise<string> {
  const rows: string[][] = [];
  const overOracle: number[] = [];
  const overWabbit: number[] = [];
  let phishing = "";
  for (const stream of streamsIn(folder)) {
    const run = await ours(stream);
    const [wabbit] = (await peerScores(stream, ["wabbit"])).losses;
    overOracle.push(run.loss / stream.oracle);
    overWabbit.push(run.loss / wabbit);
    rows.push([
      stream.name,
      count(run.forecasts.length),
      lossName(stream.task),
      ...ranked([run.loss, stream.oracle, wabbit]),
      (run.loss / stream.oracle).toFixed(3),
      `${(run.loss / wabbit).toFixed(3)}; ${verdict(run.loss / wabbit, atMost(1.01))}`,
    ]);
    if (stream.name !== "phishing") continue;
    const f1 = f1Of(run.forecasts, "1");
    const floor = target("≥ 88%", (share) => share >= 0.88);
    phishing = `\nF1 on phishing: ${percent(f1, 2)}; ${verdict(f1, floor)}.\n`;
  }
  const overall = geometricMean(overOracle);
  const summary = `${overall.toFixed(3)}; ${verdict(overall, atMost(0.98), atMost(0.95))}`;
  rows.push(["Geometric mean", "", "", "", "", "", summary, geometricMean(overWabbit).toFixed(3)]);
  const header = ["Stream", "Rows", "Loss", "Ours", "Oracle", PEERS.wabbit, "÷ oracle", `÷ ${PEERS.wabbit}`];
  return table("Against the first-order oracle and Vowpal Wabbit", header, rows) + phishing;
}

export async function peers(folder: string): Promise<string> {
  const learners: Peer[] = ["coin", "sgd", "adagrad", "newton"];
  const rows: string[][] = [];
  for (const stream of streamsIn(folder)) {
    const { losses } = await peerScores(stream, learners);
    const own = (await ours(stream)).loss;
    rows.push([stream.name, ...losses.map(loss), (own / Math.min(...losses)).toFixed(3)]);
  }
  const header = ["Stream", ...learners.map((learner) => PEERS[learner]), "Ours ÷ the best of these"];
  return table("Against other untuned learners", header, rows);
}
