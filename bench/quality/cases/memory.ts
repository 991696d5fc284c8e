import { execFileSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { uniform } from "../../speed/data.js";
import { atMost, figure, table, verdict } from "../../speed/tables.js";
import { temporary } from "../../speed/temporary.js";
import { count } from "../cells.js";
import type { Held } from "../work/held.js";

const ROWS = 1_000_000;
const POINTS: number[] = [10_000, 50_000, 100_000, 200_000, 400_000, 600_000, 800_000, ROWS];
/** Each row brings a new ID, so a tail of 131,072 entries is full by then. */
const FULL = 200_000;

/** Rows of a unique ID, a number and eight words. The words follow Zipf's law over ten million, so new ones never stop. */
function writeRows(): string {
  const path = temporary("messages.csv");
  const random = uniform(6);
  const word = (rank: number): string => rank.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[Number(digit)]);
  const line = (id: number): string => {
    const ranks = Array.from({ length: 8 }, () => Math.floor(1e7 ** random()));
    const amount = 2 * random() - 1;
    const score = ranks.reduce((sum, rank) => sum + Math.cos(rank) / 2, amount);
    return `user-${id},${amount.toFixed(3)},${ranks.map(word).join(" ")},${Number(score + random() > 0.5)}\n`;
  };
  writeFileSync(path, "id,amount,message,y\n");
  for (let first = 0; first < ROWS; first += 10_000) {
    appendFileSync(path, Array.from({ length: 10_000 }, (_, i) => line(first + i)).join(""));
  }
  return path;
}

export async function memory(): Promise<string> {
  const argv = ["--expose-gc", "--import", "tsx", "bench/quality/work/held.ts", writeRows(), ...POINTS.map(String)];
  const { bytes, types, tail, maxTail }: Held = JSON.parse(execFileSync(process.execPath, argv, { encoding: "utf8" }));
  if (bytes.length !== POINTS.length) throw new Error(`Memory was measured ${bytes.length} times.`);
  if (types.id !== "category" || types.message !== "text") throw new Error(`Misread: ${JSON.stringify(types)}.`);
  if (tail !== maxTail || maxTail > FULL) throw new Error(`The tail holds ${tail} of ${maxTail} entries.`);
  const full = bytes.slice(POINTS.indexOf(FULL));
  const growth = Math.max(...full) / full[0];
  const megabytes = ["MB", ...bytes.map((held) => figure(held / 1e6))];
  const flat = `The most from row ${count(FULL)} on ÷ that at row ${count(FULL)}: ${growth.toFixed(3)}`;
  const measured = table("Memory with a unique ID and free text", ["Rows", ...POINTS.map(count)], [megabytes]);
  return `${measured}\n${flat}; ${verdict(growth, atMost(1.05))}.\n`;
}
