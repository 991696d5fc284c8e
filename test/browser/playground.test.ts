import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { phishing } from "../../src/datasets/index.js";
import { csv, inSight, LAPTOP, noise, overflow, PHISHING, PHONE, pixelsOf, ranking } from "./harness.js";
import { until, usePlayground } from "./playground-harness.js";

const { address, bound, cli, download, faults, playground, write } = usePlayground();

/** The numbers in one column of `predict`'s output. */
function predicted(model: string, file: string, column: string): number[] {
  const [header, ...lines] = cli("predict", model, file)
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  return lines.map((cells) => Number(cells[header.indexOf(column)]));
}

test("the server listens on loopback, and serves the page's files only", async () => {
  expect(bound().address).toBe("127.0.0.1");
  expect((await fetch(`${address()}package.json`)).status).toBe(404);
});

test("the browser forbids the page and its worker to send anything, even to their own server", async () => {
  const page = await playground();
  const send = (url: string) =>
    fetch(url).then(
      () => "sent",
      () => "refused",
    );
  expect(await page.evaluate(send, address())).toBe("refused");
  expect(await page.workers()[0].evaluate(send, address())).toBe("refused");
  // Once it is closed, no complaint can come late.
  await page.context().close();
  for (const fault of faults.splice(0)) expect(fault).toContain("Content Security Policy");
});

test("the race over Phishing grows frame by frame", async () => {
  const page = await playground({ reducedMotion: "no-preference" });
  await page.evaluate(() => {
    const seen = new Set();
    Object.assign(window, { seen });
    const note = () => seen.add(document.querySelector(".ranking .hint")?.textContent);
    new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
  });
  await page.getByRole("button", { name: "Run again" }).click();
  await until(page, "Finished 1,250 rows.");
  expect(await page.evaluate("seen.size")).toBeGreaterThan(3);
  expect((await ranking(page)).Newton).toContain("73.62%");
});

test("the keyboard alone sets lr and eps, and Newton then scores as on the command line", async () => {
  const page = await playground();
  const before = await ranking(page);
  const press = async (key: string, times: number) => {
    for (let i = 0; i < times; i++) await page.keyboard.press(key);
  };
  await press("Tab", 3);
  await press("ArrowRight", 3);
  await press("Tab", 1);
  await press("ArrowRight", 15);
  await until(page, "Finished");
  expect(await page.locator("#lr-value, #eps-value").allTextContents()).toEqual(["1", "1"]);
  const flags = ["--target", "is_phishing", "--optimizer", "newton", "--lr", "1", "--eps", "1", "--json"];
  const { metrics } = JSON.parse(cli("learn", PHISHING, ...flags));
  const after = await ranking(page);
  expect(after.Newton[0]).toBe(metrics.LogLoss.toPrecision(4));
  expect(await page.textContent("#effect")).toContain(`log loss ${after.Newton[0]}`);
  expect(after.SGD).toEqual(before.SGD);
});

test.each([
  ["Adaptive", []],
  ["Newton", ["--optimizer", "newton"]],
])("the downloaded %s model gives the probabilities of one that the command line learned", async (learner, flags) => {
  await download(await playground(), learner);
  expect(JSON.parse(cli("inspect", "model.json", "--json"))).toMatchObject({ rows: 1250, frozen: true });
  cli("learn", PHISHING, "--target", "is_phishing", "--save", "own.json", ...flags);
  const [downloaded, own] = ["model.json", "own.json"].map((model) => predicted(model, PHISHING, "probability_1"));
  expect(downloaded).toHaveLength(1250);
  // Math.exp differs in its last bits between engines.
  expect(downloaded).toEqual(own.map((probability) => expect.closeTo(probability, 2)));
});

test("the downloaded Boosted model predicts as well as one that the command line learned", async () => {
  await download(await playground(), "Boosted");
  cli("learn", PHISHING, "--target", "is_phishing", "--save", "own.json", "--model", "boosted");
  const [downloaded, own] = ["model.json", "own.json"].map((model) => predicted(model, PHISHING, "probability_1"));
  const logLoss = (probabilities: number[]) =>
    phishing().reduce((sum, [, y], i) => sum - Math.log(y ? probabilities[i] : 1 - probabilities[i]) / 1250, 0);
  // Those last bits can move a split, so single rows may differ by more.
  const gap = own.reduce((sum, probability, i) => sum + Math.abs(probability - downloaded[i]) / 1250, 0);
  expect(gap).toBeLessThan(0.02);
  expect(logLoss(downloaded)).toBeLessThan(1.2 * logLoss(own));
});

test("where the score comes from the order of the rows, the page says so, and its download predicts as promised", async () => {
  // A level that wanders slowly, which the row number cannot foretell, and one feature that really counts.
  const target = (i: number) => 100 + 40 * Math.sin(i / 37) + 20 * Math.sin(i / 11) + 30 * noise(i);
  const rows = (from: number, count: number) =>
    csv("no,wind,y", count, (i) => [from + i, noise(from + i), target(from + i)]);
  const page = await playground();
  await page.setInputFiles("#file", write("air.csv", rows(0, 4000)));
  await until(page, "Finished 4,000 rows.");
  expect(await page.textContent(".caveats")).toContain("order of the rows");
  const table = await ranking(page);
  expect(Object.keys(table)).toContain("Last label");
  const leader = await page.inputValue("#learner");
  const promised = Number(table[leader][2]);
  const rivals = Object.entries(table).filter(([name]) => !/Baseline|Last label/.test(name));
  const [live, , leaderFrozen] = rivals[0][1].map(Number);
  // The download on offer is the best frozen model, which here is not the one that leads live.
  expect(promised).toBe(Math.min(...rivals.map(([, cells]) => Number(cells[2]) || Number.POSITIVE_INFINITY)));
  expect(promised).toBeLessThan(leaderFrozen);
  expect(await page.textContent("#promise")).toContain(`RMSE ${table[leader][2]}`);

  await download(page);
  const values = predicted("model.json", write("later.csv", rows(4000, 1000)), "prediction");
  const rmse = Math.sqrt(values.reduce((sum, value, i) => sum + (value - target(4000 + i)) ** 2, 0) / 1000);
  expect(Math.min(...values)).toBeGreaterThan(0);
  // The two waves alone have an RMSE of √(40²/2 + 20²/2) = 31.6.
  expect(rmse).toBeLessThan(1.25 * 31.6);
  expect(Math.abs(promised / rmse - 1)).toBeLessThan(0.25);
  expect(live).toBeLessThan(promised / 2);
});

test("only the boosted model learns the greenhouse, and its curves peak in the middle", async () => {
  const page = await playground();
  await page.getByLabel("Greenhouse").check();
  await until(page, "Finished 5,000 rows.");
  const { Boosted, Baseline, ...linear } = await ranking(page);
  expect(Number(Boosted[0])).toBeLessThan(0.5 * Number(Baseline[0]));
  for (const [loss] of Object.values(linear)) expect(Number(loss)).toBeGreaterThan(0.98 * Number(Baseline[0]));
  const card = page.locator(".small .card", { has: page.getByRole("heading", { name: "temperature" }) });
  const curve = (await card.locator("tbody td").allTextContents()).map(Number);
  expect(curve[4]).toBeGreaterThan(0.3 + Math.max(curve[0], curve[9]));
});

test.each([
  ["a laptop", LAPTOP],
  ["a phone", PHONE],
])("on %s the race and its controls are in sight, also with a file and after scrolling", async (_, screen) => {
  const page = await playground(screen);
  const hidden = async (...more: string[]) => {
    const selectors = ["#stop", "#again", "#progress", "#learner", "#download", ...more];
    const seen = await Promise.all(selectors.map((selector) => inSight(page, selector)));
    return selectors.filter((_, i) => !seen[i]);
  };
  expect(await hidden(".verdict", ".ranking tbody tr")).toEqual([]);
  await page.setInputFiles(
    "#file",
    write(
      "own.csv",
      csv("a,y", 200, (i) => [noise(i), Number(noise(i) > 0)]),
    ),
  );
  await until(page, "Finished 200 rows.");
  expect(await hidden(".verdict", ".ranking tbody tr", "#target")).toEqual([]);
  await page.locator(".notes").scrollIntoViewIfNeeded();
  expect(await hidden()).toEqual([]);
});

test("the list of downloads marks a learner that diverged, and says why others cannot be saved", async () => {
  const page = await playground();
  const refused = () => page.locator("#learner option:disabled").allTextContents();
  await page.setInputFiles(
    "#file",
    write(
      "line.csv",
      csv("a,y", 300, (i) => [noise(i), 3.5 * noise(i) + noise(i, 1)]),
    ),
  );
  await until(page, "Finished 300 rows.");
  await page.locator("#lr").press("End");
  await until(page, "Finished 300 rows.");
  expect(await refused()).toEqual(["Newton (diverged)"]);
  await page.locator("#lr").press("Home");
  await page.setInputFiles(
    "#file",
    write(
      "three.csv",
      csv("a,y", 90, (i) => [i % 3, "pqr"[i % 3]]),
    ),
  );
  await until(page, "Finished 90 rows.");
  expect(await refused()).toEqual(
    ["Newton", "SGD", "AdaGrad", "Adam"].map((name) => `${name} (saves two classes at most)`),
  );
});

test("the drifting stream races on a phone in dark mode", async () => {
  const page = await playground({ viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  await page.getByLabel("Drifting").check();
  await until(page, "Finished 9,000 rows.");
  expect(await page.textContent(".ranking code")).toBe("bought");
  expect(await pixelsOf(page, [0xec, 0xe4, 0xff])).toBeGreaterThan(100);
  expect(await overflow(page)).toBe(0);
});

test("a file of 100 MB is read to its end", async () => {
  const shelves = ["p", "q"].map((letter) => letter.repeat(5000));
  const path = write(
    "long.csv",
    csv("shelf,a,y", 20_000, (i) => [shelves[i % 2], noise(i), Number(noise(i) > 0)]),
  );
  expect(statSync(path).size).toBeGreaterThan(100e6);
  const page = await playground();
  await page.setInputFiles("#file", path);
  await until(page, "Finished 20,000 rows.");
});

test("in the middle of a million rows the page restarts, and stops with its models kept", async () => {
  const lines = csv("", 1000, (i) => [noise(i), noise(i, 1), Number(noise(i) + noise(i, 1) > noise(i, 2))]);
  const path = write("large.csv", `a,b,y${lines.repeat(1000)}`);
  const page = await playground();
  const midway = async () => {
    await expect.poll(() => page.evaluate("progress.value")).toBeGreaterThan(0);
    expect(await page.evaluate("progress.value")).toBeLessThan(1);
  };
  await page.setInputFiles("#file", path);
  await midway();
  const stop = page.getByRole("button", { name: "Stop" });
  await stop.click();
  await until(page, /^Stopped after/);
  await page.locator("#lr").press("ArrowRight");
  await page.getByRole("alertdialog").getByRole("button", { name: "Start over" }).click();
  await midway();
  await expect.poll(() => page.workers().length).toBe(1);

  await stop.dblclick();
  await until(page, /^Stopped after [\d,]+ rows/);
  // A late click in the same place keeps the model too.
  await stop.click({ force: true });
  expect(await page.textContent("#status")).toMatch(/^Stopped after/);
  const rows = (await page.textContent("#status"))?.replace(/\D/g, "") as string;
  expect(Number(rows)).toBeLessThan(1e6);
  await page.getByLabel("Shuffle the rows").check();
  await page.getByRole("alertdialog").getByRole("button", { name: "Keep them" }).click();
  expect(await page.isVisible("#discard")).toBe(false);
  await download(page, "Adaptive");
  expect(cli("inspect", "model.json").replaceAll(",", "")).toContain(rows);

  // Both clicks come in one turn of the page, so the worker is still shuffling or starting.
  await page.evaluate("again.click(), document.getElementById('stop').click()");
  expect(await page.textContent("#status")).toBe("Stopped before the first row.");
  await expect.poll(() => page.workers().length).toBe(0);
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("every learner scores on Phishing as it does on the command line", async () => {
  const shown = await ranking(await playground());
  const { learners } = JSON.parse(cli("compare", "--json"));
  expect(learners.map(({ name }) => [name, shown[name][0]])).toEqual(
    learners.map(({ name, metrics }) => [name, metrics.LogLoss.toPrecision(4)]),
  );
});
