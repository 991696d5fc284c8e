import { learnCommands, raceCommands, wabbitCommand } from "../processes.js";
import type { Plan, Samples } from "../race.js";
import { atMost, figure, median, ratio, table, time } from "../tables.js";

const NEWTON = "`learn --optimizer newton`";
const ADAPTIVE = "`learn`";
const WABBIT = "Vowpal Wabbit";

const megabytes = (bytes: Samples): string => `${figure(median(bytes) / 1e6)} MB`;

export async function startup(plan: Plan): Promise<string> {
  const bare = { argv: [process.execPath, "-e", "0"], prints: /^$/ };
  const costs = await raceCommands([bare, ...learnCommands(100), wabbitCommand(100)], plan.rounds);
  const rows = ["`node -e 0`", NEWTON, ADAPTIVE, WABBIT].map((name, i) => [
    name,
    time(costs[i].wall),
    i > 0 ? ratio(costs[i].wall, costs[0].wall) : "",
  ]);
  return table("A file of 100 rows, whole process", ["Command", "Wall", "÷ bare Node"], rows);
}

export async function long(plan: Plan): Promise<string> {
  const size = plan.smoke ? 1000 : 1e6;
  const costs = await raceCommands([...learnCommands(size), ...learnCommands(10 * size)], Math.min(plan.rounds, 3));
  const rows = [NEWTON, ADAPTIVE].map((name, i) => {
    const [short, long] = [costs[i], costs[i + 2]];
    return [
      name,
      `${megabytes(short.peak)}, ${megabytes(long.peak)}`,
      ratio(long.peak, short.peak, atMost(1.1)),
      `${time(short.wall)}, ${time(long.wall)}`,
      ratio(long.wall, short.wall, atMost(11)),
    ];
  });
  const title = `${size.toLocaleString("en")} rows, and ten times as many`;
  return table(title, ["Command", "Peak memory", "Ratio", "Wall", "Ratio"], rows);
}
