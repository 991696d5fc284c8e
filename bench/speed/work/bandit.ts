/** Plays a large bandit, and prints what it holds and what a step costs. Needs `--expose-gc`. */
import { type Action, Bandit, save } from "online-newton";
import { uniform, vector } from "../data.js";
import { settings } from "./serve.js";

export interface BanditCosts {
  /** The most that was held at any tenth of the run, with all of the kernel's memory, used or not. */
  readonly bytes: number;
  readonly savedBytes: number;
  /** CPU seconds for each call, in the run's second half. */
  readonly choose: number;
  readonly learn: number;
  /** The rewards of that half, over those that uniform choices would have had. */
  readonly gain: number;
}

interface Round {
  readonly x: Readonly<Record<string, number | string>> | readonly number[];
  readonly actions: readonly Action[];
  chance(action: number): number;
}

const given = settings({ world: "numbers", events: "1000" });
const events = Number(given.events);
const random = uniform(1);
const below = (count: number): number => Math.floor(count * random());

/** 100 actions, each of which pays by its own mix of 100 numbers. */
function numbers(): () => Round {
  const tastes = Array.from({ length: 100 }, () => vector(100, random));
  const actions = [...tastes.keys()];
  return () => {
    const x = vector(100, random);
    const score = (action: number): number => x.reduce((sum, value, i) => sum + value * tastes[action][i], 0);
    return { x, actions, chance: (action) => 1 / (1 + Math.exp(1 - score(action))) };
  };
}

/** 3,000 films with two of 20 genres, 20 of them on offer, and 20,000 users, of whom a few come often. */
function films(): () => Round {
  const catalogue = Array.from({ length: 3000 }, (_, id) => {
    return { id, genres: [`g${below(20)}`, `g${below(20)}`], year: 1980 + below(45) };
  });
  return () => {
    const [user, first] = [Math.floor(20_000 ** random()), below(3000)];
    const actions = Array.from({ length: 20 }, (_, i) => catalogue[(first + 149 * i) % 3000]);
    const chance = (action: number): number => (actions[action].genres.includes(`g${user % 20}`) ? 0.6 : 0.05);
    return { x: { user: `u${user}`, hour: below(24) }, actions, chance };
  };
}

function held(): number {
  // The array buffers that one collection finds dead are given back by the start of the next.
  for (let i = 0; i < 3; i++) (gc as NodeJS.GCFunction)();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

const next = given.world === "numbers" ? numbers() : films();
const before = held();
const bandit = new Bandit({ seed: 1, maxActions: 3000 });
let [bytes, choose, learn, earned, usual] = [0, 0, 0, 0, 0];
for (let event = 1; event <= events; event++) {
  const { x, actions, chance } = next();
  const start = cpuSeconds();
  const choice = bandit.choose(x, actions);
  const chosen = cpuSeconds();
  const taken = chance(actions.indexOf(choice.action));
  bandit.learn(choice, random() < taken);
  if (event > events / 2) {
    learn += (cpuSeconds() - chosen) / (events / 2);
    choose += (chosen - start) / (events / 2);
    earned += taken;
    usual += chance(below(actions.length));
  }
  if (event % (events / 10) === 0) bytes = Math.max(bytes, held() - before);
}
console.log(
  JSON.stringify({ bytes, savedBytes: save(bandit).length, choose, learn, gain: earned / usual } satisfies BanditCosts),
);
