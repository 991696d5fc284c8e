/** Whether one odd sale misleads a `Bandit`, wherever it falls. */
import { Bandit } from "online-newton";
import { uniform } from "../../speed/data.js";
import { atLeast, table, verdict } from "../../speed/tables.js";
import { percent } from "../cells.js";
import { mean } from "../scores.js";

const [VISITS, LATE] = [8000, 2000];
const SEEDS = [1, 2, 3, 4, 5];
const AMOUNTS = [20, 20_000, 0.01, -20_000];
/** Which sale is the odd one. */
const PLACES = [1, 2, 9, 100];

/** Sales of 15 to 25, on 13% of visits with the best of three offers for the visitor's kind, and else on 5%. */
function lateShare(amount: number, place: number, seed: number): number {
  const [bandit, random] = [new Bandit({ actions: [0, 1, 2], seed }), uniform(1000 * seed + place)];
  let [sales, best] = [0, 0];
  for (let visit = 0; visit < VISITS; visit++) {
    const kind = Math.floor(2 * random());
    const choice = bandit.choose({ kind: `k${kind}` });
    const isSale = random() < (choice.action === kind ? 0.13 : 0.05);
    const usual = 15 + 10 * random();
    bandit.learn(choice, isSale ? (++sales === place ? amount : usual) : 0);
    if (visit >= VISITS - LATE && choice.action === kind) best++;
  }
  return best / LATE;
}

export async function banditRewards(): Promise<string> {
  const shares = AMOUNTS.map((amount) => PLACES.map((place) => SEEDS.map((seed) => lateShare(amount, place, seed))));
  const rows = shares.map((row, i) => [
    String(AMOUNTS[i]),
    ...row.map((seeds) => `${percent(mean(seeds))} (${percent(Math.min(...seeds))})`),
  ]);
  const title = "Late visits that get the best offer: the mean of five seeds, and the least";
  const least = Math.min(...shares.flat().map(mean));
  const text = table(title, ["The odd sale", ...PLACES.map((place) => `As sale ${place}`)], rows);
  return `${text}\n- The least mean: ${percent(least)}; ${verdict(least, atLeast(0.9))}.\n`;
}
