import { join } from "node:path";
import { expect, test } from "vitest";
import { cells, csv, PHISHING, workspace } from "../cli/run.js";
import { serve, spawnServer } from "./command.js";
import { range, visit } from "./support.js";

test("predict takes the model that a service has learned, with classes that are numbers", async () => {
  const { cwd, write, ok } = workspace();
  const { post, request, server } = await serve(join(cwd, "sizes"), "--task multiclass");
  const row = (i) => ({ ...visit(i).features, member: i % 2 === 0 });
  await post(range(600, (i) => ({ features: row(i), label: 1 + (i % 3) })));
  write("model.json", (await request("/model")).text);
  write("new.csv", csv(range(3, row)));
  const [head, ...lines] = cells(ok("predict model.json new.csv").stdout);
  expect(lines.map((line) => line[head.indexOf("prediction")])).toEqual(["1", "2", "3"]);
  for (const [i, line] of lines.entries())
    expect(Number(line[head.findIndex((name) => name.endsWith(`${i + 1}`))])).toBeGreaterThan(0.9);
  await expect(spawnServer(join(cwd, "sizes")).address).rejects.toThrow(
    /ended with 1: error: Another server is running/,
  );
  expect(await server.stop()).toBe(0);
});

test("--load serves what learn saved, and a token comes from the environment", async () => {
  const { cwd, ok, run } = workspace();
  ok(["learn", PHISHING, "--target", "is_phishing", "--save", "model.json"]);
  const { request } = await serve(join(cwd, "sites"), `--load ${join(cwd, "model.json")}`, {
    ONLINE_NEWTON_TOKEN: "secret",
  });
  const body = JSON.stringify({ features: { https: "0", empty_server_form_handler: "0" } });
  expect((await request("/events", { method: "POST", body })).status).toBe(401);
  const answer = await request("/events", { method: "POST", body, headers: { authorization: "Bearer secret" } });
  expect(answer.body.probabilities[1]).toBeGreaterThan(0.8);
  expect(run("serve open --task binary --host 0.0.0.0").stderr).toMatch(/Set ONLINE_NEWTON_TOKEN.*--host 127.0.0.1/);
});

test("a served bandit learns its rewards, shows its lead, and evaluate reads its folder while it runs", async () => {
  const { cwd, json, run } = workspace();
  const { post, status } = await serve(join(cwd, "offers"), "--task bandit --actions good,poor --epsilon 0.3 --seed 1");
  expect(run("evaluate offers").stderr).toMatch(/no choice with a reward yet/);
  for (let round = 0; round < 10; round++) {
    const answers = await post(range(40, (i) => ({ id: `${round} ${i}`, features: { i } })));
    await post(answers.map(({ id, action }, i) => ({ id, label: i % 10 < (action === "good" ? 8 : 2) })));
  }
  const bad = [
    { features: {}, label: 1 },
    { features: {}, actions: [] },
    { features: {}, actions: [{}] },
    { id: 1, label: "1" },
  ];
  expect((await post(bad)).map(({ error }) => error.field)).toEqual(["label", "actions", "actions", "label"]);
  expect(await post({ features: {}, actions: [{ id: "new", worth: 3 }] })).toEqual({
    action: { id: "new", worth: 3 },
    probability: 1,
  });

  await expect.poll(async () => (await status()).lead?.rows, { timeout: 60_000 }).toBe(400);
  const { actions, lead, quality } = await status();
  expect(actions[0]).toMatchObject({ id: "good", share: expect.closeTo(0.82, 1), reward: expect.closeTo(0.8, 1) });
  // A uniform choice earns 0.5.
  expect(lead.lower).toBeGreaterThan(0);
  expect(lead.lower).toBeLessThan(quality.overall.value - 0.5);
  expect(lead.upper).toBeGreaterThan(quality.overall.value - 0.5);
  const { rows, ranking } = json("evaluate offers");
  expect([rows, ranking.map(({ name }) => name)]).toEqual([400, ["good", "ran", "uniform", "poor"]]);
  expect(run("evaluate .").status).toBe(1);
});

test("evaluate says how many choices a default label still holds back", async () => {
  const { cwd, ok } = workspace();
  const folder = join(cwd, "offers");
  const first = await serve(folder, "--task bandit --actions a,b --epsilon 0.5");
  await first.post(
    range(40, (id) => [
      { id, features: {} },
      { id, label: id % 2 },
    ]).flat(),
  );
  await first.server.stop();
  const { post } = await serve(folder, "--default-label 0");
  await post([...range(3, (i) => ({ id: `late ${i}`, features: {} })), { id: "late 0", label: 1 }]);
  expect(ok("evaluate offers").stderr).toMatch(/Left out 3 choices.*Judged on 40 rows/s);
});
