import { DuckDBInstance } from "@duckdb/node-api";
import { Bandit, save } from "online-newton";
import { expect, test } from "vitest";
import { csv, random, workspace } from "./run.js";

/** "007" pays members and "7" the others, so each is worth 0.5 and "none" nothing. */
const ACTIONS = ["007", "7", "none"];
const pays = (member, action) => action === (member ? "007" : "7");

function choices(count, bandit = new Bandit({ actions: ACTIONS, epsilon: 1, seed: 1 })) {
  const next = random(1);
  return Array.from({ length: count }, () => {
    const member = next() < 0.5;
    const choice = bandit.choose({ member });
    bandit.learn(choice, pays(member, choice.action));
    return { ...choice.toJSON(), reward: pays(member, choice.action) };
  });
}

const LOG = choices(300);
const jsonl = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");
const TRUTHS = { "bandit.json": 1, "007": 0.5, 7: 0.5, ran: 1 / 3, uniform: 1 / 3, none: 0 };
const wrong = ({ ranking }) => ranking.filter(({ name, lower, upper }) => lower > TRUTHS[name] || upper < TRUTHS[name]);

test("a bandit's own log ranks what ran, the fixed actions, the uniform choice and a saved bandit", () => {
  const bandit = new Bandit({ actions: ACTIONS, epsilon: 0, seed: 2 });
  choices(300, bandit);
  const { ok, json } = workspace({ "log.jsonl": jsonl(LOG), "bandit.json": save(bandit) });
  const lines = ok("evaluate log.jsonl bandit.json").stdout.trimEnd().split("\n");
  expect(lines[0]).toMatch(/^Policy +Reward +95% interval +Lead +95% interval +Effective rows +Verdict$/);
  expect(lines[1]).toMatch(/^bandit.json +(1\.0|0\.9).* better$/);
  expect(lines[6]).toMatch(/^Always "none" +0\.0.* worse$/);
  const piped = json("evaluate --level 0.99", jsonl(LOG));
  expect([piped.rows, piped.ranking.length, wrong(piped)]).toEqual([300, 5, []]);
});

test("another system's table is read by its usual names, and a column that gives the reward away does no harm", () => {
  const rows = LOG.map(({ x, action, reward }) => ({
    Member: x.member,
    "Item ID": action,
    Propensity_Score: "33.333%",
    Clicked: reward ? "yes" : "no",
    revenue: 20 * reward,
  }));
  const { ok, json } = workspace({ "log.csv": csv(rows) });
  const { stdout, stderr } = ok("evaluate log.csv --level 0.99 --json");
  const [blind, informed] = [JSON.parse(stdout), json("evaluate log.csv --level 0.99 --context member")];
  expect([blind.ranking.length, wrong(blind), wrong(informed)]).toEqual([5, [], []]);
  expect(stderr).toContain('use --context to name those of "Member", "revenue"');
  const [wide, narrow] = [blind, informed].map(({ ranking: [{ lower, upper }] }) => upper - lower);
  expect(narrow).toBeLessThan(0.7 * wide);
});

test("a bad probability, a missing reward and an unknown column are named", () => {
  const { run, json } = workspace({
    "log.csv": "action,probability,reward\na,0.5,1\nb,0.5,\nb,1.5,0\n",
    "log.jsonl": jsonl([LOG[0], { ...LOG[1], probability: 0 }]),
    "other.csv": "offer,p,reward\na,0.5,1\n",
  });
  expect(run("evaluate log.csv").stderr).toMatch(/log.csv, line 3, column "reward": .* use --default-reward 0/);
  expect(run("evaluate log.csv --default-reward 0").stderr).toMatch(/log.csv, line 4: The probability must .* not 1.5/);
  expect(json("evaluate log.csv --default-reward 0 --on-error skip").rows).toBe(2);
  expect(run("evaluate log.jsonl")).toMatchObject({ status: 1, stderr: expect.stringMatching(/line 2: The prob/) });
  expect(run("evaluate other.csv").stderr).toMatch(/other.csv: .* with --action. The columns are "offer", "p"/);
});

test("numerals as text are numbers, and actions that differ only in letter case are pointed out", () => {
  const lines = [
    { x: {}, action: "red", probability: "0.5", reward: "12.5" },
    { x: {}, action: "RED", probability: "0.5", reward: "2.5" },
  ];
  const { stdout, stderr } = workspace().ok("evaluate --json", jsonl(lines));
  expect(JSON.parse(stdout).ranking.find(({ kind }) => kind === "ran").reward).toBe(7.5);
  expect(stderr).toContain('"red", "RED" count as different actions');
});

test("a partitioned folder of Parquet is a log, as the same rows in CSV are", async () => {
  const rows = LOG.map(({ action, probability, reward }, i) => ({
    action: `a${action}`,
    probability,
    reward: Number(reward),
    half: Number(i >= 150),
  }));
  const { cwd, json } = workspace({ "log.csv": csv(rows) });
  const database = await (await DuckDBInstance.create()).connect();
  await database.run(`copy (from '${cwd}/log.csv') to '${cwd}/log' (format parquet, partition_by half)`);
  expect(json("evaluate log")).toEqual(json("evaluate log.csv"));
});
