/** River and Vowpal Wabbit, which read and score each file for themselves in peers/score.py. */
import { execFileSync } from "node:child_process";
import { python } from "../../scripts/peers.js";
import type { Dataset } from "./datasets.js";
import { ours } from "./ours.js";

/** Each learner in peers/learners.py, with its heading. */
export const PEERS = {
  wabbit: "Vowpal Wabbit",
  coin: "Vowpal Wabbit `--coin`",
  sgd: "River SGD",
  adagrad: "River AdaGrad",
  newton: "River Newton",
};

export type Peer = keyof typeof PEERS;

export interface PeerScores {
  readonly unlabelled: number;
  /** In the order of the learners asked for. */
  readonly losses: readonly number[];
}

export async function peerScores(dataset: Dataset, learners: readonly Peer[]): Promise<PeerScores> {
  console.error(`  ${dataset.name}: ${learners.join(", ")}`);
  const argv = ["-B", "bench/quality/peers/score.py", JSON.stringify(dataset), ...learners];
  const env = { ...process.env, OPENBLAS_NUM_THREADS: "1" };
  const output = execFileSync(python(), argv, { encoding: "utf8", env });
  const { rows, unlabelled, losses }: PeerScores & { rows: number } = JSON.parse(output);
  const { length } = (await ours(dataset)).forecasts;
  if (rows !== length) throw new Error(`On ${dataset.name}, the peers scored ${rows} rows and we scored ${length}.`);
  // JSON has no number for the loss of a learner that diverged.
  return { unlabelled, losses: losses.map((loss) => loss ?? Number.POSITIVE_INFINITY) };
}
