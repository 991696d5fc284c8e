import { setTimeout as sleep } from "node:timers/promises";
import { AdaptiveClassifier, AdaptiveRegressor, Bandit, BoostedClassifier, LabelJoin, save } from "online-newton";
import { readDecisions } from "online-newton/serve";
import { expect, test } from "vitest";
import { Random } from "../../support/random.js";
import { spawnServer } from "../command.js";
import { clientOf, newFolder, query, range, visit } from "../support.js";

const KILLS = 8;

/**
 * Runs `work` for each key at once, while the server is killed at random moments, some of them while it starts. Each
 * gets a `post` that resends until it is answered, and goes on until `isOver`. Gives the stopped service's folder.
 */
async function underFire(flags, keys, work) {
  const folder = newFolder();
  const random = new Random(5);
  let server = spawnServer(folder, flags);
  let [kills, resent, answered] = [0, 0, 0];
  let hasEnded = false;
  async function post(body) {
    for (;;) {
      const asked = server;
      try {
        const answer = await clientOf(await asked.address).post(body);
        answered++;
        return answer;
      } catch (error) {
        if (!asked.child.killed) throw error;
        resent++;
        while (server === asked) await sleep(5);
      }
    }
  }
  async function kill() {
    await server.address;
    for (; kills < KILLS && !hasEnded; kills++) {
      const isStarting = kills % 4 === 3;
      // By the count of answers, so that a slow machine gets as far as a fast one.
      const goal = answered + (isStarting ? 0 : 20 + random.below(200));
      while (answered < goal && !hasEnded) await sleep(5);
      await sleep(random.below(isStarting ? 600 : 30));
      await server.stop("SIGKILL");
      if (!hasEnded) server = spawnServer(folder);
    }
  }
  await Promise.all([kill(), ...keys.map((key) => work(key, post, () => kills === KILLS))]).finally(() => {
    hasEnded = true;
  });
  const { counts } = await clientOf(await server.address).status();
  expect(await server.stop()).toBe(0);
  expect(resent).toBeGreaterThan(KILLS / 2);
  return { folder, counts, models: Object.fromEntries(query(folder, "SELECT key, model FROM models")) };
}

const binary = { classes: [false, true], maxClasses: 2 };

test.each([
  ["--task binary", 8, 80, () => new AdaptiveClassifier(binary), (label) => label],
  // Such lists keep the thread that writes checkpoints busy.
  ["--task binary", 3, 600, () => new AdaptiveClassifier(binary), (label) => label],
  ["--task regression", 8, 80, () => new AdaptiveRegressor(), (label, i) => Number(label) + Math.sin(i)],
  ["--task binary --model boosted", 2, 80, () => new BoostedClassifier(binary), (label) => label],
])(
  "with %s, %i keys and lists of up to %i, killed under load, every answer and model is that of one unbroken run",
  async (flags, keys, longest, create, target) => {
    const joins = Object.fromEntries(range(keys, (key) => [`shop-${key}`, new LabelJoin({ model: create() })]));
    let events = 0;
    const { models, counts } = await underFire(flags, Object.keys(joins), async (key, post, isOver) => {
      const join = joins[key];
      const random = new Random(key.charCodeAt(5));
      function next(i) {
        const { features, label } = visit(i + random.below(7));
        const [id, y] = [Math.floor(i / 3), target(label, i)];
        if (i % 3 === 0) return [{ id, features }, join.predict(id, features).toJSON()];
        // Some labels come at once, and some for rows that have long been on disk.
        const late = id % 2 ? id : id - 400;
        if (i % 3 === 1 && late >= 0) return [{ id: late, label: y }, { status: join.label(late, y).status }];
        const expected = join.model.predictPending(features).toJSON();
        join.model.learnOne(features, y);
        return [{ id: `whole-${i}`, features, label: y }, expected];
      }
      for (let i = 0; !isOver(); ) {
        const steps = range(random.uniform() < 0.5 ? 1 : 1 + random.below(longest), () => next(i++));
        const sent = steps.map(([event]) => ({ key, ...event }));
        const answers = [await post(sent.length === 1 ? sent[0] : sent)].flat();
        const gist = ({ status, prediction, probabilities }) => JSON.stringify([status, prediction, probabilities]);
        expect(answers.map(gist)).toEqual(steps.map(([, expected]) => gist(expected)));
        events += sent.length;
      }
    });
    expect(counts.events - counts.resent).toBe(events);
    for (const [key, { model }] of Object.entries(joins)) expect(models[key], key).toBe(save(model));
  },
);

test("a bandit that is killed under load draws and learns as one unbroken run, and logs each choice once", async () => {
  const bandit = new Bandit({ actions: ["a", "b", "c"], epsilon: 0.1, seed: 7 });
  const log = [];
  const flags = "--task bandit --actions a,b,c --epsilon 0.1 --seed 7";
  const { models, folder } = await underFire(flags, [""], async (_key, post, isOver) => {
    const choices = [];
    for (let id = 0; !isOver(); id++) {
      const { features, label } = visit(id);
      const choice = bandit.choose(features);
      choices.push([choice, choice.action === (label ? "a" : "b")]);
      expect(await post({ id, features })).toEqual({ id, action: choice.action, probability: choice.probability });
      if (id < 20) continue;
      const [earlier, reward] = choices[id - 20];
      bandit.learn(earlier, reward);
      log.push({ ...earlier.toJSON(), reward });
      expect((await post({ id: id - 20, label: reward })).status).toBe("learned");
    }
  });
  expect(models[""] === save(bandit)).toBe(true);
  expect([...readDecisions(folder)]).toMatchObject(log);
});
