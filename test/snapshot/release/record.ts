// Records what a released build saves and says: npx tsx test/snapshot/release/record.ts FOLDER
// FOLDER is a checkout of the release after `npm run build`. The samples go to a folder named for its format version.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { answers, type Build, features, learnOn, plain, SUBJECTS, trained, WAITING, WAITING_ROWS } from "./models.js";
import { examples } from "./rows.js";
import { CHECKPOINT, command, input, learnLine, probes, RUNS } from "./runs.js";

if (process.argv.length !== 3) throw new Error("Name the folder of a built release.");
const build: string = resolve(process.argv[2]);
const on: Build = await import(pathToFileURL(join(build, "dist/index.js")).href);
const folder: URL = new URL(`v${JSON.parse(on.save(new on.SGD())).version}/`, import.meta.url);
mkdirSync(folder, { recursive: true });

/** A sample holds the saved files as the very text that the release wrote. */
function write(name: string, sample: object): void {
  writeFileSync(new URL(`${name}.json.gz`, folder), gzipSync(JSON.stringify(sample), { level: 9 }));
}

for (const [name, subject] of Object.entries(SUBJECTS)) {
  const model = trained(on, subject);
  write(name, { saved: on.save(model), answers: answers(on, subject, model), laterError: learnOn(on, subject, model) });
}

for (const name of WAITING) {
  const subject = SUBJECTS[name];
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

for (const [name, run] of Object.entries(RUNS)) {
  const cwd = mkdtempSync(join(tmpdir(), "release-"));
  const read = (file: string): string => readFileSync(join(cwd, file), "utf8");
  writeFileSync(join(cwd, run.file), input(run, true));
  command(build, cwd, `${learnLine(run)} --checkpoint-every ${CHECKPOINT}`, true);
  const [saved, written] = [read("model.json"), read("predictions.csv")];
  writeFileSync(join(cwd, `new-${run.file}`), probes(run));
  const predicted = command(build, cwd, `predict model.json new-${run.file}`);
  writeFileSync(join(cwd, run.file), input(run));
  const result = JSON.parse(command(build, cwd, learnLine(run)));
  const ending = read("predictions.csv").split("\n").slice(-30).join("\n");
  write(name, { saved, written, predicted, result, ending });
  rmSync(cwd, { recursive: true });
}
