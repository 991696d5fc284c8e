import { load, ROCAUC, save } from "online-newton";
import { expect, test } from "vitest";
import { Random } from "../support/random.js";

type Scored = [y: boolean, score: number, weight?: number];

/** The definition: over all pairs of a positive and a negative row, a win counts 1 and a tie a half. */
function byPairs(rows: Scored[]): number {
  let wins = 0;
  let pairs = 0;
  for (const [, high, a = 1] of rows.filter(([y]) => y)) {
    for (const [, low, b = 1] of rows.filter(([y]) => !y)) {
      wins += (a * b * (1 + Math.sign(high - low))) / 2;
      pairs += a * b;
    }
  }
  return wins / pairs;
}

/** The same for long streams without weights, by walking both classes' sorted scores. */
function byRanks(rows: Scored[]): number {
  const scoresOf = (label: boolean) => Float64Array.from(rows.filter(([y]) => y === label).map((row) => row[1])).sort();
  const [positives, negatives] = [scoresOf(true), scoresOf(false)];
  let [below, notAbove, wins] = [0, 0, 0];
  for (const score of positives) {
    while (negatives[below] < score) below++;
    while (negatives[notAbove] <= score) notAbove++;
    wins += (below + notAbove) / 2;
  }
  return wins / (positives.length * negatives.length);
}

function scored(rows: Scored[], metric = new ROCAUC()): ROCAUC {
  for (const row of rows) metric.update(...row);
  return metric;
}

test.each([1, 1e-200, 1e99])("a short stream with ties and weights near %d is scored exactly", (scale) => {
  const random = new Random(1);
  const rows = Array.from({ length: 300 }, (): Scored => {
    const y = random.uniform() < 0.3;
    return [y, Math.round(3 * random.normal() + (y ? 2 : 0)), random.below(4)];
  });
  const scaled = rows.map(([y, score, weight]): Scored => [y, score, weight * scale]);
  expect(scored(scaled).get()).toBeCloseTo(byPairs(rows), 12);
});

test("the score is 0 until both classes have been seen", () => {
  expect(scored([]).get()).toBe(0);
  expect(scored([[true, 0.9]]).get()).toBe(0);
});

const ROWS = 150_000;

// Each gives a row from the time, 0 to 1, a fair coin, noise that is higher for true, and a uniform draw.
const streams: Record<string, (time: number, y: boolean, noise: number, draw: number) => Scored> = {
  "clustered within 1e-9 of a half": (_, y, noise) => [y, 0.5 + 1e-10 * noise],
  "clustered at both ends": (_, y, noise) => [y, 1 / (1 + Math.exp(-12 * noise))],
  "drifting upwards": (time, y, noise) => [y, 20 * time + noise],
  "closing in on one point": (time, y, noise) => [y, noise * 1e-8 ** time],
  "spreading out": (time, y, noise) => [y, noise * 1e8 ** time],
  "turning from right to wrong": (time, y, noise) => [y, time < 0.5 ? noise : -noise],
  "with one positive in 3,000": (_, y, noise, draw) => [y && draw < 1 / 1500, noise],
  "with one negative in 3,000": (_, y, noise, draw) => [y || draw > 1 / 1500, noise],
  "tied on five values": (_, y, noise) => [y, Math.max(-2, Math.min(2, Math.round(noise)))],
  "half tied on one value": (_, y, noise, draw) => [y, draw < 0.5 ? 0.25 : noise],
  "sorted by score": (time, _, __, draw) => [draw < time, time],
  "with all positives last, in a narrow band": (time, _, noise) => [
    time > 0.9,
    time > 0.9 ? 0.3 + 1e-6 * noise : noise,
  ],
  "with all positives last, among skewed scores": (time, _, __, draw) => [time > 0.9, time > 0.9 ? 1e-40 : draw ** 300],
};

function streamOf(make: (typeof streams)[string]): Scored[] {
  const random = new Random(2);
  return Array.from({ length: ROWS }, (_, i) => {
    const y = random.uniform() < 0.5;
    return make(i / ROWS, y, random.normal() + (y ? 0.5 : -0.5), random.uniform());
  });
}

test.each(Object.entries(streams))("a long stream %s is within 0.001 of exact, in bounded memory", (_, make) => {
  const rows = streamOf(make);
  const metric = scored(rows);
  expect(Math.abs(metric.get() - byRanks(rows))).toBeLessThan(0.001);
  expect(save(metric).length).toBeLessThan(600_000);
});

test("rows of other weights among a long stream's count in their places, as if it were read after each", () => {
  const rows = streamOf(streams["drifting upwards"])
    .slice(0, 24_000)
    .map(([y, score], i): Scored => [y, score, i % 700 === 0 ? 3 : 1]);
  const read = new ROCAUC();
  for (const row of rows) {
    read.update(...row);
    read.snapshot();
  }
  expect(save(scored(rows)) === save(read)).toBe(true);
});

test("reading, saving and loading in the middle of a long stream change no later result", () => {
  const rows = streamOf(streams["drifting upwards"]).slice(0, 50_000);
  const half = scored(rows.slice(0, 20_000));
  half.get();
  expect(scored(rows.slice(20_000), load(save(half), { as: ROCAUC })).get()).toBe(scored(rows).get());
});
