import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { save } from "../../src/index.js";
import { modelOf } from "../table/support.js";
import { csv, sales, workspace } from "./run.js";

const rows = sales(60);
const many = (count, make) => csv(Array.from({ length: count }, (_, i) => make(i)));
const word = (i) => `w${String(i).replace(/\d/g, (digit) => "abcdefghij"[digit])}`;
const FILES = {
  "a.csv": csv(rows.map(({ shop, price, sold }) => ({ shop, price, sold }))),
  "b.csv": csv(sales(60, 2).map(({ shop, price, sold }) => ({ shop, price, sold }))),
  "x.csv": csv(rows.map(({ price, sold }) => ({ x: price, y: sold }))),
  "two.csv": csv(rows.map(({ price }) => ({ x: price, y: price > 5 }))),
  "sorted.csv": csv(rows.map(({ price, sold }) => ({ x: price, y: sold })).sort((a, b) => a.y - b.y)),
  "by-x.csv": csv(rows.map(({ price, sold }) => ({ x: price, y: sold })).sort((a, b) => a.x - b.x)),
  "by-class.csv": many(90, (i) => ({ x: i % 7, y: word(Math.floor(i / 30)) })),
  "codes.csv": many(90, (i) => ({ x: i % 7, y: i % 3 })),
  "clash.csv": "x,prediction,y\n1,5,2.5\n2,6,3.5\n",
  "renamed.csv": "x,mine,y\n1,5,2.5\n2,6,3.5\n",
  "classes.csv": many(1300, (i) => ({ x: i % 7, y: word(i < 1100 ? i % 3 : i - 1100) })),
  "ids.csv": many(2100, (i) => ({ id: word(i), y: i / 7 - (i % 9) })),
  "own.json": save(modelOf({ x: 1, y: 1 })),
};

const X = "learn x.csv --target y";
const SAVE = `${X} --save m.json`;
const BY = "learn a.csv --target sold --by shop";
const IDS = "learn ids.csv --target y --categorical id";
const CLASSES = "learn classes.csv --target y --save m.json";

/** What the command line says, the line that makes it say so, that line with the advice followed, and any lines before. */
const CASES = [
  ["There is no target. Name its column with --target.", "learn x.csv", X],
  [
    "--lr needs --optimizer. The adaptive models have no learning rate.",
    `${X} --lr 1`,
    `${X} --lr 1 --optimizer newton`,
  ],
  ["--eps needs --optimizer newton, adagrad or adam.", `${X} --eps 1`, `${X} --eps 1 --optimizer adam`],
  [
    "--forgetting needs --optimizer newton. The adaptive models follow drift by themselves.",
    `${X} --forgetting 0.99`,
    `${X} --forgetting 0.99 --optimizer newton`,
  ],
  [
    "--optimizer learns a plain linear model. Leave out either that or --no-drift.",
    `${X} --optimizer sgd --no-drift`,
    `${X} --optimizer sgd`,
  ],
  [
    "The target has more than two classes, and --optimizer learns two classes or a number. " +
      "Leave --optimizer out, or use --task regression if they are amounts.",
    "learn codes.csv --target y --optimizer sgd",
    "learn codes.csv --target y --optimizer sgd --task regression",
  ],
  ["--max-keys needs --by.", "learn a.csv --target sold --max-keys 5", `${BY} --max-keys 5`],
  ["--seed needs --shuffle.", `${X} --seed 2`, `${X} --seed 2 --shuffle`],
  ["--checkpoint-every needs --save.", `${X} --checkpoint-every 9`, `${SAVE} --checkpoint-every 9`],
  ["--resume needs --save, to name the interrupted run's model.", `${X} --resume`, `${SAVE} --resume`],
  ["--save needs the name of a file.", `${X} --save -`, SAVE],
  ["--report needs the name of a file.", `${X} --report -`, `${X} --report r.html`],
  [
    "--json and --predictions - both need standard output. Name a file.",
    `${X} --json --predictions -`,
    `${X} --json --predictions p.csv`,
  ],
  [
    "--keep prediction would repeat a name of the output. Rename that column.",
    "learn clash.csv --target y --predictions - --keep prediction",
    "learn renamed.csv --target y --predictions - --keep mine",
  ],
  ["--delay must be a whole number from 0 to 1000000", `${X} --delay 2e6`, `${X} --delay 1000000`],
  ["--level must be", `${X} --level 90`, `${X} --level 0.9`],
  ["--seed must be", `${X} --shuffle --seed 0.5`, `${X} --shuffle --seed 0`],
  ["--max-keys must be", `${BY} --max-keys 0`, `${BY} --max-keys 3`],
  ["--checkpoint-every must be", `${SAVE} --checkpoint-every 0`, `${SAVE} --checkpoint-every 20`],
  ["--top must be", "inspect m.json --top 0.5", "inspect m.json --top 1", SAVE],
  [
    "Quantiles are for a regression, and this task is binary. Leave out --quantiles.",
    "predict m.json two.csv --quantiles 0.5",
    "predict m.json two.csv",
    "learn two.csv --target y --save m.json",
  ],
  [
    "A linear model gives no quantiles. Leave out --quantiles, or learn without --optimizer.",
    "predict m.json x.csv --quantiles 0.5",
    "predict m.json x.csv",
    `${SAVE} --optimizer sgd`,
  ],
  [
    "--threshold must be a number from 0 to 1",
    "predict m.json two.csv --threshold 30",
    "predict m.json two.csv --threshold 0.3",
    "learn two.csv --target y --save m.json",
  ],
  [
    "A threshold is for two classes, and this task is regression. Leave out --threshold.",
    "predict m.json x.csv --threshold 0.3",
    "predict m.json x.csv",
    SAVE,
  ],
  [
    "The model has diverged. Lower --lr, scale the target, or leave out --optimizer.",
    `${X} --optimizer sgd --lr 2`,
    `${X} --optimizer sgd --lr 0.1`,
  ],
  [
    "If their order means nothing, use --shuffle.",
    "learn sorted.csv --target y",
    "learn sorted.csv --target y --shuffle",
  ],
  [
    "Unless that is the order of time, use --shuffle.",
    "learn by-x.csv --target y",
    "learn by-x.csv --target y --shuffle",
  ],
  [
    "If their order is that of time, use --no-shuffle.",
    "learn by-class.csv --target y",
    "learn by-class.csv --target y --no-shuffle",
  ],
  ["This model has no keys. Leave out --key.", "inspect m.json --key Oslo", "inspect m.json", SAVE],
  [
    "Add --key to see one model's strongest features.",
    "inspect m.json",
    "inspect m.json --key Oslo",
    `${BY} --save m.json`,
  ],
  [
    "This model is frozen, and has no live one. Leave out --recent.",
    "predict f.json x.csv --recent",
    "predict f.json x.csv",
    `${X} --save-frozen f.json`,
  ],
  [
    "f.json holds a frozen model, which cannot learn. Use the file of --save.",
    "learn x.csv --load f.json",
    "learn x.csv --load m.json",
    `${SAVE} --save-frozen f.json`,
  ],
  [
    "m.json holds a window of your rows, to go on learning from. --save-frozen saves a model that holds none.",
    `${SAVE} --model boosted`,
    `${X} --save-frozen m.json --model boosted`,
  ],
  [
    "m.json learned without --no-drift, and a saved model keeps its settings. Leave out --no-drift.",
    "learn x.csv --load m.json --no-drift",
    "learn x.csv --load m.json",
    SAVE,
  ],
  [
    "m.json learned with --delay 2, and a saved model keeps its settings. Leave out --delay.",
    "learn x.csv --load m.json --delay 3",
    "learn x.csv --load m.json",
    `${SAVE} --delay 2`,
  ],
  [
    "own.json does not record how far its input was read. Leave out --resume.",
    "learn x.csv --load own.json --resume",
    "learn x.csv --load own.json",
  ],
  ["The run to resume was not shuffled. Leave out --shuffle.", `${SAVE} --resume --shuffle`, `${SAVE} --resume`, SAVE],
  [
    "The run to resume was shuffled. Leave out --no-shuffle.",
    `${SAVE} --resume --no-shuffle`,
    `${SAVE} --resume`,
    `${SAVE} --shuffle --seed 4`,
  ],
  [
    "The run to resume was shuffled with another seed. Pass --seed 4.",
    `${SAVE} --resume --shuffle --seed 5`,
    `${SAVE} --resume --shuffle --seed 4`,
    `${SAVE} --shuffle --seed 4`,
  ],
  [
    "This is not the input that the run to resume had shuffled. To go on learning from new input, pass --load without --resume.",
    "learn b.csv --save m.json --shuffle --resume",
    "learn b.csv --save m.json --shuffle --load m.json",
    "learn a.csv --target sold --save m.json --shuffle",
  ],
  [
    "q.csv lacks the interrupted run's predictions. Give that run's file, or leave out --predictions.",
    `${SAVE} --resume --predictions q.csv`,
    `${SAVE} --resume`,
    `${SAVE} --predictions p.csv`,
  ],
  [
    "The model of the first 60 rows is saved in m.json. To go on, add --resume and leave out --predictions.",
    `${SAVE} --predictions /dev/full`,
    `${SAVE} --resume`,
  ],
  [
    "Raise --max-keys, or choose a key with fewer values. --on-error skip passes over such rows. " +
      "The model of the first 3 rows is saved in m.json. Add --resume to go on from there.",
    `${BY} --save m.json --max-keys 2`,
    `${BY} --save m.json --max-keys 3 --resume`,
  ],
  [
    "raise --max-classes. --on-error skip passes over such rows. " +
      "The model of the first 1,200 rows is saved in m.json. It keeps this limit, so learn a new one",
    CLASSES,
    `${CLASSES} --max-classes 200`,
  ],
  [
    '"id" takes the linear model past its limit on categories. Leave out --optimizer: the adaptive model stays bounded. ' +
      "--on-error skip passes over such rows. The model of the first 2,048 rows is saved in m.json.",
    `${IDS} --save m.json --optimizer sgd`,
    `${IDS} --save m.json`,
  ],
];

const INTERRUPTED = "Interrupted. Saved m.json; add --resume to go on.";

test.each(CASES)("the advice works: %s", (says, line, followed, before = undefined) => {
  const { run, ok } = workspace(FILES);
  if (before) ok(before);
  const said = ({ stdout, stderr }) => stdout + stderr;
  expect(said(run(line))).toContain(says);
  expect(said(ok(followed))).not.toContain(says);
  const added = followed.match(/--[a-z-]+/g)?.filter((flag) => !line.includes(flag)) ?? [];
  for (const flag of added) expect(says).toContain(flag);
});

test(`the advice works: ${INTERRUPTED}`, async () => {
  const { json, start } = workspace({ "a.csv": csv(sales(1300)) });
  const { child, seen, lines, ended } = start(
    "learn --target sold --drop id --save m.json --save-frozen f.json --predictions -",
  );
  child.stdin.write(csv(sales(1100)));
  await lines(1100);
  child.kill("SIGINT");
  await ended;
  expect(seen.stderr).toContain(INTERRUPTED);
  expect(seen.stderr).toContain("f.json was not written");
  expect(json("learn a.csv --save m.json --resume").rows).toBe(1300);
});

/** The patterns of the messages in a source file that name a flag. */
function messagesIn(path) {
  const source = readFileSync(path, "utf8").replace(/^\s*(\/\/|\/?\*|\.option\(|.*online-newton ).*/gm, "");
  const flag = (option) => `--(no-)?${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  const piece = (text, i) => {
    if (i % 2 === 0) return text.replace(/[.*+?()[\]|]/g, "\\$&");
    const option = /^setting\("(\w+)"/.exec(text)?.[1];
    return option ? `${flag(option)}.*` : ".*";
  };
  const texts = [...source.matchAll(/phrase`([^`]*)`/g)]
    .map(([, text]) => text)
    .filter((text) => /setting\(|\{flag\}/.test(text));
  if (path.includes("/cli/")) {
    const strings = [...source.matchAll(/`([^`]*)`|"([^"\n]*)"/g)].map(([, template, plain]) => template ?? plain);
    texts.push(...strings.filter((text) => /--[a-z]/.test(text)));
  }
  const ranges = [...source.matchAll(/checkNumber\(setting\("(\w+)"/g)].map(([, option]) => `${flag(option)} must be`);
  const patterns = texts.map((text) =>
    text
      .split(/\$\{([^}]*)\}/)
      .map(piece)
      .join("")
      .replace(/^(\.\* ?)+/, ""),
  );
  return [...patterns, ...ranges];
}

test("every message of learn, predict and inspect that names a flag is followed above", () => {
  const within = (folder) => readdirSync(`src/${folder}`).map((name) => `src/${folder}/${name}`);
  const commands = ["run-learn", "predict", "inspect", "score-lines"].map((name) => `src/cli/${name}.ts`);
  // Other commands test their own, and a deck's advice is for pages, which have no flags.
  const paths = [...within("table"), ...within("node"), ...commands].filter(
    (path) => path.endsWith(".ts") && !/forecast|merge|log-file|deck/.test(path),
  );
  const patterns = paths.flatMap(messagesIn);
  const said = [INTERRUPTED, ...CASES.map(([says]) => says)];
  expect(patterns.length).toBeGreaterThan(40);
  expect(patterns.filter((pattern) => !said.some((says) => new RegExp(pattern).test(says)))).toEqual([]);
});
