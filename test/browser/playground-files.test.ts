import { readFileSync, utimesSync } from "node:fs";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { csv, HOSTILE, HOSTILE_CSV, inSight, noise, overflow, PHISHING, PHONE, ranking } from "./harness.js";
import { until, usePlayground } from "./playground-harness.js";

const { cli, playground, write } = usePlayground();

test("a dropped file's names show as text, and its target can be changed", async () => {
  const page = await playground({ viewport: { width: 360, height: 740 } });
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "<img src=x>.csv"));
    return transfer;
  }, HOSTILE_CSV);
  await page.dispatchEvent("body", "drop", { dataTransfer });
  await until(page, "Finished 300 rows.");
  expect(await page.textContent(".features .name")).toBe(HOSTILE);
  expect(await page.locator("#target option").allTextContents()).toEqual([
    "choose…",
    HOSTILE,
    "noise",
    `<b>${HOSTILE}`,
  ]);
  await page.getByLabel("Target").selectOption(HOSTILE);
  await page.getByLabel("Task").selectOption("regression");
  await until(page, "Finished 300 rows.");
  expect(await page.textContent(".ranking .hint")).toContain(`${HOSTILE} (regression)`);
  expect(await page.locator("img, b, i").count()).toBe(0);
  expect(await overflow(page)).toBe(0);
});

test("a bad row is shown with its line and column, and can be skipped", async () => {
  const page = await playground();
  await page.setInputFiles("#file", write("bad.csv", `${readFileSync(PHISHING, "utf8")}0,0,oops,0,0,0,0,0,0,1\n`));
  await until(page, "Stopped by an error.");
  expect(await page.getByRole("alert").textContent()).toMatch(/bad\.csv, line 1252, column "https": "oops"/);
  expect(await page.textContent(".caveats")).toContain("An error ended the race");
  expect(await page.textContent(".notes")).toContain("line 1252");
  expect(await page.textContent("main")).not.toMatch(/No bad rows|--\w/);
  await page.getByRole("button", { name: "Skip bad rows" }).click();
  await until(page, "Finished 1,250 rows.");
  expect(await page.textContent(".notes")).toContain("Skipped 1 bad row");
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("an error leads to its control, which then reads the file, and the next file starts with none of it", async () => {
  const page = await playground();
  const rows = Array.from({ length: 60 }, (_, i) => `${i % 5},5;${i % 3};${i % 5 > 2 ? "yes" : "no"}\r\n`);
  await page.setInputFiles("#file", write("excel.csv", Buffer.from(`Größe;noise;sold\r\n${rows.join("")}`, "latin1")));
  await until(page, "Stopped by an error.");
  await page.getByRole("alert").getByRole("button", { name: "Encoding: windows-1252" }).click();
  expect(await page.inputValue("#encoding")).toBe("windows-1252");
  await until(page, "Finished 60 rows.");
  await page.getByRole("group", { name: "Leave out" }).getByLabel("noise").check();
  await page.getByLabel("Decimal mark").selectOption("comma");
  await until(page, "Finished 60 rows.");
  expect(await page.locator(".features .name").first().textContent()).toBe("Größe");
  expect(await page.textContent(".notes")).toMatch(/Left out.*"noise"/);

  await page.setInputFiles(
    "#file",
    write(
      "next.csv",
      csv("Höhe,noise,y", 80, (i) => [`${i % 5}.125`, i % 3, Number(i % 5 > 2)]),
    ),
  );
  await until(page, "Finished 80 rows.");
  expect(await page.textContent(".notes")).toContain('Numbers (2 columns): "Höhe", "noise"');
  expect([await page.inputValue("#encoding"), await page.inputValue("#decimal")]).toEqual(["", ""]);
});

test("a file that was mended on disk is asked for again", async () => {
  const page = await playground();
  const rows = csv("a,y", 50, (i) => [noise(i), i % 2]);
  const path = write("ragged.csv", `${rows}\n1,0,0\n`);
  await page.setInputFiles("#file", path);
  await until(page, "Stopped by an error.");
  write("ragged.csv", rows);
  utimesSync(path, 1e9, 1e9);
  await page.getByRole("button", { name: "Run again" }).click();
  await expect.poll(() => page.textContent("#error")).toMatch(/^ragged\.csv has changed.*Drop it again/);
  await page.setInputFiles("#file", path);
  await until(page, "Finished 50 rows.");
});

test("where the last column is no target the page asks for one, and it explains the words that count", async () => {
  const page = await playground();
  const name = (i: number) => [...String(i)].map((digit) => "bcdfghjklm"[Number(digit)]).join("");
  const message = (i: number) => `hello there ${name(i)} ${noise(i) > 0 ? `call 0${8001234500 + i}` : ""}`;
  await page.setInputFiles(
    "#file",
    write(
      "sms.csv",
      csv("label,message", 400, (i) => [noise(i) > 0 ? "spam" : "ham", message(i)]),
    ),
  );
  await until(page, "Waiting for a target.");
  expect(await page.textContent("#error")).toMatch(/^Which column should be predicted/);
  expect(await page.evaluate(() => document.activeElement?.id)).toBe("target");
  await page.getByLabel("Target").selectOption("label");
  await until(page, "Finished 400 rows.");
  expect(await page.textContent("#learner")).toContain("Newton (cannot save text or IDs)");
  await page.getByRole("radio", { name: "Adaptive" }).check();
  expect(await page.locator(".features .name").allTextContents()).toContain("message has a number of 11 digits");
  expect(await page.textContent("main")).not.toContain("message:0");
});

test("a file sorted by its target is shuffled, and kept in order it names the control that shuffles it", async () => {
  const page = await playground();
  await page.setInputFiles(
    "#file",
    write(
      "sorted.csv",
      csv("a,y", 300, (i) => [Math.floor(i / 100) + noise(i), "pqr"[Math.floor(i / 100)]]),
    ),
  );
  await until(page, "Finished 300 rows.");
  expect(await page.textContent(".notes")).toMatch(/sorted by their class.*untick “Shuffle the rows”/);
  await page.getByLabel("Shuffle the rows").uncheck();
  await until(page, "Finished 300 rows.");
  expect(await page.textContent(".caveats")).toMatch(/sorted by the target.*use “Shuffle the rows”/);
  expect(Object.keys(await ranking(page))).toContain("Last label");
  await page.getByLabel("Shuffle the rows").check();
  await until(page, "Finished 300 rows.");
  expect(await page.textContent(".caveats")).not.toContain("sorted");
  expect(Object.keys(await ranking(page))).not.toContain("Last label");
});

test("a file that cannot be read leaves no earlier results on show", async () => {
  const page = await playground();
  await page.setInputFiles("#file", write("empty.csv", ""));
  await until(page, "Stopped by an error.");
  expect(await page.getByRole("alert").textContent()).toContain("empty");
  expect(await page.isVisible("#results")).toBe(false);
  expect(await page.isDisabled("#download")).toBe(true);
});

const ARFF = `@relation shop
@attribute 'unit price' numeric
@attribute floor {1,2,3}
@attribute sales numeric
@data
${csv("% a comment", 300, (i) => [noise(i), 1 + (i % 3), 5 * noise(i) + (i % 3 === 1 ? 4 : 0) + noise(i, 1)])}`;

test.each([
  ["Parquet", () => resolve("test/io/files/shop.parquet"), '"town"'],
  ["gzipped ARFF", () => write("shop.arff.gz", gzipSync(ARFF)), '"floor"'],
])("%s races as on the command line, with the file's own types", async (_, file, category) => {
  const page = await playground();
  await page.setInputFiles("#file", file());
  await until(page, "Finished 300 rows.");
  expect(await page.textContent(".notes")).toContain(`Categories (1 column): ${category}`);
  const table = await ranking(page);
  for (const { name, metrics } of JSON.parse(cli("compare", file(), "--target", "sales", "--json")).learners) {
    expect(Number(table[name][0]) / metrics.RMSE, name).toBeCloseTo(1, 2);
  }
});

test("each message names controls and no flag, and the control then reads the file", async () => {
  const page = await playground();
  const drop = async (name: string, text: string, status: string) => {
    await page.setInputFiles("#file", write(name, text));
    await until(page, status);
    expect(await page.textContent("main")).not.toMatch(/--\w|\bpass “/);
  };
  const follow = (name: string) => page.getByRole("alert").getByRole("button", { name }).click();

  await drop("quote.tsv", 'text\ty\n"great film\tpos\nplain\tneg\nsaid "ok" then\tneg\n', "Stopped by an error.");
  await follow("Keep quotes as text");
  await until(page, "Finished 3 rows.");

  const bare = csv("39,clerk,low", 39, (i) => [20 + i, ["clerk", "cook"][i % 2], i % 3 ? "low" : "high"]);
  await drop("bare.csv", bare, "Stopped by an error.");
  await page.setViewportSize(PHONE.viewport);
  await follow("Column names");
  expect([await page.textContent(".advice"), await inSight(page, ".advice")]).toEqual([
    await page.textContent("#error"),
    true,
  ]);
  await page.keyboard.type("age, job, pay\n");
  await until(page, "Finished 40 rows.");

  await drop(
    "regions.csv",
    csv("a,region", 30, (i) => [i % 3, ["EU", "NA", "APAC"][i % 3]]),
    "Finished 20 rows.",
  );
  expect(await page.textContent(".notes")).toContain("“Keep NA as a value”");
  await page.getByText("More ways to read it").click();
  await page.getByLabel("Keep NA as a value").check();
  await until(page, "Finished 30 rows.");
});

test("a column that cannot be read is still on offer, to be left out", async () => {
  const page = await playground();
  const lines = Array.from({ length: 60 }, (_, i) => `1,${100 + i}\t${i % 7}\t${Number(i % 7 > 3)}\n`);
  await page.setInputFiles("#file", write("commas.tsv", `sum\ta\ty\n${lines.join("")}`));
  await until(page, "Stopped by an error.");
  await page.getByText("More ways to read it").click();
  const leaveOut = (name: string) =>
    page.getByRole("group", { name: "Leave out" }).getByLabel(name, { exact: true }).click();
  await leaveOut("sum");
  await until(page, "Finished 60 rows.");

  await leaveOut("a");
  await expect.poll(() => page.textContent(".notes")).toMatch(/Left out.*"sum", "a"/);
  await leaveOut("a");
  await expect.poll(() => page.textContent(".notes")).toMatch(/Numbers \(1 column\): "a"/);
});

test("a file that is sorted by its class scores as on the command line, with Shuffle or without", async () => {
  const page = await playground();
  const path = write(
    "sorted.csv",
    csv("a,y", 300, (i) => [noise(i) + Number(i >= 150), i < 150 ? "cat" : "dog"]),
  );
  const loss = (...flags: string[]) =>
    JSON.parse(cli("compare", path, "--target", "y", "--json", ...flags))
      .learners.find(({ name }) => name === "Adaptive")
      .metrics.LogLoss.toPrecision(4);
  await page.setInputFiles("#file", path);
  await until(page, "Finished 300 rows.");
  expect([(await ranking(page)).Adaptive[0], await page.isChecked("#shuffle")]).toEqual([loss(), true]);
  await page.uncheck("#shuffle");
  await until(page, "Finished 300 rows.");
  expect((await ranking(page)).Adaptive[0]).toBe(loss("--no-shuffle"));
});

test("a class that comes late starts the race again, and it scores as on the command line", async () => {
  const path = write(
    "late.csv",
    csv("a,y", 2000, (i) => {
      const kind = (noise(i) > 0 ? 1 : 0) + (i > 1500 && noise(i, 1) > 0 ? 1 : 0);
      return [kind + noise(i, 2), ["ant", "bee", "cow"][kind]];
    }),
  );
  const page = await playground();
  await page.setInputFiles("#file", path);
  await until(page, "Finished 2,000 rows.");
  const { task, metrics } = JSON.parse(cli("learn", path, "--target", "y", "--json"));
  expect([task, (await ranking(page)).Adaptive[0]]).toEqual(["multiclass", metrics.LogLoss.toPrecision(4)]);
});
