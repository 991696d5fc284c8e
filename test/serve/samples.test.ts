import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { readDecisions } from "online-newton/serve";
import { expect, test } from "vitest";
import { VERSION } from "../../src/serve/database.js";
import { VERSION as FORMAT } from "../../src/snapshot/format.js";
import { start } from "./in-process.js";
import { newFolder } from "./support.js";

const HOME = fileURLToPath(new URL("samples", import.meta.url));
const samples = readdirSync(HOME, { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".db.gz"))
  .map((file) => file.slice(0, -".db.gz".length));

/** A later release may learn the journal's rows by other rules, so fractions need only be within a tenth. */
function roughly(expected) {
  const near = (value) => expect.closeTo(value, -Math.log10(0.2 * Math.max(Math.abs(value), 1)));
  return JSON.parse(JSON.stringify(expected), (_, value) =>
    typeof value === "number" && !Number.isInteger(value) ? near(value) : value,
  );
}

test("the present version of the folder has samples", () => {
  expect(samples, "npm run samples").toContain(join(`v${VERSION}-format-${FORMAT}`, "clicks"));
});

test.each(samples)("the folder %s opens whole, and goes on", async (name) => {
  const { events, answers, status, next, nextAnswers } = JSON.parse(readFileSync(join(HOME, `${name}.json`), "utf8"));
  const folder = newFolder();
  mkdirSync(folder);
  writeFileSync(join(folder, "service.db"), gunzipSync(readFileSync(join(HOME, `${name}.db.gz`))));
  writeFileSync(join(folder, "journal.db"), gunzipSync(readFileSync(join(HOME, `${name}.journal.gz`))));
  const first = await start({}, folder);
  expect(await first.status()).toMatchObject(roughly(status));
  expect(await first.post(events)).toEqual(answers);
  if (status.task === "bandit") expect([...readDecisions(folder)]).toHaveLength(status.rows);

  const second = await first.restart();
  expect(await second.post(next)).toEqual(roughly(nextAnswers));
  const labels = next.filter((event) => "label" in event).length;
  expect((await second.status()).counts).toMatchObject({
    resent: events.length,
    learned: status.counts.learned + labels,
  });
});
