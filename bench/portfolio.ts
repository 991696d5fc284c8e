// Runs examples/portfolio.ts on three markets of the OLPS toolbox, and checks the final wealth and the time.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const MARKETS = [
  { name: "DJIA", file: "djia.csv.gz", wealth: "1.532990", limit: Infinity },
  { name: "SP500", file: "sp500.csv.gz", wealth: "3.341707", limit: Infinity },
  { name: "NYSE(O)", file: "nyse_o.csv.gz", wealth: "109.189206", limit: 2 },
];
const RUNS = 3;

const example: string = fileURLToPath(new URL("../examples/portfolio.ts", import.meta.url));
const folder: string | undefined = process.argv[2];
if (folder === undefined) {
  console.error(`Usage: npm run bench:portfolio -- DIR, where DIR holds ${MARKETS.map(({ file }) => file).join(", ")}`);
  process.exit(2);
}

function run(path: string): { wealth: string | undefined; seconds: number } {
  const start = performance.now();
  const output = execFileSync(process.execPath, ["--import", "tsx", example, path], { encoding: "utf8" });
  return { wealth: /Online Newton: (\S+)/.exec(output)?.[1], seconds: (performance.now() - start) / 1000 };
}

console.log(
  `| Market | Final wealth | Expected | Seconds, whole process, median of ${RUNS} | |\n|---|---|---|---|---|`,
);
for (const { name, file, wealth, limit } of MARKETS) {
  const runs = Array.from({ length: RUNS }, () => run(join(folder, file))).sort((a, b) => a.seconds - b.seconds);
  const median = runs[RUNS >> 1];
  const verdict = median.wealth !== wealth ? "WRONG" : median.seconds >= limit ? `SLOWER THAN ${limit} s` : "ok";
  console.log(`| ${name} | ${median.wealth} | ${wealth} | ${median.seconds.toFixed(2)} | ${verdict} |`);
  if (verdict !== "ok") process.exitCode = 1;
}
