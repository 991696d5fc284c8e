// Records what a released build saves and says: npx tsx test/snapshot/release/record.ts FOLDER
// FOLDER is a checkout of the release after `npm run build`. The samples go to a folder named for its format version.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { BANDITS, banditLosses, playOn, prospects, trainedBandit, waitingChoices } from "./bandits.js";
import {
  ALL_SUBJECTS,
  ALL_WAITING,
  answers,
  type Build,
  facts,
  features,
  learnOn,
  losses,
  plain,
  trained,
  WAITING_ROWS,
} from "./models.js";
import { examples } from "./rows.js";
import { ALL_RUNS, CHECKPOINT, command, input, learnLine, probes, ROWS, type Run, shard, tableLosses } from "./runs.js";
import {
  forecastOf,
  forecastOn,
  SERIES,
  SHOP_DAYS,
  SHOP_FLAGS,
  SHOP_LATER,
  seriesLosses,
  shopLosses,
  shops,
  trainedForecaster,
} from "./series.js";

if (process.argv.length !== 3) throw new Error("Name the folder of a built release.");
const build: string = resolve(process.argv[2]);
const on: Build = await import(pathToFileURL(join(build, "dist/index.js")).href);
const folder: URL = new URL(`v${JSON.parse(on.save(new on.SGD())).version}/`, import.meta.url);
mkdirSync(folder, { recursive: true });

/** A sample holds the saved files as the very text that the release wrote. */
function write(name: string, sample: object): void {
  writeFileSync(new URL(`${name}.json.gz`, folder), gzipSync(JSON.stringify(sample), { level: 9 }));
}

for (const [name, subject] of Object.entries(ALL_SUBJECTS)) {
  const model = trained(on, subject);
  const said = { facts: facts(on, model), answers: answers(on, subject, model), losses: losses(on, subject, model) };
  write(name, { saved: on.save(model), ...said, laterError: model.isFrozen ? undefined : learnOn(on, subject, model) });
}

for (const name of ALL_WAITING) {
  const subject = ALL_SUBJECTS[name];
  const joined = new on.LabelJoin({ model: trained(on, subject), maxWaiting: WAITING_ROWS - 1, maxAge: 1000 });
  const rows = examples(WAITING_ROWS, 3);
  const pendings = rows.map(({ x }, id) => joined.predict(id, features(subject, x), { time: id }));
  joined.label(1, rows[1][subject.target], { time: 10 });
  const [saved, pending] = [on.save(joined), on.save(pendings[2])];
  const labelled = rows.map((row, id) => {
    const { status, pending } = joined.label(id, row[subject.target], { time: 20 });
    return plain([status, pending?.x, pending?.prediction, pending?.probabilities]);
  });
  const { counts, model } = joined;
  write(`waiting-${name}`, { saved, pending, labelled, counts, laterError: learnOn(on, subject, model) });
}

for (const [name, subject] of Object.entries(BANDITS)) {
  const bandit = trainedBandit(on, subject);
  const choices = waitingChoices(subject, bandit);
  const waiting = { choices: choices.map((choice) => on.save(choice)), logged: plain(choices) };
  const said = { answers: plain(prospects(subject, bandit)), losses: banditLosses(subject, bandit) };
  write(name, { saved: on.save(bandit), ...waiting, ...said, laterError: playOn(subject, bandit) });
}

for (const [name, subject] of Object.entries(SERIES)) {
  const model = trainedForecaster(on, subject);
  const said = { step: model.step, answers: plain(forecastOf(subject, model)), losses: seriesLosses(subject, model) };
  write(name, { saved: on.save(model), ...said, laterError: forecastOn(subject, model) });
}

const cwd: string = mkdtempSync(join(tmpdir(), "release-"));
const read = (file: string): string => readFileSync(join(cwd, file), "utf8");
const put = (file: string, text: string): void => writeFileSync(join(cwd, file), text);

function tableSample(run: Run, file: string, rows: number): object {
  const model = on.load(read(file), { as: on.TableModel });
  const metrics = model.metrics.map((metric) => [metric.name, metric.get()]);
  const [facts, own] = [plain({ rows: model.rows, metrics }), tableLosses(run, model, rows)];
  return { saved: read(file), facts, losses: own, frozenLosses: tableLosses(run, model.freeze(), rows) };
}

for (const [name, run] of Object.entries(ALL_RUNS)) {
  put(run.file, input(run, true));
  command(build, cwd, `${learnLine(run)} --checkpoint-every ${CHECKPOINT}`, true);
  const [stopped, written] = [tableSample(run, "model.json", CHECKPOINT), read("predictions.csv")];
  put(`new-${run.file}`, probes(run));
  const predicted = command(build, cwd, `predict model.json new-${run.file}`);
  put(run.file, input(run));
  const result = JSON.parse(command(build, cwd, `${learnLine(run)} --save-frozen frozen.json`));
  const ending = read("predictions.csv").split("\n").slice(-30).join("\n");
  write(name, { ...stopped, written, predicted, result, ending });
  write(`frozen-${name}`, tableSample(run, "frozen.json", ROWS));
}

const binary: Run = ALL_RUNS["run-binary"];
for (const turn of [0, 1]) {
  put(binary.file, shard(binary, turn));
  command(build, cwd, `learn ${binary.file} --target y ${binary.flags} --save ${turn}.json`);
}
command(build, cwd, "merge 0.json 1.json --save merged.json");
write("merged-run-binary", tableSample(binary, "merged.json", ROWS));

put("shops.csv", shops(0, SHOP_DAYS));
command(build, cwd, `forecast shops.csv ${SHOP_FLAGS} --save shops.json`);
const later: object[] = SHOP_LATER.map((days) => {
  put("shops.csv", shops(SHOP_DAYS, SHOP_DAYS + days));
  const results = JSON.parse(command(build, cwd, "forecast shops.csv --load shops.json --json"));
  return { series: results.series, losses: shopLosses(results, SHOP_DAYS + days) };
});
write("forecast-shops", { saved: read("shops.json"), later });
rmSync(cwd, { recursive: true });
