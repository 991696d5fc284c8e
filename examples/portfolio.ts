// Online portfolio selection with the Newton method of Agarwal, Hazan, Kale and Schapire (2006).
//
//     npx tsx examples/portfolio.ts [FILE]
//
// FILE is a CSV, gzipped or not, with a column for each asset and a row for each day. A cell is a price relative:
// the day's closing price over the last one. With no FILE, the market is synthetic.
import { createReadStream } from "node:fs";
import { CurvatureMatrix, InputError, simplex } from "online-newton";
import { openTable } from "online-newton/stream";

/** The final wealth from a stake of 1, without trading costs. */
function newtonWealth(market: number[][]): number {
  const size = market[0].length;
  const curvature = new CurvatureMatrix({ size, eps: 1 });
  const portfolios = simplex();
  const b = new Float64Array(size);
  let shares: Float64Array = new Float64Array(size).fill(1 / size);
  let wealth = 1;
  for (const relatives of market) {
    const growth = relatives.reduce((sum, relative, i) => sum + relative * shares[i], 0);
    wealth *= growth;
    const gradient = relatives.map((relative) => relative / growth);
    curvature.update(gradient);
    for (let i = 0; i < size; i++) b[i] += 2 * gradient[i];
    // The 1/8 is the paper's tuning for markets. The regret guarantee does not cover it.
    const ideal = curvature.solve(b).map((share) => share / 8);
    shares = curvature.project(ideal, portfolios);
  }
  return wealth;
}

function buyAndHoldWealth(market: number[][]): number {
  const each = market[0].map((_, i) => market.reduce((wealth, relatives) => wealth * relatives[i], 1));
  return each.reduce((sum, wealth) => sum + wealth) / each.length;
}

async function readMarket(path: string): Promise<number[][]> {
  const table = await openTable(createReadStream(path), { name: path });
  const assets = table.schema.columns.filter(({ type }) => type !== "date").map(({ name }) => name);
  const market: number[][] = [];
  for await (const batch of table.batches()) {
    while (batch.next()) {
      const cells = new Map(batch.row.entries());
      const relatives = assets.map((asset) => Number(cells.get(asset)));
      const bad = relatives.findIndex((relative) => !(relative > 0 && relative < 10));
      if (bad >= 0) {
        const column = JSON.stringify(assets[bad]);
        batch.reject(new InputError(`${column} must be a price relative, such as 1.02: above 0 and below 10.`));
      }
      market.push(relatives);
    }
  }
  if (market.length === 0 || assets.length === 0) throw new InputError(`${path} holds no price relatives.`);
  return market;
}

/** Ten prices that wander and are pulled back towards 1, which is what rebalancing profits from. */
function syntheticMarket(): number[][] {
  let seed = 2006;
  const logPrices: number[] = Array(10).fill(0);
  return Array.from({ length: 2500 }, () =>
    logPrices.map((logPrice, i) => {
      seed = (seed * 48271) % 2147483647;
      const change = 0.1 * (seed / 2147483647 - 0.5) - 0.02 * logPrice;
      logPrices[i] += change;
      return Math.exp(change);
    }),
  );
}

const path: string | undefined = process.argv[2];
try {
  const market = path === undefined ? syntheticMarket() : await readMarket(path);
  console.log(`${market[0].length} assets, ${market.length} days`);
  console.log(`Buy and hold: ${buyAndHoldWealth(market).toFixed(6)}`);
  console.log(`Online Newton: ${newtonWealth(market).toFixed(6)}`);
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
